"""Seeded drawing of excerpts from a session, given which of its turns are the client's."""

from collections.abc import Sequence
from enum import StrEnum
from random import Random


class Position(StrEnum):
    ANYWHERE = "anywhere"
    START = "start"
    MIDDLE = "middle"
    END = "end"
    ENDS = "ends"


def draw_segments(
    client: Sequence[bool], length: int, position: Position, rng: Random
) -> list[range]:
    """Segments of `length` turns that do not overlap, best first. A short session is whole."""
    return _draw(client, range(len(client)), length, position, rng)


def draw_pairs(
    client: Sequence[bool], length: int, position: Position, rng: Random
) -> list[tuple[range, range]]:
    """Earlier and later excerpts, best first, one from each half so that they never overlap.

    `Position.ENDS` keeps them as far apart as it can. A short session gives shorter excerpts.
    """
    half = len(client) // 2
    ends = position is Position.ENDS
    length = min(length, half)
    earlier = _draw(client, range(half), length, Position.START if ends else position, rng)
    later = _draw(client, range(half, len(client)), length, position, rng)
    return list(zip(earlier, later, strict=False))


def _draw(
    client: Sequence[bool], within: range, length: int, position: Position, rng: Random
) -> list[range]:
    length = min(length, len(within))
    spans = [
        range(start, start + length) for start in range(within.start, within.stop - length + 1)
    ]
    spans = [span for span in spans if any(client[turn] for turn in span)]
    # An excerpt that opens with the client's answer lacks the question.
    spans = [span for span in spans if not client[span.start]] or spans
    if position is Position.ANYWHERE:
        rng.shuffle(spans)
    elif position is Position.MIDDLE:
        spans.sort(key=lambda span: abs(span.start + span.stop - within.start - within.stop))
    elif position is not Position.START:
        spans.reverse()
    drawn, taken = [], set[int]()
    for span in spans:
        if taken.isdisjoint(span):
            drawn.append(span)
            taken.update(span)
    return drawn


def draw_replies(
    client: Sequence[bool], length: int, position: Position, rng: Random
) -> list[range]:
    """Draws excerpts that end with a reply to the client, as long as `length` allows."""
    replies = [turn for turn in range(1, len(client)) if client[turn - 1] and not client[turn]]
    if position is Position.ANYWHERE:
        rng.shuffle(replies)
    elif position is Position.MIDDLE:
        replies.sort(key=lambda turn: abs(2 * turn - len(client)))
    elif position is not Position.START:
        replies.reverse()
    return [range(max(turn + 1 - max(length, 2), 0), turn + 1) for turn in replies]
