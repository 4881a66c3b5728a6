"""95% intervals of means and shares, in which the same raters and sessions recur."""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from scipy import special

from review.analysis.coefficients import UndefinedError
from review.analysis.mixed import MAX_CONDITIONS, MixedModel, Ratings

Bounds = tuple[float, float]
SHARE: Bounds = (0, 1)
Z_95 = float(special.ndtri(0.975))


@dataclass(frozen=True)
class Estimate:
    """A mean or a share. `interval` is None where the data cannot give one, as with one session."""

    value: float
    n: int
    interval: Bounds | None


def estimate_mean(ratings: Ratings, bounds: Bounds | None = None) -> Estimate:
    """The plain mean. Between a scale's `bounds`, its interval leans away from the nearer one."""
    try:
        interval = _interval(ratings, bounds)
    except UndefinedError:
        interval = None
    return Estimate(ratings.mean, int(ratings.counts.sum()), interval)


def estimate_share(ratings: Ratings) -> Estimate:
    """The share of ones."""
    return estimate_mean(ratings, SHARE)


def _interval(ratings: Ratings, bounds: Bounds | None) -> Bounds | None:
    mean = ratings.mean
    if np.ptp(ratings.values) == 0:
        if not bounds or ratings.session_count < 2:
            return None
        # The share of other sessions that could be one point off.
        margin = wilson(0, ratings.session_count)[1]
        return max(mean - margin, bounds[0]), min(mean + margin, bounds[1])
    if len(ratings.names) >= min(ratings.session_count, MAX_CONDITIONS + 1):
        ratings = ratings.pooled()
    variance, df = MixedModel(ratings).spread_of_mean()
    if not bounds:
        margin = t_margin(variance.item(), df)
        return mean - margin, mean + margin
    lowest, span = bounds[0], bounds[1] - bounds[0]
    share = (mean - lowest) / span
    size = max(effective_size(share, variance.item() / span**2, df), ratings.independent_units)
    low, high = wilson(share, size)
    return lowest + span * low, lowest + span * high


def t_margin(variance: float, df: float) -> float:
    return float(special.stdtrit(df, 0.975)) * sqrt(variance)


def effective_size(share: float, variance: float, df: float) -> float:
    """How many independent yes/no answers would tell as much, or 0 where that is unknown."""
    return share * (1 - share) * (Z_95 / t_margin(variance, df)) ** 2 if variance > 1e-15 else 0


def wilson(share: float, size: float) -> Bounds:
    """Wilson's 95% interval of a share of `size` independent answers."""
    spread = Z_95**2 / size
    centre = (share + spread / 2) / (1 + spread)
    margin = sqrt(spread * (share * (1 - share) + spread / 4)) / (1 + spread)
    return max(min(centre - margin, share), 0), min(max(centre + margin, share), 1)
