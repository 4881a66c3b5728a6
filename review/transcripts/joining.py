"""Makes one turn of several."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

from counseling.engine.utterances import Utterance, Word
from review.transcripts.speakers import is_unnamed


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


def join_by_speaker(pieces: Iterable[Utterance]) -> tuple[Utterance, ...]:
    """Joins each run of one speaker's captions. Unnamed ones stay apart, for the user to assign."""
    turns: list[Utterance] = []
    for label, run in groupby(pieces, key=lambda piece: piece.label):
        if is_unnamed(label):
            turns.extend(run)
        else:
            captions = list(run)
            turns.append(join(map(_with_its_times, captions)) if captions[1:] else captions[0])
    return tuple(turns)


def _with_its_times(caption: Utterance) -> Utterance:
    """Times a whole caption as one word, so that a long turn can be played from within."""
    if caption.words or not caption.text or caption.start is None or caption.end is None:
        return caption
    return replace(caption, words=(Word(0, len(caption.text), caption.start, caption.end),))
