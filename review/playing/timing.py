"""When things were said: a turn's moment, its stretches of speech, and the silences between."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from counseling.models import Turn

SILENCE = 3.0  # seconds without a word; anything shorter is a pause within speech


class Stretch(NamedTuple):
    """A span of time, in seconds from the start of the recording."""

    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start


class Silence(NamedTuple):
    row: int  # the index of the turn whose words end it
    stretch: Stretch


def clock(seconds: float) -> str:
    """Writes a time as 4:05 or 1:04:05."""
    minutes, rest = divmod(int(seconds), 60)
    hours = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    return f"{hours}:{rest:02}"


def time_at(turn: Turn, offset: int) -> float | None:
    """When the turn's text reaches this code point. Between known times, speech is taken as even.

    static/review/word-times.js does the same for a click.
    """
    if turn.start is None:
        return None
    known = [(0, turn.start)]
    for begin, stop, start, end, _ in turn.words:
        known += [(begin, start), (stop, end)]
    if turn.end is not None:
        known.append((len(turn.text), turn.end))
    after = bisect_right(known, offset, key=lambda point: point[0])
    if after == len(known):
        return known[-1][1]
    (left, early), (right, late) = known[after - 1 : after + 1]
    return early + (late - early) * (offset - left) / (right - left)


def speech(turn: Turn) -> list[Stretch]:
    """The turn without the silences within it. Empty unless both of its times are known."""
    if turn.start is None or turn.end is None or turn.end < turn.start:
        return []
    stretches, since = [], turn.start
    for (_, stop, _, end, _), (begin, _, start, _, _) in zip(
        turn.words, turn.words[1:], strict=False
    ):
        # Words that a correction put in have no times, and may fill the gap.
        if start - end >= SILENCE and not turn.text[stop:begin].strip():
            stretches.append(Stretch(since, end))
            since = start
    return [*stretches, Stretch(since, turn.end)]


def silences(spoken: Sequence[Sequence[Stretch]]) -> list[Silence]:
    """Where nobody speaks, given each turn's `speech`. A gap around an untimed turn is not one."""
    in_order = sorted((stretch, row) for row, turn in enumerate(spoken) for stretch in turn)
    found, last = [], None
    for stretch, row in in_order:
        if last and stretch.start - last[0] >= SILENCE and all(spoken[last[1] : row]):
            found.append(Silence(row, Stretch(last[0], stretch.start)))
        last = max(last or (stretch.end, row), (stretch.end, row))
    return found
