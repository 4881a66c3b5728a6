"""The formulas of inter-rater reliability. `agreement` decides which of them apply.

Each gives one value for every sample of a table's items, and NaN where nothing varies in it.
"""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Indices = NDArray[np.intp]
Floats = NDArray[np.float64]

NOT_ENOUGH_OVERLAP = "not enough overlap"
NO_VARIATION = "no variation"


class Level(StrEnum):
    """The level of measurement, which says how far apart two values are."""

    NOMINAL = "nominal"
    ORDINAL = "ordinal"
    INTERVAL = "interval"
    RATIO = "ratio"


class UndefinedError(ValueError):
    """These ratings give the coefficient no value; the message says why."""


@dataclass(frozen=True)
class Table:
    """Ratings in long form: `raters[i]` gave `items[i]` the value `scale[points[i]]`.

    `samples` has a row for each sample of the items to measure: how often each item counts in it.
    """

    items: Indices
    raters: Indices
    points: Indices
    scale: Floats
    samples: Floats

    @property
    def values(self) -> Floats:
        return self.scale[self.points]

    @cached_property
    def sizes(self) -> Indices:
        """How many ratings each item has."""
        return np.bincount(self.items)

    @cached_property
    def shared(self) -> "Table":
        """The items with at least two ratings."""
        return self._rated_by(2)

    @cached_property
    def crossed(self) -> tuple[Indices, Floats]:
        """The scale points, items by raters, of the items that every rater rated; their samples."""
        complete = self.shared._rated_by(int(self.shared.raters.max()) + 1)
        grid = np.empty((len(complete.sizes), complete.sizes[0]), dtype=np.intp)
        grid[complete.items, complete.raters] = complete.points
        return grid, complete.samples

    @cached_property
    def counts(self) -> sparse.csr_array:
        """How many raters chose each scale point, items by points."""
        ones = np.ones(len(self.items))
        shape = len(self.sizes), len(self.scale)
        return sparse.csr_array((ones, (self.items, self.points)), shape=shape)

    def _rated_by(self, raters: int) -> "Table":
        """The items with at least this many ratings. One item alone says nothing of chance."""
        enough = self.sizes >= raters
        if enough.sum() < 2:
            raise UndefinedError(NOT_ENOUGH_OVERLAP)
        if enough.all():
            return self
        keep = enough[self.items]
        items, by = (np.unique(c[keep], return_inverse=True)[1] for c in (self.items, self.raters))
        return Table(items, by, self.points[keep], self.scale, self.samples[:, enough])


def krippendorff_alpha(table: Table, level: Level) -> Floats:
    table = table.shared
    totals = table.samples @ table.counts
    # The ordinal distance between two points is the interval distance between their mid-ranks.
    ranks = totals.cumsum(axis=1) - totals / 2
    scales = ranks.T if level is Level.ORDINAL else table.scale[:, None]
    within = _pair_distances(table.counts, scales, level) / (table.sizes[:, None] - 1)
    overall = np.broadcast_to(_pair_distances(totals, scales, level), (len(totals),) * 2).diagonal()
    varies = np.count_nonzero(totals, axis=1) > 1
    observed = np.sum(table.samples * within.T, axis=1) * (totals.sum(axis=1) - 1)
    return 1 - _ratio(observed, overall * varies)


def _pair_distances(counts: sparse.csr_array | Floats, scales: Floats, level: Level) -> Floats:
    """The squared distances of all ordered pairs of ratings, summed: rows of counts by scales."""
    sizes = counts.sum(axis=1)[:, None]
    if level is Level.NOMINAL:
        return np.asarray(sizes**2 - (counts * counts).sum(axis=1)[:, None])
    if level is Level.RATIO:
        sums = scales + scales.T
        distances = ((scales - scales.T) / np.where(sums, sums, 1)) ** 2
        return np.asarray((counts * (counts @ distances)).sum(axis=1)[:, None])
    centred = scales - scales.mean(axis=0)
    return np.asarray(2 * (sizes * (counts @ centred**2) - (counts @ centred) ** 2))


def observed_agreement(table: Table, power: int = 0) -> Floats:
    """The share of agreeing pairs of raters, averaged over items; `power` as in `_weights`."""
    table = table.shared
    counts, sizes = table.counts, table.sizes
    credited = counts @ _weights(table.scale, power) if power else counts
    return _means(table.samples, ((counts * credited).sum(axis=1) - sizes) / (sizes * (sizes - 1)))


def cohen_kappa(table: Table, power: int = 0) -> Floats:
    """Cohen's kappa for exactly two raters, on the items that both rated."""
    grid, samples = table.crossed
    weights = _weights(table.scale, power)
    choices = sparse.eye_array(len(weights), format="csr")
    first, second = (_means(samples, choices[rater]) for rater in grid.T)
    chance = np.sum(first @ weights * second, axis=1)
    return _beyond_chance(_means(samples, weights[tuple(grid.T)]), chance)


def fleiss_kappa(table: Table) -> Floats:
    """Fleiss' kappa, for items with equally many ratings, whoever gave them."""
    return _beyond_chance(observed_agreement(table), np.sum(_shares(table.shared) ** 2, axis=1))


def gwet_ac(table: Table, power: int = 0) -> Floats:
    """AC1, or AC2 when weighted. Items rated once count towards chance, as Gwet has it."""
    observed = observed_agreement(table, power)
    points = len(table.scale)
    if points < 2:
        raise UndefinedError(NO_VARIATION)
    shares = _shares(table)
    credit = _weights(table.scale, power).sum() / (points * (points - 1))
    return _beyond_chance(observed, credit * np.sum(shares * (1 - shares), axis=1))


def icc_one_way(table: Table) -> Floats:
    """ICC(1,1): each item may have its own raters, and its own number of them."""
    table = table.shared
    samples, sizes, values = table.samples, table.sizes, _standardized(table.values)
    sums, squares = np.bincount(table.items, values), np.bincount(table.items, values**2)
    n, total, explained = samples.sum(axis=1), samples @ sizes, samples @ (sums**2 / sizes)
    between = _ratio(explained - (samples @ sums) ** 2 / total, n - 1)
    within = (samples @ squares - explained) / (total - n)
    return _ratio(between - within, between + (ratings_per_item(table) - 1) * within)


def ratings_per_item(table: Table) -> Floats:
    """The k of ICC(1,k): where items differ in it, a little under their mean."""
    samples, sizes = table.shared.samples, table.shared.sizes
    return _ratio(samples @ sizes - samples @ sizes**2 / (samples @ sizes), samples.sum(axis=1) - 1)


def icc_two_way(table: Table, *, absolute: bool) -> Floats:
    """ICC(2,1) for absolute agreement or ICC(3,1) for consistency, on fully crossed items."""
    points, samples = table.crossed
    grid = _standardized(table.scale[points])
    n, k = samples.sum(axis=1), grid.shape[1]
    by_rater, by_item = _means(samples, grid), grid.mean(axis=1)
    items = _ratio(k * (samples @ by_item**2 - n * by_rater.mean(axis=1) ** 2), n - 1)
    raters = n * by_rater.var(axis=1, ddof=1)
    error = _ratio(samples @ grid.var(axis=1, ddof=1) - raters, n - 1)
    bias = _ratio(raters - error, n) if absolute else 0
    total = items + (k - 1) * error + k * bias
    return _ratio(items - error, total * (items + error > 1e-9 * raters))


def _weights(scale: Floats, power: int) -> Floats:
    """Credit for a near miss: none (power 0), linear (1) or quadratic (2)."""
    if power == 0 or len(scale) == 1:
        return np.eye(len(scale))
    return np.asarray(1 - (np.abs(np.subtract.outer(scale, scale)) / np.ptp(scale)) ** power)


def _standardized(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / (np.ptp(values) or 1))


def _shares(table: Table) -> Floats:
    """Each scale point's share, averaged over items."""
    return _means(table.samples, table.counts / table.sizes[:, None])


def _means(samples: Floats, by_item: Floats | sparse.csr_array) -> Floats:
    return np.asarray(_ratio(samples, samples.sum(axis=1, keepdims=True)) @ by_item)


def _beyond_chance(observed: Floats, chance: Floats) -> Floats:
    return _ratio(observed - chance, 1 - chance)


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return top / np.where(bottom > 1e-12, bottom, np.nan)
