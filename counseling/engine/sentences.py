"""Cuts text into sentences, also while it is still arriving."""

import re
from collections.abc import Iterable, Iterator

from counseling.language.reasoning import ReasoningFilter

_ABBREVIATION = (
    r"(?<!\bDr)(?<!\bMr)(?<!\bMs)(?<!\bMrs)(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\b[ap]\.m)"
)
_STOP = r"[.!?…]+(?:(?=\s)|[\"”’')]+(?=\s+[^a-z\s]))"  # a sentence can go on after a quotation
_END = re.compile(rf"{_ABBREVIATION}{_STOP}|[。！？]|(?<=\S)[ \t]*\n")


def without_reasoning(pieces: Iterable[str], starts_thinking: bool = False) -> Iterator[str]:
    """What follows any reasoning that a model begins with, whichever back end runs it."""
    reasoning = ReasoningFilter(starts_thinking)
    yield from map(reasoning.take, pieces)
    yield reasoning.rest()


def stream_sentences(pieces: Iterable[str]) -> Iterator[str]:
    """Each sentence or line as soon as it has ended, and then whatever is left."""
    pending = ""
    for piece in pieces:
        pending = (pending + piece.replace("\0", "")).lstrip()  # PostgreSQL stores no NUL
        while end := next(filter(_is_outside_quotes, _END.finditer(pending)), None):
            yield pending[: end.end()].strip()
            pending = pending[end.end() :].lstrip()
    if pending.strip():
        yield pending.strip()


def _is_outside_quotes(end: re.Match[str]) -> bool:
    """Whether a sentence ends outside any quotation. A mark that wraps the answer opens none."""
    before = re.sub(r"^(\W*\w+:)?\W+", "", end.string[: end.end()])
    opened = len(re.findall(r'(?<!\w)["“](?=\w)', before))
    return before.endswith("\n") or opened <= len(re.findall(r'(?<=\S)["”](?!\w)', before))


def sentences(text: str) -> list[str]:
    return list(stream_sentences([text]))


def words(text: str) -> list[str]:
    return re.findall(r"[\w']+", text.lower().replace("’", "'"))
