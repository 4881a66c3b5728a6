"""A part's conditions in order, with each one's figures and the differences that hold."""

from dataclasses import dataclass
from statistics import fmean

from django.utils.text import get_text_list

from review.analysis.intervals import Estimate
from review.analysis.mixed import MAX_CONDITIONS
from review.analysis.ranking import Strength
from review.studies.conclusions import ahead, is_clear, pairs_in
from review.studies.responses import Variable
from review.studies.results import Finding, PartResults


@dataclass(frozen=True)
class Place:
    condition: str
    score: Estimate | None  # the win rate, or the mean, by which it is ranked
    strength: Strength | None
    above: list[str]  # the conditions that it is clearly above
    means: list[Estimate | None]  # one for each of the ranking's `scales`


@dataclass(frozen=True)
class Ranking:
    """Conditions in order of the preference, or else of the first total or the only scale."""

    by: Finding | None
    scales: list[Variable]
    places: list[Place]

    @property
    def measure(self) -> str:
        if self.by is None or self.by.is_preference:
            return "side by side"
        variable = self.by.variable
        return f"on {variable.text if variable.kind == 'total' else variable.key}"

    @property
    def sentence(self) -> str:
        if self.by is None:
            return ""
        first, *rest = self.places
        order = ", then ".join(self._named(place) for place in self.places)
        others = [place.condition for place in rest]
        if len(first.above) == len(rest):
            verdict = f"is clearly above {get_text_list([*others], 'and')}"
        elif first.above:
            unclear = get_text_list([name for name in others if name not in first.above], "or")
            verdict = f"is clearly above {get_text_list([*first.above], 'and')}, but not {unclear}"
        else:
            return f"No condition is clearly first {self.measure}. The order is {order}."
        return f"{first.condition} ranks first {self.measure}, and {verdict}. The order is {order}."

    def _named(self, place: Place) -> str:
        if not (self.by and place.score):
            return place.condition
        figure = (
            f"wins {place.score.value:.0%}" if self.by.is_preference else f"{place.score.value:.2f}"
        )
        return f"{place.condition} ({figure})"


def rank(results: PartResults) -> Ranking | None:
    """Ranks the conditions, or gives None unless several have been rated."""
    scales = [
        f for f in results.findings if f.variable.kind in ("likert", "total") and f.conditions
    ]
    scales.sort(key=lambda finding: finding.variable.kind != "total")
    leading = [f for f in results.findings if f.strengths]
    leading += [
        f for f in scales if f.overall.valid and (f.variable.kind == "total" or len(scales) == 1)
    ]
    by = leading[0] if leading else None
    means = [{s.condition: s.mean for s in finding.conditions if s.mean} for finding in scales]
    strengths = {each.condition: each for each in by.strengths} if by else {}
    scores = {} if by is None else by.win_rates or means[scales.index(by)]
    names = list(scores or dict.fromkeys(name for found in means for name in found))
    if not 1 < len(names) <= MAX_CONDITIONS:
        return None

    def standing(name: str) -> float:
        if by:
            return strengths[name].value if strengths else scores[name].value
        return fmean(found[name].value for found in means if name in found)

    names.sort(key=standing, reverse=True)
    holds = {ahead(pair) for pair in pairs_in(by) if is_clear(pair.p)} if by else set()
    shown = [(f.variable, found) for f, found in zip(scales, means, strict=True) if f is not by]
    places = [
        Place(
            name,
            scores.get(name),
            strengths.get(name),
            [other for other in names if (name, other) in holds],
            [found.get(name) for _, found in shown],
        )
        for name in names
    ]
    return Ranking(by, [variable for variable, _ in shown], places)
