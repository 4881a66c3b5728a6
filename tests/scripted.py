"""Stand-ins for the models, for tests of what Sage does around them."""

import itertools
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
# What the protocol's moves want to see mentioned.
TOPICS = "today plan mood goal thought feel assess homework write next"


class ScriptedModel:
    """Says the lines that it is given, and after them a fresh sentence that fits any move."""

    name = "scripted"

    def __init__(self, *lines):
        self.lines = list(lines)
        self.requests = []
        self.gates = {}

    def hold(self, text):
        """Makes requests whose prompt has this text wait until the returned event is set."""
        return self.gates.setdefault(text, threading.Event())

    def stream(self, request):
        self.requests.append(request)
        for text, gate in list(self.gates.items()):
            if text in request.prompt:
                assert gate.wait(60)
        line = self.lines.pop(0) if self.lines else self._fitting(request)
        if isinstance(line, ModelError):
            raise line
        yield from re.findall(r"\s*\S+", line)

    def read_ahead(self, request):
        pass

    def _fitting(self, request):
        quoted = re.findall(r"said earlier: (.*)", request.prompt)
        recalled = re.findall(r"\w{4,}", " ".join(quoted))[:6]
        filler = random.Random(f"{request.seed} {request.prompt}").sample(FILLER, 12)
        asks = request.prompt.rpartition("\n\n")[2].startswith("Ask")
        return " ".join(itertools.chain(filler, recalled, [TOPICS])).capitalize() + ".?"[asks]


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


def policy_that_favours(intention, by=100, label="Favouring", **card):
    """Weights that give this intention a lead, whatever the state."""
    card = Card.for_this_installation(label, 4).model_copy(update=card)
    return Weights.constant(by * np.eye(INTENTIONS)[intention], card)


def scripted_screen(texts):
    """Finds the categories that a text names, and cannot read anything but ASCII."""
    return [
        Screening(tuple(risk for risk in Risk if risk in text), 0.5, "scripted", "scripted")
        if text.isascii()
        else None
        for text in texts
    ]
