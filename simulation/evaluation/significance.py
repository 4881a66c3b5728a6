"""Paired tests, effect sizes and intervals, as in the paper's Appendix M."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

ALPHA = 0.05
LEAST_FOR_INTERVAL = 6  # pairs; with fewer, not even their whole range holds the median 95% surely
EXACT_UP_TO = 200  # pairs

Interval = tuple[float, float]


@dataclass(frozen=True)
class Difference:
    pairs: int
    median: float
    interval: Interval | None  # of the median, at 95%
    effect: float  # the rank-biserial correlation, from -1 to 1
    p: float


def compare(differences: Sequence[float]) -> Difference:
    """A two-sided Wilcoxon signed-rank test. Pairs that do not differ are left out of it."""
    values = np.round(differences, 9)  # or rounding errors would break ties
    signed = values[values != 0]
    ranks = stats.rankdata(np.abs(signed))
    effect = float(np.sign(signed) @ ranks / ranks.sum()) if len(signed) else 0.0
    if len(signed) > EXACT_UP_TO:
        p = float(stats.wilcoxon(signed).pvalue)
    else:
        p = _exact_p(ranks.tolist(), float(ranks[signed > 0].sum()))
    median = float(np.median(values))
    return Difference(len(values), median, _median_interval(values.tolist()), effect, p)


def _exact_p(ranks: Sequence[float], positive: float) -> float:
    """Counts over every choice of signs. With ties, scipy does so only up to 13 pairs."""
    chances = np.ones(1)  # of each sum of doubled ranks, which are whole even where tied
    for rank in ranks:
        gap = np.zeros(round(2 * rank))
        chances = (np.concatenate([chances, gap]) + np.concatenate([gap, chances])) / 2
    lesser = min(positive, sum(ranks) - positive)
    return min(2 * float(chances[: round(2 * lesser) + 1].sum()), 1)


def _median_interval(values: Sequence[float]) -> Interval | None:
    """The median's interval from the order statistics, which holds whatever the distribution."""
    if len(values) < LEAST_FOR_INTERVAL:
        return None
    low, high = stats.quantile_test(values).confidence_interval(1 - ALPHA)
    return float(low), float(high)


def mean_interval(values: Sequence[float]) -> Interval | None:
    if len(values) < 2:
        return None
    margin = float(stats.t.ppf(1 - ALPHA / 2, len(values) - 1) * np.std(values, ddof=1))
    margin /= len(values) ** 0.5
    return float(np.mean(values)) - margin, float(np.mean(values)) + margin


def holm(ps: Sequence[float]) -> list[float]:
    """Adjusts one family of p-values, and keeps their order."""
    adjusted, highest = [0.0] * len(ps), 0.0
    for place, index in enumerate(np.argsort(ps, kind="stable")):
        adjusted[index] = highest = max(highest, min((len(ps) - place) * ps[index], 1))
    return adjusted
