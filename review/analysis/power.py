"""How many sessions a comparison of conditions needs, for an 80% chance of showing an effect."""

from math import ceil, comb, sqrt
from statistics import NormalDist

from review.analysis.comparison import SIGNIFICANCE

POWER = 0.8
_Z_POWER = NormalDist().inv_cdf(POWER)
AGREEMENT = 0.5  # the share of a rating's variance that is due to the session; a usual figure


def sessions_needed(effect: float, raters: int, conditions: int) -> int:
    """The sessions needed in each condition. `effect` is in single ratings' deviations."""
    z, variance = _z(conditions), AGREEMENT + (1 - AGREEMENT) / raters
    # The second term is Guenther's, for a t test in place of a normal one.
    return ceil(2 * variance * (z + _Z_POWER) ** 2 / effect**2 + z**2 / 4)


def pairs_needed(win_rate: float, raters: int, conditions: int) -> int:
    """The pairs of sessions needed for each two conditions."""
    spread = _z(conditions) / 2 + _Z_POWER * sqrt(win_rate * (1 - win_rate))
    return ceil((AGREEMENT + (1 - AGREEMENT) / raters) * (spread / (win_rate - 0.5)) ** 2)


def _z(conditions: int) -> float:
    """The normal quantile of a two-sided test at the level of Holm's first step."""
    return NormalDist().inv_cdf(1 - SIGNIFICANCE / 2 / max(comb(conditions, 2), 1))
