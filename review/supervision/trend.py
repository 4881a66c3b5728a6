"""A trainee's finished ratings over the sessions that they conducted, by session date."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass

from review.instruments.schema import Definition, Total
from review.models.supervision import Assessment
from sage_web.accounts.models import Membership


@dataclass(frozen=True)
class Point:
    assessment: Assessment
    overall: float | None
    values: list[int | None]

    @property
    def series(self) -> str:
        """Names the point's line. A self-rating made with the score in hand has one of its own."""
        if self.assessment.follows_release:
            return "late"
        return "self" if self.assessment.is_self_rating else "score"


@dataclass(frozen=True)
class Trend:
    definition: Definition
    total: Total
    points: list[Point]

    @property
    def plot(self) -> dict[str, object]:
        """What the chart needs. It holds no text that a user wrote."""
        questions = self.definition.likerts
        ends = [{q.key: q.values[end] for q in questions} for end in (0, -1)]
        return {
            "range": [self.total.compute(answers) for answers in ends],
            "points": [
                {"date": p.assessment.session.date, "value": p.overall, "series": p.series}
                for p in self.points
                if p.overall is not None
            ],
        }


def trends(viewer: Membership, trainee: Membership) -> list[Trend]:
    """A trend for each instrument. Its versions share one while their scales are the same."""
    finished = Assessment.objects.visible_to(viewer).filter(
        session__therapist=trainee, finished_at__isnull=False
    )
    ordered = finished.order_by("session__date", "session__created_at", "finished_at")
    comparable: defaultdict[Hashable, list[Assessment]] = defaultdict(list)
    ordered = ordered.select_related("session", "author__user")
    for each in ordered.prefetch_related("instrument", "session__assessments"):
        scales = tuple((q.key, q.values) for q in each.instrument.definition.likerts)
        comparable[each.instrument.slug, scales].append(each)
    return [_trend(assessments) for assessments in comparable.values()]


def _trend(assessments: list[Assessment]) -> Trend:
    definition = max((a.instrument for a in assessments), key=lambda i: i.version).definition
    keys = tuple(question.key for question in definition.likerts)
    total = next(iter(definition.totals), Total(key="mean", label="Mean", of=keys, method="mean"))
    points = [
        Point(each, total.compute(each.answers), [each.answers.get(key) for key in keys])
        for each in assessments
    ]
    return Trend(definition, total, points)
