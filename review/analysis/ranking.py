"""Bradley–Terry strengths of conditions, from side-by-side preferences."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import special

from review.analysis.intervals import Z_95, Bounds
from review.analysis.mixed import Ratings

_STEPS = 50


@dataclass(frozen=True)
class Strength:
    """A condition's strength in log odds, around 0. A lead of 1 means winning 73% of the time."""

    condition: str
    value: float
    interval: Bounds


def bradley_terry(votes: Mapping[tuple[str, str], Ratings]) -> list[Strength]:
    """Ranks the conditions, the strongest first. Empty unless comparisons link them all.

    A pair of sessions counts as one contest, however many rated it. Each pair of conditions gets
    one more, drawn, so that a condition which never lost has a finite strength.
    """
    names = sorted({name for pair in votes for name in pair})
    unit = dict(zip(names, np.eye(len(names)), strict=True))
    sides = np.array([unit[first] - unit[second] for first, second in votes])
    if not votes or np.linalg.matrix_rank(sides) < len(names) - 1:
        return []
    shares = [ratings.session_means for ratings in votes.values()]
    wins = np.array([each.sum() + 0.5 for each in shares])
    contests = np.array([len(each) + 1 for each in shares])
    strengths = np.zeros(len(names))
    for _ in range(_STEPS):  # Newton's method
        chances = special.expit(sides @ strengths)
        information = sides.T * (contests * chances * (1 - chances)) @ sides
        covariance = np.linalg.pinv(information, rtol=1e-10, hermitian=True)
        strengths += np.clip(covariance @ sides.T @ (wins - contests * chances), -1, 1)
    strengths -= strengths.mean()
    margins = Z_95 * np.sqrt(np.diag(covariance))
    found = [
        Strength(name, float(value), (float(value - margin), float(value + margin)))
        for name, value, margin in zip(names, strengths, margins, strict=True)
    ]
    return sorted(found, key=lambda strength: -strength.value)
