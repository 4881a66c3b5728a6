"""Makes one turn of several."""

from collections.abc import Iterable
from dataclasses import replace

from counseling.engine.utterances import Utterance, Word


def join(pieces: Iterable[Utterance]) -> Utterance:
    """Makes one turn of a speaker's consecutive captions or lines."""
    first, *rest = pieces
    if not rest:
        return first
    text = " ".join(piece.text for piece in (first, *rest) if piece.text)
    words: list[Word] = []
    offset = 0
    for piece in (first, *rest):
        words += (word.after(offset) for word in piece.words)
        offset += len(piece.text) + bool(piece.text)
    return replace(first, text=text, end=rest[-1].end or first.end, words=tuple(words))
