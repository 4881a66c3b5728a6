"""A model judge's means in each condition. They stay apart from the people's results."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from review.analysis.intervals import Estimate, estimate_mean
from review.analysis.mixed import Observation, Ratings
from review.models.judging import Judge
from review.models.studies import Part, Study
from review.studies.responses import Variable, model_answers, unit_name, variables
from review.studies.results import bounds_of


@dataclass(frozen=True)
class Judged:
    judge: Judge
    part: Part
    scales: list[Variable]  # totals first
    means: dict[str, list[Estimate | None]]  # by condition, the highest first


def judges_means(study: Study) -> Iterator[Judged]:
    for judge in study.judges.all():
        for part in study.parts.select_related("instrument"):
            if (found := _judged(judge, part)).means:
                yield found


def _judged(judge: Judge, part: Part) -> Judged:
    scales = [v for kind in ("total", "likert") for v in variables(part) if v.kind == kind]
    answers, given = model_answers(judge, part), defaultdict(list)
    for item in part.items.select_related("session__case", "second_session__case"):
        sides = (1, 2) if part.unit == Part.Unit.COMPARISON else (0,)
        for side, (session, _, _) in zip(sides, item.excerpts, strict=False):
            for key, value in answers.get(unit_name(item, side), {}).items():
                if isinstance(value, int | float):
                    given[part.study.condition_of(session), key].append(
                        Observation(0, session.pk, value)
                    )
    means = {
        name: [
            estimate_mean(Ratings.of(own), bounds_of(part, v))
            if (own := given.get((name, v.key)))
            else None
            for v in scales
        ]
        for name in sorted({name for name, _ in given})
    }
    ranked = sorted(means.items(), key=lambda row: -row[1][0].value if row[1][0] else float("inf"))
    return Judged(judge, part, scales, dict(ranked))
