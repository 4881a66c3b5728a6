"""95% intervals of agreement coefficients: what these raters would reach on other sessions."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from review.analysis.coefficients import Floats, Indices, Table
from review.analysis.intervals import effective_size, wilson

JACKKNIFE_GROUPS = 30
MIN_SESSIONS = 3


class Formula(NamedTuple):
    """A coefficient, with the lowest value (`floor`) of one that averages over items.

    The others are correlations, whose lowest value depends on the number of raters.
    """

    compute: Callable[[Table], Floats]
    floor: float | None = None


class Resampler:
    """Measures a table again without each session, and with an item that it may have missed."""

    def __init__(self, table: Table, sessions: Indices, *, ordered: bool) -> None:
        """`sessions` has an entry for each rating."""
        self.table, self._ordered = table, ordered
        by_item = np.zeros(len(table.sizes), dtype=np.intp)
        by_item[table.items] = sessions
        # A session goes by its first item, so that its id has no say in which group it joins.
        _, first_items, places = np.unique(by_item, return_index=True, return_inverse=True)
        self._session_of = first_items[places]
        self._shared = np.bincount(self._session_of, table.sizes > 1) > 0
        self._groups = min(int(self._shared.sum()), JACKKNIFE_GROUPS)

    def interval(self, formula: Formula, value: float) -> tuple[float, float] | None:
        """Wilson's interval at the jackknife's variance, stretched to hold the imagined items."""
        if self._groups < MIN_SESSIONS:
            return None
        without, imagined = np.split(formula.compute(self._samples), [self._groups])
        if np.isnan(without).any():  # it rests on one session
            return None
        sessions, df = int(self._shared.sum()), self._groups - 1
        floor = -1 / (self.table.shared.sizes.min() - 1) if formula.floor is None else formula.floor
        floor = min(floor, value)
        share, variance = (value - floor) / (1 - floor), df * without.var() / (1 - floor) ** 2
        size = effective_size(share, variance, df) or sessions
        if formula.floor is not None:
            size = max(size, sessions)
        low, high = (floor + bound * (1 - floor) for bound in wilson(share, size))
        return float(np.nanmin([low, *imagined])), float(min(np.nanmax([high, *imagined]), 1))

    @cached_property
    def _samples(self) -> Table:
        table, shared, imagined = self.table, self._shared, self._imagined_items()
        # Sessions with shared items are dealt out in turn, so that every group holds some.
        group = np.where(shared, shared.cumsum(), (~shared).cumsum()) % self._groups
        kept = group[self._session_of] != np.arange(self._groups)[:, None]
        extra, items = len(imagined), len(table.sizes)
        # An ordered scale has extremes to miss at both ends, so each counts half as much.
        added = np.eye(extra) * (1 if self._ordered else 2)
        samples = np.block([[kept, np.zeros((len(kept), extra))], [np.ones((extra, items)), added]])
        raters = table.raters[table.items == table.sizes.argmax()]
        return Table(
            items=np.append(table.items, items + np.arange(extra).repeat(len(raters))),
            raters=np.append(table.raters, np.tile(np.sort(raters), extra)),
            points=np.append(table.points, [np.resize(points, len(raters)) for points in imagined]),
            scale=table.scale,
            samples=samples,
        )

    def _imagined_items(self) -> list[list[int]]:
        """The items that would move a coefficient most: all raters at an extreme, or split.

        A small sample of skewed ratings often lacks them, and no jackknife can then show it.
        """
        counts = np.bincount(self.table.points, minlength=len(self.table.scale))
        order = np.arange(len(counts)) if self._ordered else counts.argsort(kind="stable")
        first, last = int(order[0]), int(order[-1])
        return [[first], [last], [first, last]]
