"""How a term's supervisors differ in their scoring.

Each one's mean mixes their strictness with their trainees' skill. Only the sessions that two of
them both scored can tell those apart.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import sqrt
from uuid import UUID

from scipy import special

from review.models.terms import Term
from review.terms.reads import followed
from review.terms.standings import Cell
from review.terms.tally import Compared, Scored, Sum, Tally, as_shown
from review.terms.tallying import tallies
from sage_web.accounts.models import Membership

FEWEST = 5  # sessions that give an interval
ALPHA = 0.05  # over all of the pairs


@dataclass(frozen=True)
class Scorer:
    supervisor: Membership
    trainees: int
    sessions: int
    mean: Decimal | None
    cells: list[Cell]


@dataclass(frozen=True)
class Pair:
    higher: Membership
    lower: Membership
    trainees: int
    sessions: int
    not_blind: int
    difference: Decimal | None
    interval: tuple[Decimal, Decimal] | None

    @property
    def differs(self) -> bool:
        return self.interval is not None and self.interval[0] > 0


@dataclass(frozen=True)
class Scoring:
    scorers: list[Scorer]
    pairs: list[Pair]

    @property
    def differing(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.differs]

    @property
    def is_testable(self) -> bool:
        return any(pair.interval for pair in self.pairs)


def scoring(viewer: Membership, term: Term) -> Scoring:
    counted = list(tallies(viewer, followed(viewer, term)).values())
    by_supervisor: defaultdict[UUID, list[Scored]] = defaultdict(list)
    for tally in counted:
        for supervisor, scored in tally.supervisors.items():
            by_supervisor[supervisor].append(scored)
    members = Membership.objects.select_related("user").in_bulk(by_supervisor)
    scorers = [_scorer(term, members[pk], parts) for pk, parts in by_supervisor.items()]
    scorers.sort(key=lambda each: str(each.supervisor).casefold())
    return Scoring(scorers, _pairs(counted, members))


def _scorer(term: Term, supervisor: Membership, parts: Sequence[Scored]) -> Scorer:
    return Scorer(
        supervisor,
        trainees=len(parts),
        sessions=sum(part.sessions for part in parts),
        mean=Sum.pooled(part.overall for part in parts).mean,
        cells=[Cell.of(term, each, parts) for each in term.competencies],
    )


def _pairs(counted: Sequence[Tally], members: dict[UUID, Membership]) -> list[Pair]:
    """The pairs of supervisors, those with the most shared sessions first."""
    by_pair: defaultdict[tuple[UUID, UUID], list[Compared]] = defaultdict(list)
    for tally in counted:
        for first, others in tally.pairs.items():
            for second, compared in others.items():
                by_pair[first, second].append(compared)
    pooled = {key: Sum.pooled(part.differences for part in by_pair[key]) for key in by_pair}
    tested = sum(differences.count >= FEWEST for differences in pooled.values())
    pairs = []
    for key, parts in by_pair.items():
        differences = pooled[key]
        higher, lower = key if differences.total >= 0 else key[::-1]
        differences.total = abs(differences.total)
        pairs.append(
            Pair(
                members[higher],
                members[lower],
                trainees=len(parts),
                sessions=sum(part.sessions for part in parts),
                not_blind=sum(part.not_blind for part in parts),
                difference=differences.mean,
                interval=_interval(differences, tested),
            )
        )
    return sorted(pairs, key=lambda pair: (-pair.sessions, str(pair.higher), str(pair.lower)))


def _interval(differences: Sum, among: int) -> tuple[Decimal, Decimal] | None:
    """The paired t interval, widened by Bonferroni's rule for the number of pairs."""
    if (count := differences.count) < FEWEST:
        return None
    mean, error = differences.total / count, sqrt(differences.variance / count)
    margin = float(special.stdtrit(count - 1, 1 - ALPHA / among / 2)) * error
    return as_shown(mean - margin), as_shown(mean + margin)
