"""Tests whether conditions differ: on a scale, in a choice among options, or side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy import special

from review.analysis.coefficients import Floats, UndefinedError
from review.analysis.intervals import SHARE, Bounds, Estimate, estimate_share, t_margin
from review.analysis.mixed import MAX_CONDITIONS, MixedModel, Ratings

SIGNIFICANCE = 0.05
PRIOR_DF = 1  # so that a few sessions that happen to agree are not taken to have no variance
ONE_CONDITION = "there is only one condition"
ONE_SESSION_EACH = "each condition has only one rated session"
CONFOUNDED = "the conditions cannot be told apart from who rated them"


@dataclass(frozen=True)
class Difference:
    """`first` minus `second`. `p` is adjusted for the question's other pairs; `interval` is not."""

    first: str
    second: str
    value: float
    interval: Bounds | None
    p: float


@dataclass(frozen=True)
class Comparison:
    """The F test of all conditions, and each pair of them."""

    p: float
    f: float
    df: tuple[int, float]
    differences: tuple[Difference, ...]


def compare_conditions(
    ratings: Ratings, bounds: Bounds | None = None, tests: int = 1
) -> Comparison:
    """Tests whether the conditions differ. Raises UndefinedError with the reason if it cannot.

    `tests` is how many such comparisons answer one question. Each p is multiplied by it.
    """
    names = ratings.names
    if len(names) < 2:
        raise UndefinedError(ONE_CONDITION)
    if ratings.session_count == len(names):
        raise UndefinedError(ONE_SESSION_EACH)
    if len(names) > MAX_CONDITIONS:
        raise UndefinedError(f"there are more than {MAX_CONDITIONS} conditions")
    model, unit = MixedModel(ratings), np.eye(len(names))
    pairs = list(combinations(range(len(names)), 2))
    try:
        overall = _test(model, unit[:-1] - unit[-1], np.ones(len(names)))
        each = [overall]
        if len(pairs) > 1:
            room = _room(model, bounds)
            each = [_test(model, unit[[a]] - unit[b], room) for a, b in pairs]
    except UndefinedError:
        raise UndefinedError(CONFOUNDED) from None
    differences = [
        Difference(names[a], names[b], *_difference(test, model, [a, b], bounds), min(p * tests, 1))
        for (a, b), test, p in zip(pairs, each, holm([test.p for test in each]), strict=True)
    ]
    df = len(names) - 1, overall.df
    return Comparison(min(overall.p * tests, 1), overall.f, df, tuple(differences))


class _Test(NamedTuple):
    estimate: float  # of the first contrast
    variance: float
    f: float
    df: float
    p: float


def _room(model: MixedModel, bounds: Bounds | None) -> Floats:
    """Each condition's variance over the model's common one. Near a scale's end it is less."""
    if not bounds:
        return np.ones(len(model.condition_means))
    shares = _along(model.condition_means, bounds)
    variances, sizes = shares * (1 - shares), np.bincount(model.ratings.session_conditions)
    return np.asarray(variances / np.average(variances, weights=sizes))


def _along(means: Floats | float, bounds: Bounds) -> Floats:
    """How far along the scale, but short of its ends, where nothing could vary."""
    return np.asarray(np.clip((means - bounds[0]) / (bounds[1] - bounds[0]), 0.05, 0.95))


def _test(model: MixedModel, contrasts: Floats, room: Floats) -> _Test:
    estimates = (contrasts @ model.condition_means).round(12)
    covariance, df = model.spread_of_contrasts(contrasts)
    ratio, doubt = _unpooled(model.ratings, contrasts, room)
    ratio *= room[contrasts.any(axis=0)].mean()
    covariance, df = covariance * ratio, max(1 / (1 / df + doubt), 1)
    f = float(estimates @ np.linalg.solve(covariance, estimates)) / len(estimates)
    p = float(special.fdtrc(len(estimates), df, f))
    return _Test(float(estimates[0]), float(covariance[0, 0]), f, df, p)


def _unpooled(ratings: Ratings, contrasts: Floats, room: Floats) -> tuple[float, float]:
    """Welch's correction: a factor for the contrasts' variance, and a term to add to 1 / df.

    A small condition sets most of a difference's error, but little of the model's one variance.
    Conditions of equal size need no correction, and nor does what `room` explains.
    """
    compared = np.flatnonzero(contrasts.any(axis=0))
    conditions = ratings.session_conditions
    sizes, contrasts = np.bincount(conditions)[compared], contrasts[:, compared]
    if np.ptp(sizes) == 0:
        return 1, 0
    means, dfs = ratings.session_means, sizes - 1
    variances = np.array([means[conditions == each].var() / room[each] for each in compared])
    variances, pooled = variances * sizes / np.maximum(dfs, 1), dfs / dfs.sum()
    if variances.sum() < 1e-12:
        return 1, 0
    # Each condition's part in the error. Its own variance is drawn a little towards the pooled one.
    parts = np.diag(contrasts.T @ np.linalg.solve(contrasts / sizes @ contrasts.T, contrasts))
    own = parts / sizes / len(contrasts) * dfs / (dfs + PRIOR_DF)
    weights = own + (1 - own.sum()) * pooled
    terms = weights * variances
    doubt = np.sum(terms**2 / np.maximum(dfs, 1)) / terms.sum() ** 2 - 1 / dfs.sum()
    return float(terms.sum() / (pooled @ variances)), float(doubt)


def _difference(
    test: _Test, model: MixedModel, pair: list[int], bounds: Bounds | None
) -> tuple[float, Bounds | None]:
    """A pair's difference, and an interval that leaves out zero just when the raw p is < 0.05."""
    ratings, value, margin = model.ratings, test.estimate, t_margin(test.variance, test.df)
    if np.ptp(ratings.values) == 0:
        return 0, None
    if not bounds:
        return value, (value - margin, value + margin)
    # Ratings vary less near a scale's end, and the smaller condition sets most of the error.
    # So the variance changes with the true difference, by `slope` of itself for each point.
    span, sizes = bounds[1] - bounds[0], np.bincount(ratings.session_conditions)[pair]
    share = _along(np.average(model.condition_means[pair], weights=sizes), bounds)
    slope = (1 - 2 * share) / (share * (1 - share) * span) * (sizes[1] - sizes[0]) / sizes.sum()
    slope /= max(1, abs(slope * value) / 0.75)
    shift = margin**2 * slope / 2
    half = sqrt(margin**2 * (1 + slope * value) + shift**2)
    low, value, high = np.clip([value + shift - half, value, value + shift + half], -span, span)
    return float(value), (float(low), float(high))


def compare_options(chosen: Mapping[str, Ratings]) -> dict[str, Comparison]:
    """Compares the share of each option, given 1 for every answer that chose it and 0 otherwise.

    Options that nobody chose are left out. Of two options the first says it all.
    """
    used = [option for option, ratings in chosen.items() if ratings.mean > 0]
    tested = used if len(used) > 2 else used[:1]
    return {option: compare_conditions(chosen[option], SHARE, len(tested)) for option in tested}


@dataclass(frozen=True)
class Preference:
    """How often `first` was preferred to `second`, with "neither" counted as half.

    `p` is adjusted for the question's other pairs. One pair of sessions gives none.
    """

    first: str
    second: str
    share: Estimate
    p: float | None


def compare_preferences(votes: Mapping[tuple[str, str], Ratings]) -> list[Preference]:
    """Tests each pair of conditions, from votes of 1 for the first, 0 for the second, or 0.5.

    A pair of sessions stands in for the session.
    """
    tested = {pair: p for pair, ratings in votes.items() if (p := _against_half(ratings))}
    adjusted = dict(zip(tested, holm(list(tested.values())), strict=True))
    return [Preference(*pair, estimate_share(votes[pair]), adjusted.get(pair)) for pair in votes]


def _against_half(ratings: Ratings) -> float | None:
    """The score test that Wilson's interval inverts."""
    share, pairs = ratings.mean, ratings.session_count
    if pairs < 2:
        return None
    lean, unanimous = abs(2 * share - 1), np.ptp(ratings.values) == 0
    p = special.ndtr(-lean * sqrt(pairs if unanimous else ratings.independent_units))
    if not unanimous:
        try:
            variance, df = MixedModel(ratings).spread_of_mean()
        except UndefinedError:
            return None
        p = min(p, special.stdtr(df, -lean * sqrt(share * (1 - share) / variance.item())))
    # A few pairs can all fall one way by chance: this is a sign test's lowest mid-p.
    return max(2 * float(p), 0.5 ** min(pairs, 1000))


def holm(ps: Sequence[float]) -> list[float]:
    """Adjusts p values for their number, by Holm's step-down method."""
    adjusted, highest = list(ps), 0.0
    for rank, place in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        adjusted[place] = highest = min(max(highest, ps[place] * (len(ps) - rank)), 1)
    return adjusted
