"""Finds the memories that a question touches (Equations 5 and 6). Beliefs are never among them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np

from simulation.clients.person import Node, Person
from simulation.clients.vectors import Vectors

TOP = 3
HISTORY_WEIGHT = 0.25  # of what was said before, beside the question itself
STEM = 4  # letters
# A keyword counts only this near the best cosine. Otherwise a chance word, such as "feel", shuts
# out the memory that is meant. With 2, every keyword counts, as in the paper.
KEYWORD_MARGIN = 0.05


class MemoryType(StrEnum):
    EVENTS = auto()  # factual memory
    THOUGHTS = auto()  # automatic thoughts
    FEELINGS = auto()  # perceptual memory


@dataclass(frozen=True)
class Recalled:
    key: str
    text: str
    similarity: float


def telling(node: Node, kind: MemoryType) -> str:
    """A memory as text. A thought or a feeling keeps its event, or nothing could cue it."""
    memory, reaction = node.memory, node.reaction
    if reaction is None or kind is MemoryType.EVENTS:
        return memory.story
    if kind is MemoryType.THOUGHTS:
        return f"{memory.story} “{reaction.thought}”"
    return f"{memory.story} ({reaction.emotion}) {reaction.body} {reaction.behaviour}"


def keywords(text: str) -> set[str]:
    """The stems of content words, and for Chinese, which has no spaces, each pair of characters."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS  # slow to import

    words = set(re.findall(r"[^\W\d\u4e00-\u9fff]{3,}", text.lower())) - ENGLISH_STOP_WORDS
    return {word[:STEM] for word in words} | set(re.findall(r"(?=([\u4e00-\u9fff]{2}))", text))


def all_tellings(person: Person) -> list[str]:
    """Every text that `retrieve` embeds."""
    told = [telling(node, kind) for node in person.nodes.values() for kind in MemoryType]
    return told + _gists(person)


def _gists(person: Person) -> list[str]:
    """What happened, without the sights and sounds, which blur it."""
    return [node.memory.what or node.memory.story for node in person.nodes.values()]


def retrieve(
    person: Person,
    vectors: Vectors,
    kind: MemoryType,
    question: str,
    history: Sequence[str] = (),
    keyword_margin: float = KEYWORD_MARGIN,
) -> list[Recalled]:
    """The closest of those that share a keyword; where too few do, the closest of the others."""
    if not (texts := {key: telling(node, kind) for key, node in person.nodes.items()}):
        return []
    asked, *before = vectors.once([question, *([" ".join(history)] if history else [])])
    cue = asked + HISTORY_WEIGHT * sum(before)
    closeness = np.maximum(vectors.of(list(texts.values())) @ cue, vectors.of(_gists(person)) @ cue)
    cosines = closeness / np.linalg.norm(cue)
    found = [Recalled(*pair, float(c)) for pair, c in zip(texts.items(), cosines, strict=True)]
    cues = keywords(" ".join([question, *history]))
    floor = max(one.similarity for one in found) - keyword_margin
    matched = {one.key for one in found if one.similarity >= floor and cues & keywords(one.text)}
    found.sort(key=lambda one: (one.key in matched, one.similarity), reverse=True)
    return found[:TOP]
