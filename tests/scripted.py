"""Stand-ins for the models, for tests of what Sage does around them."""

import random
import re
import threading
import zlib

import numpy as np

from counseling.engine.scoring.risk import Risk
from counseling.engine.screening import Screening
from counseling.engine.weights import INTENTIONS, Card, Weights
from counseling.language.hub import ModelError

FILLER = """amber brook cedar dawn ember fern grove harbor iris juniper kestrel lantern meadow
    nectar orchard pebble quill river saffron thistle umber violet willow yarrow zephyr""".split()
SIGNATURE = "as scripted for today"


class ScriptedModel:
    """Says the lines that it is given, and after them a fresh sentence for each request.

    A line is text, an error to raise, or a tuple of those.
    """

    name = "scripted"

    def __init__(self, *lines):
        self.lines = list(lines)
        self.requests = []
        self.gates = {}

    def hold(self, text):
        """Stops at this text, in a request's last message or a line, until the event is set."""
        return self.gates.setdefault(text, threading.Event())

    def stream(self, request):
        self.requests.append(request)
        self._wait_at(request.messages[-1].content)
        line = self.lines.pop(0) if self.lines else self._fresh(request)
        for part in line if isinstance(line, tuple) else [line]:
            if isinstance(part, ModelError):
                raise part
            for piece in re.findall(r"\s*\S+\s*", part):
                self._wait_at(piece)
                yield piece

    def read_ahead(self, request):
        pass

    def _wait_at(self, text):
        for held, gate in list(self.gates.items()):
            if held in text:
                assert gate.wait(60)

    def _fresh(self, request):
        filler = random.Random(f"{request.seed} {request.text}").sample(FILLER, 12)
        return " ".join([*filler, SIGNATURE]).capitalize() + "."


class ScriptedScorer:
    """A goal is met unless the client says "no"."""

    version, threshold = "scripted", 0.5

    def score(self, exchanges):
        return [0.1 if re.search(r"\bno\b", e.client, re.I) else 0.9 for e in exchanges]


def scripted_embeddings(self, texts):
    """In the place of `Embedder.embed`: texts are as near as the words that they share."""
    rows = np.zeros((len(texts), 384), np.float32)
    rows[:, 0] = 0.01
    for row, text in zip(rows, texts, strict=True):
        row[[zlib.crc32(word.encode()) % 384 for word in re.findall(r"\w+", text.lower())]] = 1
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def scripted_states(pairs):
    """In the place of the encoders that coders read with."""
    return np.tile(scripted_embeddings(None, [text for _, text in pairs]), 7)


def policy_that_favours(intention, by=100, label="Favouring", **card):
    """Weights that give this intention a lead, whatever the state."""
    card = Card.for_this_installation(label, 4).model_copy(update=card)
    return Weights.constant(by * np.eye(INTENTIONS)[intention], card)


def scripted_screen(messages):
    """Finds the categories that a text names, and cannot read anything but ASCII."""
    return [
        Screening(tuple(risk for risk in Risk if risk in text), 0.5, "scripted", "scripted")
        if text.isascii()
        else None
        for text, _ in messages
    ]
