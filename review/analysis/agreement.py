"""Every agreement coefficient that applies to a set of ratings, with its interval."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from review.analysis import coefficients as formulas
from review.analysis.coefficients import NO_VARIATION, Indices, Level, Table, UndefinedError
from review.analysis.resampling import Formula, Resampler

__all__ = ["Agreement", "Coefficient", "Judgment", "Level", "measure_agreement"]

Value = str | float

# Past this many distinct values, the ratings are measurements, and kappa and AC do not apply.
MAX_CATEGORIES = 200


class Judgment(NamedTuple):
    """One rater's value for one item. None is missing data, never a category.

    Items of one `session` are alike, which widens the intervals.
    """

    item: Hashable
    rater: Hashable
    value: Value | None
    session: Hashable = None


@dataclass(frozen=True)
class Coefficient:
    """A value with its 95% interval, or no value and a `note` that says why."""

    key: str
    name: str
    value: float | None = None
    interval: tuple[float, float] | None = None
    note: str = ""


@dataclass(frozen=True)
class Agreement:
    level: Level
    items: int
    shared_items: int
    raters: int
    ratings: int
    missing: int
    coefficients: tuple[Coefficient, ...]

    @property
    def alpha(self) -> Coefficient:
        return self.coefficients[0]

    def by_key(self) -> dict[str, Coefficient]:
        return {coefficient.key: coefficient for coefficient in self.coefficients}


def measure_agreement(
    judgments: Iterable[tuple[Hashable, Hashable, Value | None, Hashable]],
    level: Level,
    scale: Sequence[Value] = (),
) -> Agreement:
    """Measures the agreement of `Judgment`s, by each coefficient that suits them.

    `scale` lists every value that a rater could choose, in order. Without it the scale is the
    values that occur, which changes only Gwet's AC. Words on an ordered scale need it.
    """
    judgments = list(judgments)
    given = [judgment for judgment in judgments if judgment[2] is not None]
    items, raters, values, sessions = ([judgment[at] for judgment in given] for at in range(4))
    table = _tabulate(_number(items), _number(raters), values, level, scale)
    if len(np.unique(table.items * len(given) + table.raters)) < len(given):
        raise ValueError("A rater has two values for one item.")
    within = _number([i if s is None else s for i, s in zip(items, sessions, strict=True)])
    resampler = Resampler(table, within, ordered=level is not Level.NOMINAL)
    found = [_estimate(*applies, resampler) for applies in _chance_corrected(table, level)]
    if level is not Level.NOMINAL:
        found.extend(_correlations(resampler))
    return Agreement(
        level=level,
        items=len(table.sizes),
        shared_items=int((table.sizes > 1).sum()),
        raters=len(np.unique(table.raters)),
        ratings=len(given),
        missing=len(judgments) - len(given),
        coefficients=tuple(found),
    )


def _tabulate(
    items: Indices, raters: Indices, values: list[Any], level: Level, scale: Sequence[Value]
) -> Table:
    words = any(isinstance(value, str) for value in scale or values)
    if words and not scale and level is not Level.NOMINAL:
        raise ValueError(f"At the {level} level, words need a scale that puts them in order.")
    if not words:
        scale = sorted(scale or set(values))
    scale = scale or sorted(set(values), key=str)
    points = {value: point for point, value in enumerate(scale)}
    if len(points) < len(scale):
        raise ValueError("The scale lists a value twice.")
    if unknown := set(values) - points.keys():
        raise ValueError(f"{unknown.pop()!r} is not on the scale.")
    return Table(
        items=items,
        raters=raters,
        points=np.array([points[value] for value in values], dtype=np.intp),
        scale=np.array(range(1, len(scale) + 1) if words else scale, dtype=float),
        samples=np.ones((1, items.max(initial=-1) + 1)),
    )


def _number(names: list[Hashable]) -> Indices:
    """Numbers the names in sorted order, so that the order of the rows changes no figure."""
    numbers = {name: number for number, name in enumerate(sorted(dict.fromkeys(names), key=str))}
    return np.array([numbers[name] for name in names], dtype=np.intp)


def _chance_corrected(table: Table, level: Level) -> Iterator[tuple[str, str, Formula]]:
    alpha = Formula(partial(formulas.krippendorff_alpha, level=level))
    yield "alpha", "Krippendorff's alpha", alpha
    if len(table.scale) > MAX_CATEGORIES:
        return
    yield "exact_agreement", "Exact agreement", Formula(formulas.observed_agreement, floor=0)
    two_raters = len(np.unique(table.raters[table.sizes[table.items] > 1])) == 2
    if level is Level.NOMINAL:
        if two_raters:
            yield "cohen_kappa", "Cohen's kappa", Formula(formulas.cohen_kappa)
        if len(set(table.sizes) - {1}) <= 1:
            yield "fleiss_kappa", "Fleiss' kappa", Formula(formulas.fleiss_kappa)
        yield "ac1", "Gwet's AC1", Formula(formulas.gwet_ac, floor=-1)
        return
    for power, weights in enumerate(("linear", "quadratic"), start=1):
        if two_raters:
            kappa = Formula(partial(formulas.cohen_kappa, power=power))
            yield f"cohen_kappa_{weights}", f"Cohen's kappa, {weights} weights", kappa
        ac2 = Formula(partial(formulas.gwet_ac, power=power), floor=-1)
        yield f"ac2_{weights}", f"Gwet's AC2, {weights} weights", ac2


def _estimate(key: str, name: str, formula: Formula, resampler: Resampler) -> Coefficient:
    try:
        value = float(formula.compute(resampler.table)[0])
    except UndefinedError as reason:
        return Coefficient(key, name, note=str(reason))
    if np.isnan(value):
        return Coefficient(key, name, note=NO_VARIATION)
    return Coefficient(key, name, value, resampler.interval(formula, value))


def _correlations(resampler: Resampler) -> Iterator[Coefficient]:
    table = resampler.table
    forms = {
        1: Formula(formulas.icc_one_way),
        2: Formula(partial(formulas.icc_two_way, absolute=True)),
        3: Formula(partial(formulas.icc_two_way, absolute=False)),
    }
    for form, formula in forms.items():
        single, raters = _estimate(f"icc_{form}_1", f"ICC({form},1)", formula, resampler), 0.0
        if single.value is not None and form == 1:
            raters = float(formulas.ratings_per_item(table)[0])
        elif single.value is not None:
            items, raters = table.crossed[0].shape
            if items < len(table.shared.sizes):
                single = replace(single, note=f"on the {items} items that every rater rated")
        yield single
        yield replace(_of_means(single, raters), key=f"icc_{form}_k", name=f"ICC({form},k)")


def _of_means(single: Coefficient, raters: float) -> Coefficient:
    """The reliability of the raters' mean, by the Spearman-Brown formula."""

    def stepped_up(r: float) -> float:
        return raters * r / max(1 + (raters - 1) * r, 1e-9)

    if single.value is None:
        return single
    if 1 + (raters - 1) * single.value < 1e-9:
        return replace(single, value=None, interval=None, note=NO_VARIATION)
    value = stepped_up(single.value)
    if not single.interval:
        return replace(single, value=value)
    low, high = map(stepped_up, single.interval)
    return replace(single, value=value, interval=(max(low, min(value, -1)), high))
