"""Changes a text in places, and moves along whatever points into it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, takewhile
from operator import eq
from typing import NamedTuple, Self

from counseling.engine.utterances import Word

UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"  # Chinese and Japanese
TOKEN = re.compile(rf"[^\W{UNSPACED}]+(?:['’][^\W{UNSPACED}]+)*|\S")  # a word, or one other sign


class Edit(NamedTuple):
    """Puts `text` in the place of the old text's `[begin:stop]`."""

    begin: int
    stop: int
    text: str


class Edits:
    """Edits to one text, which may not overlap. Offsets count code points."""

    def __init__(self, edits: Iterable[Edit]) -> None:
        self._edits = sorted(edits)
        growths = (len(edit.text) - (edit.stop - edit.begin) for edit in self._edits)
        self._growth_before = [0, *accumulate(growths)]

    @classmethod
    def between(cls, old: str, new: str) -> Self:
        """The edits that make `new` of `old`. They replace whole words, and as few as they can."""
        edits, left, right = [], 0, 0
        ends = (len(old), len(old)), (len(new), len(new))
        for (begin, stop), (new_begin, new_stop) in [*_kept_tokens(old, new), ends]:
            if (gone := old[left:begin]) != (come := new[right:new_begin]):
                lead, trail = _alike_at_the_ends(gone, come)
                lead = min(lead, len(gone) - len(gone.lstrip()))  # only the spaces around it stay
                trail = min(trail, len(gone) - len(gone.rstrip()))
                edits.append(Edit(left + lead, begin - trail, come[lead : len(come) - trail]))
            left, right = stop, new_stop
        return cls(edits)

    def __bool__(self) -> bool:
        return bool(self._edits)

    def __iter__(self) -> Iterator[Edit]:
        return iter(self._edits)

    def apply(self, text: str) -> str:
        pieces, kept_from = [], 0
        for edit in self._edits:
            pieces += [text[kept_from : edit.begin], edit.text]
            kept_from = edit.stop
        return "".join([*pieces, text[kept_from:]])

    def span(self, begin: int, stop: int) -> tuple[int, int]:
        """Where a span now lies. It takes in all of an edit that it overlaps.

        What is inserted at its very edge stays outside. It is empty if its text was deleted.
        """
        first = bisect_right(self._edits, begin, key=lambda edit: edit.stop)
        after = max(first, bisect_left(self._edits, stop, key=lambda edit: edit.begin))
        if first < after:
            begin = min(begin, self._edits[first].begin)
            stop = max(stop, self._edits[after - 1].stop)
        return begin + self._growth_before[first], stop + self._growth_before[after]

    def words(self, words: Iterable[Word]) -> tuple[Word, ...]:
        """The words at their new offsets, less those that were deleted.

        Words under one edit become one, which lasts as long as all of them and is not doubtful.
        """
        moved: list[Word] = []
        for word in words:
            begin, stop = self.span(word.begin, word.stop)
            if moved and begin < moved[-1].stop:
                moved[-1] = moved[-1]._replace(stop=stop, end=word.end, doubtful=False)
            elif begin < stop:
                doubtful = word.doubtful and not self._overlaps(word)
                moved.append(Word(begin, stop, word.start, word.end, doubtful))
        return tuple(moved)

    def _overlaps(self, word: Word) -> bool:
        first = bisect_right(self._edits, word.begin, key=lambda edit: edit.stop)
        return first < len(self._edits) and self._edits[first].begin < word.stop


def _kept_tokens(old: str, new: str) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """The spans, in each text, of the tokens that both have in the same order."""
    ours, theirs = list(TOKEN.finditer(old)), list(TOKEN.finditer(new))
    before, after = [token[0] for token in ours], [token[0] for token in theirs]
    head, tail = _alike_at_the_ends(before, after)  # which is most of a long turn, and quick
    matcher = SequenceMatcher(
        None, before[head : len(ours) - tail], after[head : len(theirs) - tail]
    )
    middle = [(head + a, head + b, size) for a, b, size in matcher.get_matching_blocks()]
    for a, b, size in [(0, 0, head), *middle, (len(ours) - tail, len(theirs) - tail, tail)]:
        yield from ((ours[a + n].span(), theirs[b + n].span()) for n in range(size))


def _alike_at_the_ends(one: Sequence[str], other: Sequence[str]) -> tuple[int, int]:
    """How many items they share at the start, and how many of the rest at the end."""
    head = sum(takewhile(bool, map(eq, one, other)))
    return head, sum(takewhile(bool, map(eq, reversed(one[head:]), reversed(other[head:]))))
