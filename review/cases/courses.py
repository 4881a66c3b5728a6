"""How a case's scores on a measure have moved since the first, after Jacobson and Truax."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from itertools import groupby

from counseling.models import Case
from counseling.textfiles import csv_text
from review.models.outcomes import Measure, Outcome


class Change(StrEnum):
    FIRST = "First score"
    UNJUDGED = "Not judged"  # the measure has no figure for reliable change
    NONE = "No reliable change"
    BETTER = "Reliably better"
    RECOVERED = "Reliably better, and out of the clinical range"
    WORSE = "Reliably worse"


@dataclass(frozen=True)
class Step:
    outcome: Outcome
    difference: Decimal  # from the first score
    change: Change

    @property
    def is_worse(self) -> bool:
        return self.change is Change.WORSE


@dataclass(frozen=True)
class Course:
    measure: Measure
    steps: list[Step]  # by date

    @property
    def first(self) -> Step:
        return self.steps[0]

    @property
    def last(self) -> Step:
        return self.steps[-1]

    @property
    def plot(self) -> dict[str, object]:
        """What the chart needs. It holds no text that a user wrote."""
        measure, start = self.measure, self.first.outcome.score
        change, cutoff = measure.reliable_change, measure.cutoff
        return {
            "range": [float(measure.lowest), float(measure.highest)],
            "band": change and [float(start - change), float(start + change)],
            "cutoff": None if cutoff is None else float(cutoff),
            "dates": [step.outcome.date for step in self.steps],
            "scores": [float(step.outcome.score) for step in self.steps],
        }


def courses(case: Case) -> list[Course]:
    """A course for each measure with a score. Prefetch `outcomes__measure` for a list of cases."""
    outcomes = sorted(case.outcomes.all(), key=lambda each: (each.measure.name, each.date))
    return [
        Course(measure, list(_steps(measure, scores)))
        for measure, scores in groupby(outcomes, key=lambda each: each.measure)
    ]


def as_csv(cases: Iterable[Case]) -> str:
    columns = "case therapist measure date score change_from_first reliable_change".split()
    rows = (
        (
            *(case.label, str(case.therapist or ""), course.measure.name, step.outcome.date),
            *(points(step.outcome.score), points(step.difference), step.change),
        )
        for case in cases
        for course in courses(case)
        for step in course.steps
    )
    return csv_text(columns, rows)


def points(number: Decimal) -> Decimal:
    """A score without the zeros that the database pads it with."""
    return Decimal(f"{number.normalize():f}")


def _steps(measure: Measure, outcomes: Iterable[Outcome]) -> Iterator[Step]:
    first, *later = outcomes
    yield Step(first, Decimal(0), Change.FIRST)
    for each in later:
        yield Step(each, each.score - first.score, _change(measure, first.score, each.score))


def _change(measure: Measure, first: Decimal, now: Decimal) -> Change:
    if measure.reliable_change is None:
        return Change.UNJUDGED
    gain = now - first if measure.higher_is_better else first - now
    if abs(gain) < measure.reliable_change:
        return Change.NONE
    if gain < 0:
        return Change.WORSE
    has_crossed = _is_clinical(measure, first) and not _is_clinical(measure, now)
    return Change.RECOVERED if has_crossed else Change.BETTER


def _is_clinical(measure: Measure, score: Decimal) -> bool:
    """Whether a score is in the clinical range, as the cut-off itself is."""
    if measure.cutoff is None:
        return False
    return score <= measure.cutoff if measure.higher_is_better else score >= measure.cutoff
