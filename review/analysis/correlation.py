"""Rank correlations with experts' ratings, where several items can come from one session."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from review.analysis.coefficients import NO_VARIATION, Floats, UndefinedError
from review.analysis.intervals import Estimate, t_margin
from review.analysis.resampling import JACKKNIFE_GROUPS

MIN_SESSIONS = 8
MIN_SHARED_ITEMS = 4  # for one expert to be compared with the others
TOO_FEW = "not enough data"
_NEARLY_ONE = 1 - 1e-9

Kept = NDArray[np.bool_]


class Point(NamedTuple):
    session: Hashable
    x: float
    y: float


class Rated(NamedTuple):
    """An item's session, and its value from each expert."""

    session: Hashable
    values: Mapping[Hashable, float]


def rank_correlation(points: Sequence[Point]) -> Estimate:
    """Spearman's correlation with a 95% interval. Raises UndefinedError if there is none."""
    x, y = np.array([p.x for p in points]), np.array([p.y for p in points])
    return _estimate(lambda kept: _spearman(x[kept], y[kept]), [p.session for p in points])


def experts_correlation(items: Sequence[Rated]) -> Estimate:
    """How well an expert does at the same task: their mean correlation with the others' mean."""
    shared = [item for item in items if len(item.values) > 1]
    rows = defaultdict(list)
    for place, item in enumerate(shared):
        for expert, own in item.values.items():
            others = fmean(value for other, value in item.values.items() if other != expert)
            rows[expert].append((place, own, others))
    columns = [[np.array(column) for column in zip(*some, strict=True)] for some in rows.values()]

    def mean_correlation(kept: Kept) -> float:
        enough = [
            (own[kept[places]], others[kept[places]])
            for places, own, others in columns
            if kept[places].sum() >= MIN_SHARED_ITEMS
        ]
        found = [_spearman(*pair) for pair in enough if all(map(np.ptp, pair))]
        if not found:
            raise UndefinedError(NO_VARIATION if enough else TOO_FEW)
        return fmean(found)

    return _estimate(mean_correlation, [item.session for item in shared])


def _spearman(x: Floats, y: Floats) -> float:
    if not (np.ptp(x) and np.ptp(y)):
        raise UndefinedError(NO_VARIATION)
    return float(np.corrcoef(_ranks(x), _ranks(y))[0, 1])


def _ranks(values: Floats) -> Floats:
    """Ties share their mean rank. scipy.stats has this, but would slow every start."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - (counts - 1) / 2)[places], dtype=float)


def _estimate(correlate: Callable[[Kept], float], sessions: Sequence[Hashable]) -> Estimate:
    """A correlation with its interval on Fisher's z, by a jackknife over sessions."""
    numbers = {session: number for number, session in enumerate(dict.fromkeys(sessions))}
    if len(numbers) < MIN_SESSIONS:
        raise UndefinedError(TOO_FEW)
    n, count = len(sessions), min(len(numbers), JACKKNIFE_GROUPS)
    groups = np.array([numbers[session] % count for session in sessions])
    value = correlate(np.ones(n, dtype=bool))
    if abs(value) < _NEARLY_ONE:
        with suppress(UndefinedError):  # it rests on one session, so it has no interval
            others = np.array([correlate(groups != left_out) for left_out in range(count)])
            # A perfect remainder has an infinite z, so the spread is taken first and then scaled.
            variance = (count - 1) * others.var() / (1 - value**2) ** 2
            margin = t_margin(variance, count - 1)
            low, high = np.tanh(np.arctanh(value) + np.array([-margin, margin]))
            return Estimate(value, n, (float(low), float(high)) if margin > 1e-9 else None)
    return Estimate(value, n, None)
