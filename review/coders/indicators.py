"""A session's skills in figures, their error, and the moments that are worth a second look."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

OPEN, CLOSED = "Open question", "Closed question"
SIMPLE, COMPLEX = "Simple reflection", "Complex reflection"
CHANGE, SUSTAIN = "Change talk", "Sustain talk"
QUESTIONS, REFLECTIONS = (OPEN, CLOSED), (SIMPLE, COMPLEX)
TELLING, HEARING = {"Advice", "Information"}, {*REFLECTIONS, "Affirmation"}

ENOUGH = 5  # turns behind a figure, for it to be held against a threshold or count in its error
COVERAGE = 0.8  # the share of sessions whose error lies within a margin
RUN = 3  # questions in a row


@dataclass(frozen=True)
class Indicator:
    """The share of the codes in `part`, among those and the `rest`. Thresholds are MITI 4.2.1's."""

    name: str
    part: tuple[str, ...]
    rest: tuple[str, ...]
    fair: float | None = None
    good: float | None = None
    as_ratio: bool = False

    @property
    def codes(self) -> tuple[str, ...]:
        return self.part + self.rest

    def share(self, codes: Sequence[str], least: int = 1) -> float | None:
        counted = [code in self.part for code in codes if code in self.codes]
        return sum(counted) / len(counted) if len(counted) >= least else None

    def shown(self, share: float) -> str:
        if not self.as_ratio:
            return f"{share:.0%}"
        return f"{share / (1 - share):.1f}" if share < 1 else "∞"

    def level(self, share: float) -> str:
        if self.fair is None or self.good is None:
            return ""
        return "Good" if share >= self.good else "Fair" if share >= self.fair else "Below fair"


INDICATORS = {
    "reflections": Indicator(
        "Reflections per question", REFLECTIONS, QUESTIONS, fair=1 / 2, good=2 / 3, as_ratio=True
    ),
    "open": Indicator("Open questions", (OPEN,), (CLOSED,)),
    "complex": Indicator("Complex reflections", (COMPLEX,), (SIMPLE,), fair=0.4, good=0.5),
    "change": Indicator("Change talk", (CHANGE,), (SUSTAIN,)),
}


class Error(NamedTuple):
    margin: float  # of a share
    sessions: int  # on which it was measured


# Of the built-in coder against AnnoMI's experts, as `python -m benchmarks.coding` prints them.
BUILT_IN_ERRORS = {
    "reflections": Error(0.23, 73),
    "open": Error(0.11, 3),
    "complex": Error(0.31, 3),
    "change": Error(0.4, 65),
}


def measure_errors(sessions: Sequence[Sequence[tuple[str, str]]]) -> dict[str, Error]:
    """Measures each figure's error, from each session's pairs of people's code and the model's."""
    found = {}
    for key, indicator in INDICATORS.items():
        gaps = []
        for turns in sessions:
            theirs = indicator.share([person for person, _ in turns], ENOUGH)
            guessed = indicator.share([model for _, model in turns])
            if theirs is not None and guessed is not None:
                gaps.append(abs(theirs - guessed))
        if len(gaps) > 1:
            found[key] = Error(round(float(np.quantile(gaps, COVERAGE)), 2), len(gaps))
    return found


class Moment(NamedTuple):
    what: str
    places: list[int]


def moments(
    codes: Sequence[str], confidence: Sequence[float], counselors: Sequence[int]
) -> list[Moment]:
    """The surest moment of each kind, in order. `counselors` are that speaker's places."""

    def sureness(moment: Moment) -> tuple[int, float]:
        return len(moment.places), min(confidence[place] for place in moment.places)

    surest = {each.what: each for each in sorted(_candidates(codes, counselors), key=sureness)}
    return sorted(surest.values(), key=lambda moment: moment.places)


def _candidates(codes: Sequence[str], counselors: Sequence[int]) -> Iterator[Moment]:
    for place, (first, second) in enumerate(pairwise(codes)):
        both = [place, place + 1]
        if first == CHANGE and second in TELLING | {CLOSED}:
            yield Moment("Change talk that was not followed up", both)
        elif first == SUSTAIN and second in TELLING:
            yield Moment("Reluctance that was met with advice or facts", both)
        elif first in HEARING and second == CHANGE:
            yield Moment("Listening that drew out change talk", both)
    for is_question, run in groupby(counselors, lambda place: codes[place] in QUESTIONS):
        if is_question and len(places := list(run)) >= RUN:
            yield Moment("The longest run of questions", places)
