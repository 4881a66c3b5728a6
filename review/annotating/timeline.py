"""Draws the timeline beside a transcript: a lane for each kind of mark, a row for each turn."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from counseling.models import Score, Turn
from review.annotating.lines import Line
from review.annotating.summary import count_words

LONG_SILENCE = 30  # seconds that fill the lane


@dataclass(frozen=True)
class Lane:
    """SVG paths in a box one unit wide and one unit tall for each turn, by their CSS class."""

    name: str
    paths: dict[str, str]


def draw_lanes(lines: Sequence[Line]) -> list[Lane]:
    """Draws the timeline. A score with no values gets no lane, which would read as calm."""
    stages = [line.turn.stage or 0 for line in lines]
    odd = _bars(stage % 2 for stage in stages)
    even = _bars(stage > 0 and stage % 2 == 0 for stage in stages)
    silence = _bars(min(line.silence / LONG_SILENCE, 1) ** 0.5 for line in lines)
    risk = {
        "unscreened": _bars(line.unscreened for line in lines),
        "risk": _bars(line.has_open_flag for line in lines),
        "closed": _bars(bool(line.flags) and not line.has_open_flag for line in lines),
    }
    screened = any(Score.Kind.RISK in line.scores or line.misses for line in lines)
    lanes = [
        (any(stages), Lane("Stage", {"odd": odd, "even": even})),
        (True, _talk(lines)),
        (silence, Lane("Silence", {"silence": silence})),
        (screened, Lane("Risk", risk)),
        (True, Lane("Notes", {"noted": _bars(bool(line.threads) for line in lines)})),
        (True, Lane("Codes", {"coded": _bars(bool(line.codes) for line in lines)})),
    ]
    return [lane for shown, lane in lanes if shown]


def _talk(lines: Sequence[Line]) -> Lane:
    """Draws talk: the counselor's turns reach left from the middle, and the client's right."""
    # The root keeps short turns in sight beside one long speech.
    sizes = [count_words(line.turn.text) ** 0.5 for line in lines]
    scale = 0.5 / max([1, *sizes])
    paths = {}
    for role, side in ((Turn.Role.COUNSELOR, -scale), (Turn.Role.CLIENT, scale)):
        spoken = zip(lines, sizes, strict=True)
        widths = (side * size if line.turn.role == role else 0 for line, size in spoken)
        paths[role.value] = _bars(widths, left=0.5)
    seats = (Turn.Role.COUNSELOR, Turn.Role.CLIENT)
    paths["others"] = _bars((0.2 * (line.turn.role not in seats) for line in lines), left=0.4)
    return Lane("Talk", paths)


def _bars(widths: Iterable[float], left: float = 0) -> str:
    return "".join(
        f"M{left} {row}h{width:.2g}v1H{left}z" for row, width in enumerate(widths) if width
    )
