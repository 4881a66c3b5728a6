"""What a part of a study found, in sentences that a reader could quote."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from django.utils.text import get_text_list

from review.analysis.comparison import (
    ONE_CONDITION,
    SIGNIFICANCE,
    Comparison,
    Difference,
    Preference,
)
from review.analysis.mixed import ENOUGH_RATERS
from review.studies.figures import (
    number,
    number_range,
    p_value,
    percent_range,
    points,
    points_range,
)
from review.studies.results import Finding, PartResults


@dataclass(frozen=True)
class Conclusion:
    headline: str
    differences: list[tuple[Finding, str]]
    caveats: list[str]


def conclude(results: PartResults) -> Conclusion | None:
    findings = [f for f in results.findings if f.agreement and f.overall.valid]
    if not findings:
        return None
    tested = [finding for finding in findings if finding.p is not None]
    clear = [finding for finding in tested if is_clear(finding.p)]
    return Conclusion(
        _headline(tested, clear) if tested else _without_a_test(findings),
        [(finding, " ".join(_sentences(finding))) for finding in clear],
        list(_caveats(findings, tested, clear)),
    )


def is_clear(p: float | None) -> bool:
    return p is not None and p < SIGNIFICANCE


def _listed(names: Iterable[str]) -> str:
    return str(get_text_list(list(names), "and"))


def _headline(tested: list[Finding], clear: list[Finding]) -> str:
    pairs = [each for finding in tested for each in pairs_in(finding)]
    names = sorted({name for pair in pairs for name in (pair.first, pair.second)})
    conditions = _listed(names) if len(names) <= 4 else f"the {len(names)} conditions"
    totals = any(finding.variable.kind == "total" for finding in tested)
    asked = f"the {len(tested)} questions{' and totals' * totals}"
    if not clear:
        where = f"any of {asked}" if tested[1:] else tested[0].variable.key
        return f"The ratings show no clear difference between {conditions} on {where}."
    where = f"{len(clear)} of {asked}" if tested[1:] else clear[0].variable.key
    # Only scales and preferences have a direction.
    leads = {ahead(each) for f in clear for each in pairs_in(f) if is_clear(each.p)}
    directed = all(f.is_preference or f.variable.kind != "choice" for f in clear)
    if len(names) == 2 and len(leads) == 1 and directed:
        [(higher, lower)] = leads
        return f"Raters put {higher} above {lower} on {where}."
    return f"The ratings differ between {conditions} on {where}."


def pairs_in(finding: Finding) -> list[Difference | Preference]:
    differences = [each for test in finding.comparisons.values() for each in test.differences]
    return [*differences, *finding.preferences]


def ahead(pair: Difference | Preference) -> tuple[str, str]:
    """The two conditions, the one that leads first."""
    lead = pair.value if isinstance(pair, Difference) else pair.share.value - 0.5
    return (pair.first, pair.second) if lead > 0 else (pair.second, pair.first)


def _without_a_test(findings: list[Finding]) -> str:
    why = f"Nothing is compared, since {findings[0].why_no_test or ONE_CONDITION}."
    shares = [(f.overall.shares[0], f.variable) for f in findings if f.variable.kind == "likert"]
    shares.sort(key=lambda each: each[0].estimate.value)
    said = [
        f"{variable.key}, where {share.estimate.value:.0%} of answers were “{share.label}”"
        for share, variable in shares
    ]
    if len(said) > 1:
        return f"The highest share was on {said[-1]}; the lowest was on {said[0]}. {why}"
    return f"Raters answered {said[0]}. {why}" if said else why


def _sentences(finding: Finding) -> Iterator[str]:
    for preference in finding.preferences:
        if is_clear(preference.p):
            yield _preferred(preference)
    for option, comparison in finding.comparisons.items():
        if is_clear(comparison.p):
            yield from _differences(comparison, option)


def _preferred(preference: Preference) -> str:
    (winner, loser), share = ahead(preference), preference.share
    value, bounds = share.value, share.interval
    if winner != preference.first:
        value, bounds = 1 - value, bounds and (1 - bounds[1], 1 - bounds[0])
    return (
        f"{winner} was preferred to {loser} {value:.0%} of the time, counting “Neither” as half "
        f"{_evidence(percent_range(bounds), preference.p or 0)}."
    )


def _differences(comparison: Comparison, option: str) -> Iterator[str]:
    clear = [each for each in comparison.differences if is_clear(each.p)]
    if not clear:
        about = f" in “{option}”" if option else ""
        yield f"The conditions differ{about} ({p_value(comparison.p)}), but no two stand apart."
    for each in clear:
        (higher, lower), size, bounds = ahead(each), abs(each.value), each.interval
        if each.value < 0 and bounds:
            bounds = -bounds[1], -bounds[0]
        if option:
            claim = f"{higher} got “{option}” {points(size)} percentage points more often"
        else:
            claim = f"{higher} was rated {number(size)} points higher"
        interval = points_range(bounds) if option else number_range(bounds)
        yield f"{claim} than {lower} {_evidence(interval, each.p)}."


def _evidence(interval: str, p: float) -> str:
    return f"(95% interval {interval}; {p_value(p)})" if interval else f"({p_value(p)})"


def _caveats(findings: list[Finding], tested: list[Finding], clear: list[Finding]) -> Iterator[str]:
    unclear = [finding.variable.key for finding in tested if not is_clear(finding.p)]
    if clear and unclear:
        yield f"There is no clear difference on {_listed(unclear)}."
    if unclear:
        yield "That does not show that there is none: the intervals say how large one could be."
    for finding in findings:
        if tested and finding.why_no_test:
            yield f"{finding.variable.key} is not tested, since {finding.why_no_test}."
    if clear and tested[1:]:
        yield "Each question is tested alone, and chance makes about 1 in 20 look different."
    few = [finding for finding in findings if finding.about_these_raters]
    general = f"It takes {ENOUGH_RATERS} to speak of raters in general."
    if len(few) == len(findings):
        raters = max(finding.raters for finding in few)
        whom = f"these {raters} raters" if raters > 1 else "this one rater"
        yield f"The finding is about {whom}. {general}"
    elif few:
        keys = _listed(finding.variable.key for finding in few)
        yield f"On {keys}, the finding is about the few raters who answered. {general}"
    else:
        yield "The finding allows for chance in the choice of both sessions and raters."
