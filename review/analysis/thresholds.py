"""Fits each stage's threshold to clinicians' verdicts, and tests it on other sessions."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil
from typing import NamedTuple

from scipy import special

from review.analysis.intervals import Estimate, estimate_share
from review.analysis.mixed import Observation, Ratings

MIN_OF_EACH = 3  # met and unmet turns in a stage, before its threshold can move
MIN_GAIN = 2  # errors removed, so that one stray verdict moves nothing
HELD_OUT_SHARE = 1 / 3

ByStage = Mapping[int, float]


class Verdict(NamedTuple):
    """A scored turn, and whether clinicians found its goal met."""

    session: str
    stage: int
    score: float
    met: bool

    def agrees_with(self, threshold: float) -> bool:
        return (self.score >= threshold) == self.met


@dataclass(frozen=True)
class Comparison:
    """Two sets of thresholds on the same turns."""

    before: Estimate
    after: Estimate
    fixed: int
    broken: int

    @property
    def could_be_chance(self) -> bool:
        """Whether a sign test at 5% fails, on the turns that the two decide differently."""
        changed = self.fixed + self.broken
        return bool(special.bdtr(min(self.fixed, self.broken), changed, 0.5) > 0.025)


def hold_out(sessions: Collection[str], fitted_before: Collection[str]) -> set[str]:
    """Picks the sessions to test on. One that an earlier fit has seen would flatter it."""
    unseen = sorted(set(sessions) - set(fitted_before))
    return set(unseen[: ceil(len(sessions) * HELD_OUT_SHARE)])


def can_fit(verdicts: Sequence[Verdict]) -> bool:
    met = sum(verdict.met for verdict in verdicts)
    return min(met, len(verdicts) - met) >= MIN_OF_EACH


def fit_threshold(verdicts: Sequence[Verdict], current: float) -> float:
    """The cut between two scores that makes the fewest errors; of several, the nearest."""
    if not can_fit(verdicts):
        return current
    ordered = sorted(verdicts, key=lambda verdict: verdict.score)
    errors = sum(not verdict.met for verdict in ordered)  # with the cut below every score
    cuts = []
    for below, above in pairwise(ordered):
        errors += 1 if below.met else -1
        if below.score < above.score:
            cut = (below.score + above.score) / 2
            cuts.append((errors, abs(cut - current), cut))
    now = sum(not verdict.agrees_with(current) for verdict in ordered)
    fewest, _, best = min(cuts, default=(now, 0, current))
    return best if now - fewest >= MIN_GAIN else current


def accuracy(verdicts: Sequence[Verdict], thresholds: ByStage) -> Estimate:
    """The share of verdicts that the thresholds get right, allowing for alike turns."""
    right = [Observation("", v.session, v.agrees_with(thresholds[v.stage])) for v in verdicts]
    return estimate_share(Ratings.of(right))


def compare(verdicts: Sequence[Verdict], before: ByStage, after: ByStage) -> Comparison:
    gains = [v.agrees_with(after[v.stage]) - v.agrees_with(before[v.stage]) for v in verdicts]
    return Comparison(
        accuracy(verdicts, before), accuracy(verdicts, after), gains.count(1), gains.count(-1)
    )
