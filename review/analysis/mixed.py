"""A linear mixed model of one question's ratings, fitted by REML.

    rating = condition + session + rater + rater by condition + client + noise

Conditions are fixed and the rest are random. docs/statistics.md gives the method in words.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from review.analysis.coefficients import Floats, Indices, UndefinedError

# With fewer raters than this, how much raters differ cannot be estimated well enough to speak
# of raters in general. The same goes for clients.
ENOUGH_RATERS = 4
# A fit takes time with the cube of its columns: one for each rater, each rater in each
# condition, and each recurring client.
MAX_COLUMNS = 2500
MAX_CLIENTS = 300
MAX_CONDITIONS = 30
NOISE, SESSION = 0, 1  # the first two variance components
_MAX_STEPS = 12
_TOLERANCE = 0.005


class Observation(NamedTuple):
    """One rating. The same `session` in two conditions is two sessions."""

    rater: Hashable
    session: Hashable
    value: float
    condition: str = ""
    client: Hashable = ""


@dataclass(frozen=True)
class Ratings:
    """Each rater's mean for each session, with every name replaced by a number from 0."""

    values: Floats
    counts: Indices  # the observations behind each value
    sessions: Indices
    raters: Indices
    conditions: Indices
    clients: Indices
    names: Sequence[str]  # of the conditions, sorted

    @classmethod
    def of(cls, observations: Sequence[Observation]) -> "Ratings":
        raters, sessions, values, conditions, clients = zip(*observations, strict=True)
        return Layout.of(raters, sessions, conditions, clients).with_values(values)

    def by_condition(self) -> Iterator[tuple[str, Self]]:
        for number, name in enumerate(self.names):
            keep = self.conditions == number
            columns = self.sessions, self.raters, self.conditions, self.clients
            sessions, raters, conditions, clients = (_renumbered(each[keep]) for each in columns)
            codes = sessions, raters, conditions, clients
            yield name, type(self)(self.values[keep], self.counts[keep], *codes, [name])

    def pooled(self) -> Self:
        """The same ratings, as if all were in one condition."""
        return replace(self, conditions=np.zeros_like(self.conditions), names=[""])

    @property
    def mean(self) -> float:
        return float(self.values @ self.counts / self.counts.sum())

    @property
    def session_means(self) -> Floats:
        return np.bincount(self.sessions, self.values) / np.bincount(self.sessions)

    @property
    def session_conditions(self) -> Indices:
        return self.conditions[np.unique(self.sessions, return_index=True)[1]]

    @property
    def about_these_raters(self) -> bool:
        return self.rater_count < ENOUGH_RATERS

    @property
    def rater_count(self) -> int:
        return _levels(self.raters)

    @property
    def session_count(self) -> int:
        return _levels(self.sessions)

    @property
    def independent_units(self) -> float:
        """What the mean would rest on if each session, rater or client always got one value."""
        weights = self.counts / self.counts.sum()
        sampled = [c for c in (self.raters, self.clients) if _levels(c) >= ENOUGH_RATERS]
        return 1 / max(np.sum(np.bincount(c, weights) ** 2) for c in [self.sessions, *sampled])


@dataclass(frozen=True)
class Layout:
    """Who gave each rating, and of what. The questions of one form share it."""

    raters: Indices
    sessions: Indices
    conditions: Indices
    clients: Indices  # 0 where there is none
    names: Sequence[str]  # of the conditions, sorted

    @classmethod
    def of(
        cls,
        raters: Iterable[Hashable],
        sessions: Iterable[Hashable],
        conditions: Sequence[str],
        clients: Iterable[Hashable],
    ) -> Self:
        names = sorted(set(conditions))
        condition = _numbered([*names, *conditions])[len(names) :]
        client = _numbered(["", *(name or "" for name in clients)])[1:]
        return cls(_numbered(raters), _numbered(sessions), condition, client, names)

    def take(self, rows: Indices) -> Self:
        used, conditions = np.unique(self.conditions[rows], return_inverse=True)
        names = [self.names[number] for number in used]
        return type(self)(
            self.raters[rows], self.sessions[rows], conditions, self.clients[rows], names
        )

    def with_values(self, values: ArrayLike) -> Ratings:
        session, rater = _crossed(self.conditions, self.sessions), _renumbered(self.raters)
        client = _renumbered(np.where(self.clients, self.clients, -1 - session))
        cell = _crossed(session, rater)
        _, first, counts = np.unique(cell, return_index=True, return_counts=True)
        means = np.bincount(cell, np.asarray(values, dtype=float)) / counts
        codes = session[first], rater[first], self.conditions[first], client[first]
        return Ratings(means, counts, *codes, self.names)


class Spread(NamedTuple):
    """The covariance of some estimates, and its degrees of freedom."""

    covariance: Floats
    df: float


class MixedModel:
    """Fits on creation. Raises UndefinedError for what the design cannot answer."""

    def __init__(self, ratings: Ratings) -> None:
        self.ratings = ratings
        self._sessions, self._factors = _random_factors(ratings)
        self._sums = _CrossProducts(ratings, self._sessions, self._factors)
        self._least_noise = _least_noise(ratings.values)
        self._working = np.full(2 + len(self._factors), ratings.values.var() + self._least_noise)
        self._step = self._sums.step(self._working)
        self._knowable = _inverse(self._step.information) @ self._step.information
        self._iterate()

    def _iterate(self) -> None:
        """Fisher scoring. A balanced design needs one step, and gives the ANOVA's estimates."""
        for _ in range(_MAX_STEPS):
            self._estimates, self._free, self._deficits = _solve(self._step, self._least_noise)
            working = np.maximum(self._estimates, 0)
            working[NOISE] = max(working[NOISE], self._least_noise)
            if np.abs(working - self._working).max() < _TOLERANCE * working[NOISE]:
                break
            self._working, self._step = working, self._sums.step(working)

    @property
    def condition_means(self) -> Floats:
        """Each condition's mean by generalised least squares, which allows for who rated what."""
        return self._step.means + float(self.ratings.values.mean())

    def spread_of_contrasts(self, contrasts: Floats) -> Spread:
        """The spread of `contrasts @ condition_means`."""
        return self._spread(contrasts @ self._parts_of_condition_means @ contrasts.T)

    def spread_of_mean(self) -> Spread:
        """The spread of the plain mean. Few raters or clients are taken as given."""
        weights = self.ratings.counts / self.ratings.counts.sum()
        sums = [weights, np.bincount(self._sessions, weights)]
        sums += [np.bincount(f, weights) * (_levels(f) >= ENOUGH_RATERS) for f in self._factors]
        return self._spread(np.array([[[each @ each]] for each in sums]))

    @cached_property
    def _parts_of_condition_means(self) -> Floats:
        return self._sums.parts_of_means(self._step)

    def _spread(self, parts: Floats) -> Spread:
        """Sums the covariance. `parts` holds what one unit of each variance component adds."""
        covariance = np.tensordot(self._working, parts, 1)
        shares = np.trace(np.linalg.solve(covariance, parts), axis1=1, axis2=2) / len(covariance)
        if np.abs(shares @ self._knowable - shares).max() > 1e-6 * shares.max():
            raise UndefinedError("the design cannot tell this from chance")
        scale = max(shares @ self._estimates, 1 / 4)
        # Raising negative estimates to zero makes a test too cautious, and keeping them too bold.
        scale *= np.sqrt(scale / (scale + shares @ self._deficits))
        free = shares[self._free]
        inverse = _inverse(self._step.information[np.ix_(self._free, self._free)])
        satterthwaite = 1 / (self._working[NOISE] ** 2 * (free @ inverse @ free))
        return Spread(scale * covariance, max(float(satterthwaite), 1))


def _random_factors(ratings: Ratings) -> tuple[Indices, list[Indices]]:
    """The sessions, and the factors that cut across them or group them."""
    sessions, conditions, clients = ratings.sessions, ratings.conditions, ratings.clients
    factors = [ratings.raters]
    if _levels(conditions) > 1 and not ratings.about_these_raters:
        factors.append(_crossed(ratings.raters, conditions))
    cases = _crossed(clients, conditions)
    # Where each condition has one client, the clients are what is compared.
    if _levels(clients) < _levels(sessions) and _levels(cases) > _levels(conditions):
        if _levels(clients) > MAX_CLIENTS:
            return cases, factors
        factors.append(clients)
    return sessions, factors


def _least_noise(values: Floats) -> float:
    """Ratings that all agree are treated as if one of them had been one step off."""
    steps = np.diff(np.unique(values.round(9)))
    return float(max(steps.min() ** 2 / len(values), values.var() / 1e4)) if len(steps) else 1e-18


class _Step(NamedTuple):
    """REML's equations, `information @ components = squares`, at some working variances."""

    information: Floats
    squares: Floats
    means: Floats
    ratios: Floats  # each component over the noise
    gram: Floats
    by_session: Floats
    inverse: Floats


class _CrossProducts:
    """All that REML needs of the data. Sessions are absorbed, so their number costs little.

    The columns are an indicator for each condition and each level of `factors`, then the values.
    """

    def __init__(self, ratings: Ratings, sessions: Indices, factors: list[Indices]) -> None:
        blocks = [ratings.conditions, *factors, np.zeros_like(sessions)]
        widths = list(map(_levels, blocks))
        if (width := sum(widths)) > MAX_COLUMNS:
            raise UndefinedError("there are too many raters")
        columns = np.column_stack(blocks) + np.cumsum([0, *widths[:-1]])
        entries = np.ones(columns.shape)
        entries[:, -1] = ratings.values - ratings.values.mean()

        def total(rows: Indices, places: Indices, weights: Floats, height: int) -> Floats:
            sums = np.bincount((rows * width + places).ravel(), weights.ravel(), height * width)
            return np.asarray(sums, dtype=float).reshape(height, width)

        self.sizes = np.bincount(sessions)
        self.by_session = total(sessions[:, None], columns, entries, len(self.sizes))
        products = entries[:, :, None] * entries[:, None]
        self.gram = total(columns[:, :, None], columns[:, None], products, width)
        # Which columns belong to which of `factors`.
        self.member = np.repeat(np.eye(len(blocks)), widths, axis=1)[1:-1]
        self.fixed = np.arange(width) < widths[0]
        self.residual_df = len(sessions) - widths[0]

    def step(self, variances: Floats) -> _Step:
        """With P the REML projection and Z each factor's indicators, the information of two
        components is the sum of squares of Z'PZ, and a component's square is that of Z'Py."""
        ratios = variances[SESSION:] / variances[NOISE]
        shrunk = 1 / (1 + ratios[0] * self.sizes)
        by_session, own = self.by_session * shrunk[:, None], self.sizes * shrunk
        gram = self.gram - ratios[0] * self.by_session.T @ by_session
        roots = np.sqrt(ratios[1:]) @ self.member + self.fixed
        scaling = np.outer(roots, roots)
        inverse = scaling * np.linalg.inv(scaling * gram + np.diag(~self.fixed))
        fitted = inverse @ gram
        columns, sessions = gram - gram @ fitted, by_session - by_session @ fitted
        leverages = np.einsum("ij,ij->i", by_session @ inverse, by_session)
        shared = inverse @ (by_session.T @ by_session)
        session_squares = np.einsum("ij,ij->j", sessions, sessions)

        information = np.empty((len(variances), len(variances)))
        information[1, 1] = own @ (own - 2 * leverages) + np.sum(shared * shared.T)
        information[1, 2:] = information[2:, 1] = self.member @ session_squares
        information[2:, 2:] = self.member @ columns**2 @ self.member.T
        traces = np.append(own.sum() - leverages.sum(), self.member @ columns.diagonal())
        squares = np.append(session_squares[-1], self.member @ columns[-1] ** 2)
        # PVP = P, so the noise's entries are what the other components leave.
        information[0, 1:] = information[1:, 0] = traces - information[1:, 1:] @ ratios
        information[0, 0] = self.residual_df - (traces + information[0, 1:]) @ ratios
        squares = np.append(columns[-1, -1] - squares @ ratios, squares)
        # A factor that the conditions explain whole, such as a lone rater, leaves only rounding.
        seen = information.diagonal() * np.append(1, ratios + 1) ** 2 > 1e-9
        information *= np.outer(seen, seen)
        return _Step(
            information, squares, fitted[self.fixed, -1], ratios, gram, by_session, inverse
        )

    def parts_of_means(self, step: _Step) -> Floats:
        """For each component, the covariance that one unit of it gives the conditions' means."""
        weights = step.inverse[self.fixed]
        columns = weights @ step.gram
        loadings = [weights @ step.by_session.T, *(columns * member for member in self.member)]
        parts = np.array([loading @ loading.T for loading in loadings])
        return np.array([weights[:, self.fixed] - np.tensordot(step.ratios, parts, 1), *parts])


def _solve(step: _Step, least_noise: float) -> tuple[Floats, NDArray[np.bool_], Floats]:
    """The components, which of them are not held at zero, and how far below it the others fell.

    The sessions' may be negative, as in an ANOVA, so that sessions never drop out of a test.
    """
    free, deficits = np.ones(len(step.squares), dtype=bool), np.zeros(len(step.squares))
    while True:
        estimates = _inverse(step.information * np.outer(free, free)) @ step.squares
        # Whole-number ratings often give exactly zero, which rounding must not tip either way.
        rounded = np.where(free, estimates / least_noise, np.inf).round(6)[2:]
        if rounded.min() > 0:
            return estimates * free, free, deficits
        lowest = 2 + int(rounded.argmin())
        free[lowest], deficits[lowest] = False, max(-estimates[lowest], 0)


def _inverse(information: Floats) -> Floats:
    """Components that the design cannot tell apart, such as session and noise where each session
    is rated once, share their sum."""
    roots = np.sqrt(np.where(information.diagonal() > 0, information.diagonal(), np.inf))
    scaling = 1 / np.outer(roots, roots)
    values, vectors = np.linalg.eigh(information * scaling)
    return np.asarray(scaling * ((vectors / np.where(values > 1e-7, values, np.inf)) @ vectors.T))


def _numbered(names: Iterable[Hashable]) -> Indices:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], dtype=np.intp)


def _renumbered(codes: Indices) -> Indices:
    return np.unique(codes, return_inverse=True)[1]


def _crossed(first: Indices, second: Indices) -> Indices:
    return _renumbered(first * _levels(second) + second)


def _levels(codes: Indices) -> int:
    return int(codes.max()) + 1
