"""Bradley–Terry strengths, and the sizes that a comparison needs."""

import numpy as np
import pytest
from scipy import stats

from review.analysis.mixed import Observation, Ratings
from review.analysis.power import AGREEMENT, sessions_needed
from review.analysis.ranking import bradley_terry


def votes(wins, losses, raters=1):
    values = enumerate([1] * wins + [0] * losses)
    return Ratings.of([Observation(r, pair, won) for pair, won in values for r in range(raters)])


def test_two_conditions_differ_by_the_log_odds_of_a_win():
    first, second = bradley_terry({("a", "b"): votes(2, 7)})
    assert (first.condition, second.condition) == ("b", "a")
    assert first.value - second.value == pytest.approx(np.log(7.5 / 2.5))


def test_more_raters_of_the_same_pairs_are_no_more_contests():
    assert bradley_terry({("a", "b"): votes(6, 2, 5)}) == bradley_terry({("a", "b"): votes(6, 2)})


def test_the_intervals_cover_the_true_strengths():
    draws, truth, covered = np.random.default_rng(0), {"a": 0.8, "b": 0.0, "c": -0.8}, []
    for _ in range(150):
        pairs = [("a", "b"), ("a", "c"), ("b", "c")]
        wins = [draws.binomial(20, 1 / (1 + np.exp(truth[y] - truth[x]))) for x, y in pairs]
        found = bradley_terry({p: votes(w, 20 - w) for p, w in zip(pairs, wins, strict=True)})
        covered += [s.interval[0] < truth[s.condition] < s.interval[1] for s in found]
    assert 0.93 < np.mean(covered) < 0.99


def test_conditions_that_never_met_are_not_ranked():
    assert bradley_terry({("a", "b"): votes(3, 1), ("c", "d"): votes(3, 1)}) == []


@pytest.mark.parametrize(("effect", "raters"), [(0.8, 1), (0.5, 2), (0.8, 3)])
def test_that_many_sessions_show_the_effect_four_times_in_five(effect, raters):
    spread = (AGREEMENT + (1 - AGREEMENT) / raters) ** 0.5
    size = (2, 4000, sessions_needed(effect, raters, conditions=2))
    first, second = np.random.default_rng(0).normal(0, spread, size)
    assert 0.78 < np.mean(stats.ttest_ind(first + effect, second, axis=1).pvalue < 0.05) < 0.85
