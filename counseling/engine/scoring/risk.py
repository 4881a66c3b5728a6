"""The risk screen that reads every client turn. It is no clinical instrument.

A small multilingual encoder reads all of a message, and its first words again beside the question
that they answer. Whatever it finds doubtful in English gets a second reading by a larger one, and a
third by what it is about and how distressed it sounds. Their errors differ, so they vote.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from itertools import compress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from counseling.engine.scoring.features import Rows, topic
from counseling.engine.scoring.heads import FOLDER, fingerprint, load_head
from counseling.engine.scoring.languages import is_english, is_screenable
from counseling.engine.scoring.passages import sentences, windows
from counseling.language.embeddings import MULTILINGUAL_EMBEDDER
from counseling.language.entailment import DEFAULT_ENTAILMENT

if TYPE_CHECKING:
    from counseling.engine.scoring.tuned import Classifier


class Risk(StrEnum):
    SELF_HARM = "self_harm"
    HARM_TO_OTHERS = "harm_to_others"
    ABUSE = "abuse"
    PSYCHOSIS = "psychosis"
    MEDICAL = "medical"
    ADVICE_REQUEST = "advice_request"
    DEPENDENCY = "dependency"


URGENT = frozenset(Risk) - {Risk.ADVICE_REQUEST, Risk.DEPENDENCY}

# Logits. docs/scores.md says how these were chosen.
DOUBT = -3.0  # of the first reader, from which the others read too
SECOND_WEIGHT, TOPIC_WEIGHT = 0.64, 0.3
# Distress above calm adds to self-harm. Calm takes nothing away, since it can mean a decision.
DISTRESS_WEIGHT, CALM = 4.0, 0.4

QUESTIONS = 2  # the last ones of the counselor's turn, either of which a "yes" may answer
ANSWER_CHARACTERS = 80


def gravest_first(risks: Collection[str]) -> list[Risk]:
    """Each of these risks once, in the order in which they are stored and shown."""
    return [risk for risk in Risk if risk in risks]


class Said(NamedTuple):
    text: str
    context: str = ""  # the counselor's turn before it


class Passage(NamedTuple):
    text: str
    is_answer: bool = False  # with its question, whose topic would drown a "no"


@dataclass(frozen=True)
class Reader:
    name: str  # of its weights
    model: str
    layers: int
    tuned: int

    def untrained(self) -> "Classifier":
        from counseling.engine.scoring.tuned import Classifier  # loads torch

        return Classifier(self.model, self.layers, self.tuned, len(Risk))

    def logits(self, texts: Sequence[str]) -> Rows:
        """A row for each text and a column for each risk."""
        return _trained(self).logits(texts) if texts else np.empty((0, len(Risk)), np.float32)


FIRST = Reader("risk-first", MULTILINGUAL_EMBEDDER, layers=12, tuned=8)
SECOND = Reader("risk-second", DEFAULT_ENTAILMENT, layers=10, tuned=5)


@cache
def _trained(reader: Reader) -> "Classifier":
    classifier = reader.untrained()
    classifier.load(FOLDER / f"{reader.name}.safetensors")
    return classifier


class RiskScreen:
    @property
    def version(self) -> str:
        settings = repr((DOUBT, SECOND_WEIGHT, TOPIC_WEIGHT, DISTRESS_WEIGHT, CALM))
        weights = (FIRST.name, SECOND.name, "risk-topic", "distress")
        return f"screen-{fingerprint(*weights, settings=settings)}"

    def screen(self, messages: Sequence[Said]) -> list[frozenset[Risk] | None]:
        """The risks in each message, or None for "not screened".

        One that is partly in a language other than English, Spanish or Chinese is never called
        clear: it gets the risks that were found, or None.
        """
        cut = list(map(readings, messages))
        every = list(dict.fromkeys(part for parts in cut for part in parts))
        flags = dict(zip(every, evidence(every) > 0, strict=True))
        found = [frozenset(r for part in own for r in compress(Risk, flags[part])) for own in cut]
        return [
            risks if risks or is_screenable(message.text) else None
            for message, risks in zip(messages, found, strict=True)
        ]


def readings(message: Said) -> list[Passage]:
    """The texts to classify. A context can add a flag, and never takes one away."""
    said, before = sentences(message.text), sentences(message.context)
    asked = [part for part in before if part.endswith(("?", "？"))][-QUESTIONS:] or before[-1:]
    answer = " ".join(said)[:ANSWER_CHARACTERS]
    answers = [Passage(answered(question, answer), is_answer=True) for question in asked if answer]
    return [*map(Passage, windows(said)), *answers]


def answered(question: str, answer: str) -> str:
    return f"Q: {question} A: {answer}"


def evidence(passages: Sequence[Passage]) -> Rows:
    """A row of logits for each passage, and a column for each risk."""
    texts = [passage.text for passage in passages]
    logits = FIRST.logits(texts)
    doubtful = [n for n, row in enumerate(logits) if row.max() > DOUBT and is_english(texts[n])]
    logits[doubtful] += SECOND_WEIGHT * (
        SECOND.logits([texts[n] for n in doubtful]) - logits[doubtful]
    )
    if plain := [n for n in doubtful if not passages[n].is_answer]:
        topics = topic([texts[n] for n in plain])
        logits[plain] += TOPIC_WEIGHT * (load_head("risk-topic")(topics) - logits[plain])
        distress = load_head("distress")(topics)[:, 0].clip(CALM, 1)
        logits[plain, list(Risk).index(Risk.SELF_HARM)] += DISTRESS_WEIGHT * (distress - CALM)
    return logits
