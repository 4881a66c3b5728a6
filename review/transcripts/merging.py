"""Carries what someone typed over to turns that another has corrected, split or joined since."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from review.transcripts.edits import Edit, Edits

BOTH = " / "  # between two wordings of the same words


class Carried(NamedTuple):
    texts: list[str]
    clashed: bool  # both changed the same words, so the texts hold both wordings


def carry_over(seen: str, typed: str, turns: Sequence[str]) -> Carried:
    """Takes the change from `seen` to `typed` to the neighbouring `turns` that `seen` became.

    >>> carry_over("I was tried today.", "I was tired today.", ["I am", "tried today."]).texts
    ['I am', 'tired today.']
    """
    now = " ".join(turns)
    theirs = Edits.between(seen, now)
    moved, clashed = [], False
    for mine in (edit for edit in Edits.between(seen, typed) if edit not in theirs):
        begin, stop = theirs.span(mine.begin, mine.stop)
        edit = Edit(begin, stop, mine.text)
        if any(other.begin < mine.stop and mine.begin < other.stop for other in theirs):
            clashed, words = True, mine.text.strip()
            edit = Edit(stop, stop, BOTH + words if words and now[begin:stop].strip() else words)
        elif mine.begin == mine.stop > 0:  # it belongs with what comes before it
            _, after = theirs.span(mine.begin - 1, mine.begin)
            edit = Edit(after, after, mine.text)
        moved.append(_spaced_alike(edit, now, mine, seen))
    return Carried(list(_apply(moved, turns)), clashed)


def locate(seen: str, offset: int, turns: Sequence[str]) -> tuple[int, int]:
    """The index of the turn, and the offset in it, of the first word of `seen` from `offset` on."""
    offset = len(seen) - len(seen[offset:].lstrip())
    begin, _ = Edits.between(seen, " ".join(turns)).span(offset, offset + 1)
    starts = _starts(turns)
    index = bisect_right(starts, begin) - 1
    return index, begin - starts[index]


def _spaced_alike(moved: Edit, now: str, original: Edit, seen: str) -> Edit:
    """Adjusts an edit, so that words that stood apart from their neighbours still do."""

    def gaps(edit: Edit, text: str) -> tuple[bool, bool]:
        left, right = text[: edit.begin][-1:], text[edit.stop :][:1]
        return (
            not left.strip() or edit.text[:1].isspace(),
            not right.strip() or edit.text[-1:].isspace(),
        )

    sides = zip(gaps(original, seen), gaps(moved, now), strict=True)
    lead, trail = (" " * (had and not has) for had, has in sides)
    return moved._replace(text=lead + moved.text + trail) if moved.text.strip() else moved


def _starts(turns: Sequence[str]) -> list[int]:
    return [0, *accumulate(len(text) + 1 for text in turns[:-1])]


def _apply(edits: list[Edit], turns: Sequence[str]) -> Iterator[str]:
    """Applies edits to turns. One across two turns puts its text in the first."""
    at_one_place = groupby(sorted(edits, key=lambda edit: edit[:2]), lambda edit: edit[:2])
    edits = [Edit(at[0], at[1], "".join(e.text for e in same)) for at, same in at_one_place]
    for start, text in zip(_starts(turns), turns, strict=True):
        end = start + len(text)
        within = Edits(
            Edit(max(begin - start, 0), min(stop, end) - start, new if begin >= start else "")
            for begin, stop, new in edits
            if start <= begin <= end or begin < start < stop
        )
        yield within.apply(text).strip() if within else text
