"""The papers' one-way repeated-measures ANOVA, with Bonferroni's pairwise tests.

It takes no account of subjects sharing sessions, so `comparison` gives a study's main result.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import combinations
from math import comb, sqrt
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy import special

from review.analysis.coefficients import NO_VARIATION, NOT_ENOUGH_OVERLAP, Floats, UndefinedError


class Measure(NamedTuple):
    subject: Hashable
    condition: str
    value: float


@dataclass(frozen=True)
class Contrast:
    """A paired t-test of `first` minus `second`. Its p is Bonferroni-adjusted.

    Where every subject shows the same difference there is no test, only the difference.
    """

    first: str
    second: str
    difference: float
    t: float | None = None
    p: float | None = None
    cohen_dz: float | None = None


@dataclass(frozen=True)
class Anova:
    subjects: int
    incomplete_subjects: int
    f: float
    df: tuple[int, int]
    p: float
    epsilon: float
    p_greenhouse_geisser: float
    partial_eta_squared: float
    generalized_eta_squared: float
    contrasts: tuple[Contrast, ...]


def repeated_measures(measures: Iterable[Measure]) -> Anova:
    """Compares conditions within subjects. Repeats of a subject in a condition are averaged.

    A subject who lacks a condition is left out and counted. Raises UndefinedError when fewer than
    two subjects or conditions remain, or when nothing varies.
    """
    cells: defaultdict[Hashable, defaultdict[str, list[float]]]
    cells = defaultdict(lambda: defaultdict(list))
    for subject, condition, value in measures:
        cells[subject][condition].append(value)
    conditions = sorted({condition for row in cells.values() for condition in row})
    complete = [row for row in cells.values() if len(row) == len(conditions)]
    n, k = len(complete), len(conditions)
    if n < 2 or k < 2:
        raise UndefinedError(NOT_ENOUGH_OVERLAP)
    grid = np.array([[fmean(row[condition]) for condition in conditions] for row in complete])

    within = grid - grid.mean(axis=0)
    residuals = within - within.mean(axis=1, keepdims=True)
    effect, error = float(n * k * grid.mean(axis=0).var()), float(np.sum(residuals**2))
    if error < 1e-12:
        raise UndefinedError(NO_VARIATION)
    df = k - 1, (k - 1) * (n - 1)
    f = (effect / df[0]) / (error / df[1])
    epsilon = float(error**2 / (df[0] * np.sum((residuals.T @ residuals) ** 2)))
    return Anova(
        subjects=n,
        incomplete_subjects=len(cells) - n,
        f=f,
        df=df,
        p=float(special.fdtrc(*df, f)),
        epsilon=epsilon,
        p_greenhouse_geisser=float(special.fdtrc(df[0] * epsilon, df[1] * epsilon, f)),
        partial_eta_squared=effect / (effect + error),
        generalized_eta_squared=effect / (effect + float(np.sum(within**2))),
        contrasts=tuple(
            _contrast(conditions[a], conditions[b], grid[:, a] - grid[:, b], comb(k, 2))
            for a, b in combinations(range(k), 2)
        ),
    )


def _contrast(first: str, second: str, differences: Floats, tests: int) -> Contrast:
    mean, deviation = float(differences.mean()), float(differences.std(ddof=1))
    if deviation < 1e-12:
        return Contrast(first, second, mean)
    df, error = len(differences) - 1, deviation / sqrt(len(differences))
    t = mean / error
    p = min(1.0, tests * 2 * float(special.stdtr(df, -abs(t))))
    return Contrast(first, second, mean, t, p, mean / deviation)
