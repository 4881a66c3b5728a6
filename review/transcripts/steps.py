"""The three steps by which a transcript is corrected, and where each takes a place in it.

A step holds numbers and no words. So it can be kept after a name is redacted, and still show where
the words that an older page points at have gone.
"""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from counseling.engine.utterances import Utterance, Word
from review.transcripts.edits import TOKEN, UNSPACED, Edit, Edits

Span = tuple[int, int]


class Place(NamedTuple):
    """Some code points of the turn at a position or, with no span, the whole turn."""

    position: int
    span: Span | None = None


@dataclass(frozen=True)
class Reword:
    """Edits to one turn, each as its begin, its stop and the length of what replaced it."""

    position: int
    shifts: tuple[tuple[int, int, int], ...]

    @classmethod
    def by(cls, position: int, edits: Edits) -> Self:
        return cls(position, tuple((edit.begin, edit.stop, len(edit.text)) for edit in edits))

    def move(self, place: Place) -> Place:
        if place.position != self.position or place.span is None:
            return place
        edits = Edits(Edit(begin, stop, " " * length) for begin, stop, length in self.shifts)
        return Place(self.position, edits.span(*place.span))

    def heirs(self, position: int) -> tuple[int, ...]:
        """The positions of the turns that now hold a turn's words."""
        return (position,)


@dataclass(frozen=True)
class Split:
    """A turn keeps `text[:cut]`, and a new one after it takes `text[resume:]`."""

    position: int
    cut: int
    resume: int
    length: int

    @classmethod
    def at(cls, position: int, text: str, offset: int) -> Self | None:
        """The split at an offset, or None without words on both sides. The spaces between go."""
        first, second = text[:offset].rstrip(), text[offset:].lstrip()
        if not (first and second):
            return None
        return cls(position, len(first), len(text) - len(second), len(text))

    def apply(self, turn: Utterance) -> tuple[Utterance, Utterance]:
        before = _words_within(turn.words, 0, self.cut)
        after = _words_within(turn.words, self.resume, self.length)
        known = [word.end for word in before[-1:]] + [word.start for word in after[:1]]
        if not known and turn.start is not None and turn.end is not None:
            known = [round(turn.start + (turn.end - turn.start) * self.cut / self.length, 2)]
        end, start = (known[0], known[-1]) if known else (None, None)
        return (
            replace(turn, text=turn.text[: self.cut], words=before, end=end),
            replace(turn, text=turn.text[self.resume :], words=after, start=start),
        )

    def move(self, place: Place) -> Place:
        """Moves a place. What lies across the cut goes to the side that has more of it."""
        if place.position != self.position:
            return place._replace(position=self.heirs(place.position)[0])
        begin, stop = place.span or (0, self.length)
        if stop - max(begin, self.resume) > min(stop, self.cut) - begin:
            span = max(begin - self.resume, 0), max(stop - self.resume, 0)
            return _place(self.position + 1, span, self.length - self.resume)
        return _place(self.position, (min(begin, self.cut), min(stop, self.cut)), self.cut)

    def heirs(self, position: int) -> tuple[int, ...]:
        if position == self.position:
            return position, position + 1
        return (position + (position > self.position),)


@dataclass(frozen=True)
class Join:
    """A turn and the next become one: `first` code points, `gap` spaces, then `second` more."""

    position: int
    first: int
    gap: int
    second: int

    @classmethod
    def of(cls, position: int, first: str, second: str) -> Self:
        return cls(position, len(first), len(gap_between(first, second)), len(second))

    def apply(self, first: Utterance, second: Utterance) -> Utterance:
        """Joins the turns under the first's speaker. An emptied one gives not even its time."""
        if not (first.text and second.text):
            return first if first.text else second
        words, offset = list(first.words), self.first + self.gap
        for word in second.words:
            start = max(word.start, words[-1].end) if words else word.start  # if both spoke at once
            words.append(word.after(offset)._replace(start=start, end=max(start, word.end)))
        return replace(
            first,
            text=first.text + " " * self.gap + second.text,
            words=tuple(words),
            start=min((t for t in (first.start, second.start) if t is not None), default=None),
            end=max((t for t in (first.end, second.end) if t is not None), default=None),
        )

    def move(self, place: Place) -> Place:
        """Moves a place. What was on a whole turn is now on that turn's words."""
        offset = self.first + self.gap
        match place.position - self.position:
            case 0:
                begin, stop = place.span or (0, self.first)
            case 1:
                begin, stop = (offset + at for at in place.span or (0, self.second))
            case _:
                return place._replace(position=self.heirs(place.position)[0])
        return _place(self.position, (begin, stop), offset + self.second)

    def heirs(self, position: int) -> tuple[int, ...]:
        return (position - (position > self.position),)


Step = Reword | Split | Join


def gap_between(first: str, second: str) -> str:
    is_unspaced = re.search(f"[{UNSPACED}]", first[-1:] + second[:1])
    return " " if first and second and not is_unspaced else ""


def settle(text: str, span: Span) -> Span:
    """The words that a moved span is on. If its own were deleted, it takes the one before."""
    begin, stop = span
    if text[begin:stop].strip():
        return span
    tokens = [token.span() for token in TOKEN.finditer(text)] or [(0, len(text))]
    return max((token for token in tokens if token[0] < begin), default=tokens[0])


def find_near(text: str, words: str, span: Span, reach: int = 0) -> Span | None:
    """The nearest place where the words stand whole, at most `reach` code points from the span."""
    letter = rf"[^\W{UNSPACED}]"
    matches = re.finditer(f"(?<!{letter}){re.escape(words)}(?!{letter})", text) if words else ()
    gaps = ((max(m.start() - span[1], span[0] - m.end(), 0), m.span()) for m in matches)
    gap, found = min(gaps, default=(0, None))
    return found if gap <= reach else None


def _place(position: int, span: Span, length: int) -> Place:
    return Place(position, None if span == (0, length) else span)


def _words_within(words: tuple[Word, ...], begin: int, stop: int) -> tuple[Word, ...]:
    """The words in a span, counted from `begin`. One that is cut keeps its share of the time."""

    def time_at(word: Word, offset: int) -> float:
        share = (offset - word.begin) / (word.stop - word.begin)
        time = word.start + (word.end - word.start) * share
        return min(time, word.end) if share < 1 else word.end

    spans = ((word, max(word.begin, begin), min(word.stop, stop)) for word in words)
    return tuple(
        Word(left - begin, right - begin, time_at(word, left), time_at(word, right), word.doubtful)
        for word, left, right in spans
        if left < right
    )
