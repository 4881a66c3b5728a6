"""Adds up one trainee's released scores for a term. Plain Python, no Django."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal
from itertools import combinations
from statistics import fmean
from typing import Self
from uuid import UUID

from pydantic import BaseModel


def as_shown(value: float) -> Decimal:
    """Rounds to one decimal, a half going up. A mean is held against the pass level as shown."""
    return Decimal(f"{value:.9f}").quantize(Decimal("0.1"), ROUND_HALF_UP) + 0  # no "-0.0"


@dataclass(frozen=True)
class Score:
    """A supervisor's released score of a session, on the term's competencies."""

    supervisor: UUID
    values: Mapping[str, int]
    finished_at: datetime
    released_at: datetime

    @property
    def mean(self) -> Decimal | None:
        return as_shown(fmean(self.values.values())) if self.values else None


@dataclass
class Sum:
    """Enough of some numbers to give their mean and variance, and to pool them with others."""

    count: int = 0
    total: float = 0
    squares: float = 0

    def add(self, value: float) -> None:
        self.count += 1
        self.total += value
        self.squares += value**2

    @classmethod
    def pooled(cls, parts: Iterable[Self | None]) -> Self:
        whole = cls()
        for part in filter(None, parts):
            whole.count += part.count
            whole.total += part.total
            whole.squares += part.squares
        return whole

    @property
    def mean(self) -> Decimal | None:
        return as_shown(self.total / self.count) if self.count else None

    @property
    def variance(self) -> float:
        return max(0, (self.squares - self.total**2 / self.count) / (self.count - 1))


class Scored(BaseModel):
    """Means over sessions. A session counts once, however many supervisors scored it."""

    sessions: int = 0
    overall: Sum = Sum()
    competencies: dict[str, Sum] = {}

    def add(self, scores: Sequence[Score]) -> None:
        given = defaultdict(list)
        for score in scores:
            for key, value in score.values.items():
                given[key].append(value)
        self.sessions += 1
        for key, values in given.items():
            self.competencies.setdefault(key, Sum()).add(fmean(values))
        if given:
            self.overall.add(fmean(map(fmean, given.values())))


class Compared(BaseModel):
    """The sessions that two supervisors both scored."""

    sessions: int = 0
    not_blind: int = 0  # one of the two could read the other's score before finishing
    differences: Sum = Sum()  # the first's mean less the second's, on what both rated

    def add(self, first: Score, second: Score) -> None:
        self.sessions += 1
        last_finished = max(first.finished_at, second.finished_at)
        self.not_blind += min(first.released_at, second.released_at) < last_finished
        if shared := first.values.keys() & second.values.keys():
            self.differences.add(fmean(first.values[key] - second.values[key] for key in shared))


class Tally(Scored):
    supervisors: dict[UUID, Scored] = {}
    pairs: dict[UUID, dict[UUID, Compared]] = {}  # by the lower id, and then the higher
    other_scores: int = 0  # on another instrument, and so in none of the figures

    @classmethod
    def of(cls, sessions: Iterable[Sequence[Score]], other_scores: int = 0) -> Self:
        """Tallies the scores of each session, at most one to a supervisor."""
        tally = cls(other_scores=other_scores)
        for scores in sessions:
            tally.add(scores)
            for score in scores:
                tally.supervisors.setdefault(score.supervisor, Scored()).add([score])
            for first, second in combinations(sorted(scores, key=lambda s: s.supervisor), 2):
                others = tally.pairs.setdefault(first.supervisor, {})
                others.setdefault(second.supervisor, Compared()).add(first, second)
        return tally
