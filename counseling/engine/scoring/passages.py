"""Cuts a message into sentences and passages, so that nothing in a long one goes unread."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from itertools import pairwise

PASSAGE_LENGTH = 280  # characters; about 50 words
WINDOW_BYTES = 200  # so that a window of Chinese holds about as much

# The second case is a full stop that has lost its space, as in pasted text.
SENTENCE_BREAK = re.compile(r"(?<=[.!?…])\s+|(?<=[a-z]{2}[.!?])(?=[A-Z])|(?<=[。！？])|\n\s*\n")


def sentences(text: str) -> list[str]:
    """The sentences of a text, none longer than a passage."""
    found = (" ".join(part.split()) for part in SENTENCE_BREAK.split(text))
    return [piece for sentence in found if sentence for piece in _pieces(sentence)]


def passages(parts: Iterable[str]) -> list[str]:
    """Runs of neighbouring sentences, each as long as fits."""
    runs: list[str] = []
    for part in parts:
        if runs and len(runs[-1]) + len(part) < PASSAGE_LENGTH:
            runs[-1] += f" {part}"
        else:
            runs.append(part)
    return runs


def windows(parts: Sequence[str]) -> list[str]:
    """Short runs of sentences. Where it fits, a sentence ends one run and opens the next."""
    runs = [list(parts[:1])]
    for part in parts[1:]:
        if len(" ".join([*runs[-1], part]).encode()) > WINDOW_BYTES:
            runs.append(runs[-1][-1:] if len((runs[-1][-1] + part).encode()) < WINDOW_BYTES else [])
        runs[-1].append(part)
    return [" ".join(run) for run in runs if run]


def _pieces(sentence: str) -> list[str]:
    """Cuts a run-on sentence into overlapping pieces, so that each phrase is whole in one."""
    if len(sentence) <= PASSAGE_LENGTH:
        return [sentence]
    lines = textwrap.wrap(sentence, PASSAGE_LENGTH // 4)
    return [*map(" ".join, pairwise(lines)), lines[-1]]
