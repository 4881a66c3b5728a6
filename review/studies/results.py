"""The statistics of a study, part by part and question by question."""

from collections import Counter, defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from operator import eq

from review.analysis.agreement import Agreement, Level, measure_agreement
from review.analysis.anova import Anova, Measure, repeated_measures
from review.analysis.coefficients import UndefinedError
from review.analysis.comparison import (
    ONE_CONDITION,
    Comparison,
    Preference,
    compare_conditions,
    compare_options,
    compare_preferences,
)
from review.analysis.intervals import Bounds, Estimate, estimate_mean, estimate_share
from review.analysis.mixed import ENOUGH_RATERS, Observation, Ratings
from review.analysis.ranking import Strength, bradley_terry
from review.instruments.schema import Text
from review.models.studies import Part, Study
from review.studies.columns import AnswerColumn
from review.studies.design import client_of
from review.studies.presets import PRESETS
from review.studies.questions import PREFERENCE
from review.studies.responses import Answer, Response, Variable, responses, variables

LEVELS = {"likert": Level.ORDINAL, "choice": Level.NOMINAL, "total": Level.INTERVAL}
# DeepSAGE reports "Agree" or higher on five points, but "Moderate" or higher on seven.
_INTENSITY = "deepsage-intensity"
_VOTES: dict[Answer, float] = dict(zip(PREFERENCE.options, (1, 0, 0.5), strict=True))


@dataclass(frozen=True)
class Share:
    label: str
    count: int
    estimate: Estimate


@dataclass(frozen=True)
class Summary:
    """One question in one condition. `unable` is counted apart, in no denominator."""

    condition: str
    values: list[float]
    counts: list[int]  # for each of the variable's labels
    valid: int
    unable: int
    mean: Estimate | None
    shares: list[Share]


@dataclass(frozen=True)
class PapersAnova:
    paper: str
    anova: Anova


@dataclass(frozen=True)
class Finding:
    """One question. `comparisons` are by the option whose share they test, or "" for a mean."""

    variable: Variable
    overall: Summary
    conditions: list[Summary] = field(default_factory=list)
    agreement: Agreement | None = None
    is_preference: bool = False
    comparisons: dict[str, Comparison] = field(default_factory=dict)
    preferences: list[Preference] = field(default_factory=list)
    strengths: list[Strength] = field(default_factory=list)
    win_rates: dict[str, Estimate] = field(default_factory=dict)  # against all other conditions
    why_no_test: str = ""
    papers: PapersAnova | None = None

    @property
    def p(self) -> float | None:
        tests: list[Comparison | Preference] = [*self.comparisons.values(), *self.preferences]
        return min((test.p for test in tests if test.p is not None), default=None)

    @property
    def raters(self) -> int:
        return self.agreement.raters if self.agreement else 0

    @property
    def about_these_raters(self) -> bool:
        return self.raters < ENOUGH_RATERS

    @property
    def tally(self) -> list[tuple[str, int]]:
        return list(zip(self.variable.labels.values(), self.overall.counts, strict=False))


@dataclass(frozen=True)
class CommentCount:
    about: str
    condition: str
    positive: int
    negative: int


@dataclass(frozen=True)
class PartResults:
    part: Part
    responses: list[Response]
    variables: list[Variable]
    findings: list[Finding]
    change: list[tuple[str, list[Share]]]  # by condition
    comment_counts: list[CommentCount]

    @property
    def has_conditions(self) -> bool:
        return any(len(finding.conditions) > 1 for finding in self.findings)

    @property
    def ratings(self) -> int:
        return sum(not response.side for response in self.responses)

    @property
    def items(self) -> int:
        return len({response.item.number for response in self.responses})

    @property
    def raters(self) -> int:
        return len({response.rater.number for response in self.responses})


def study_results(study: Study) -> list[PartResults]:
    return [_part_results(part) for part in study.parts.select_related("instrument")]


def _part_results(part: Part) -> PartResults:
    given, asked = responses(part), variables(part)
    every = AnswerColumn.of(given)
    findings = [
        _finding(part, variable, answered)
        for variable in asked
        if variable.kind != "text" and (answered := every.asking(variable))
    ]
    return PartResults(part, given, asked, findings, _change(part, every), _comments(part, every))


def _finding(part: Part, variable: Variable, given: AnswerColumn) -> Finding:
    overall = _summary(part, variable, "All", given)
    if part.unit == Part.Unit.BACKGROUND:
        return Finding(variable, overall)
    layout, groups = given.layout, list(given.by_condition())
    units = [response.unit for response in given.responses]
    judgments = zip(
        units, layout.raters.tolist(), given.answers, layout.sessions.tolist(), strict=True
    )
    finding = Finding(
        variable,
        overall,
        conditions=[
            _summary(part, variable, name, some) if groups[1:] else replace(overall, condition=name)
            for name, some in groups
        ],
        agreement=measure_agreement(judgments, LEVELS[variable.kind], list(variable.labels)),
        is_preference=part.unit == Part.Unit.COMPARISON and not variable.on_each_side,
    )
    if not (valid := given.valid()):
        return replace(finding, why_no_test="nobody could judge it")
    if finding.is_preference:
        return _with_preferences(part.study, finding, valid)
    try:
        comparisons = _compare(part, variable, valid)
    except UndefinedError as reason:
        return replace(finding, why_no_test=str(reason))
    return replace(finding, comparisons=comparisons, papers=_papers_anova(part, variable, valid))


def _compare(part: Part, variable: Variable, valid: AnswerColumn) -> dict[str, Comparison]:
    if variable.kind != "choice":
        return {"": compare_conditions(valid.ratings(), bounds_of(part, variable))}
    return compare_options(
        {label: valid.ratings(partial(eq, option)) for option, label in variable.labels.items()}
    )


def _with_preferences(study: Study, finding: Finding, valid: AnswerColumn) -> Finding:
    """Adds a side-by-side question's tests, and names the preferred condition in each share."""
    votes, summaries = {}, []
    contests: defaultdict[str, list[Observation]] = defaultdict(list)
    for (_, some), summary in zip(valid.by_condition(), finding.conditions, strict=True):
        first, second = (study.condition_of(e.session) for e in some.responses[0].item.excerpts)
        if first == second:
            first, second = "The first session", "The second session"
        else:
            votes[first, second] = some.ratings(_VOTES.__getitem__)
            for response in some.responses:
                vote = _VOTES[response.answers[PREFERENCE.key]]
                for name, won, excerpt in zip(
                    (first, second), (vote, 1 - vote), response.item.excerpts, strict=True
                ):
                    contests[name].append(
                        Observation(response.rater.number, excerpt.session.pk.int, won)
                    )
        labels = f"{first} preferred", f"{second} preferred", "Neither"
        shares = [replace(s, label=label) for s, label in zip(summary.shares, labels, strict=True)]
        summaries.append(replace(summary, shares=shares))
    found = replace(
        finding,
        conditions=summaries,
        preferences=compare_preferences(votes),
        strengths=bradley_terry(votes),
        win_rates={name: estimate_share(Ratings.of(own)) for name, own in contests.items()},
    )
    why_not = "too few pairs of sessions were rated" if votes else ONE_CONDITION
    return replace(found, why_no_test=why_not) if found.p is None else found


def _papers_anova(part: Part, variable: Variable, valid: AnswerColumn) -> PapersAnova | None:
    """The ANOVA of a preset's paper.

    A subject is a rater or, where each client appears in every condition, rater and client.
    """
    preset = PRESETS.get(part.study.preset)
    if preset and preset.anova_of and variable.kind != "choice":
        by_client = part.study.sampling == Study.Sampling.CLIENTS
        measures = (
            Measure((r.rater.number, by_client and client_of(r.session)), r.condition, float(value))
            for r, value in zip(valid.responses, valid.answers, strict=True)
        )
        with suppress(UndefinedError):
            return PapersAnova(preset.anova_of, repeated_measures(measures))
    return None


def _summary(part: Part, variable: Variable, condition: str, given: AnswerColumn) -> Summary:
    valid = given.valid()
    counts = Counter(valid.answers)
    is_numeric = bool(valid) and variable.kind != "choice"
    scale = [point for point in variable.labels if isinstance(point, int)]
    shares = []
    if valid and scale:
        high = scale[(len(scale) + (not part.instrument.slug.startswith(_INTENSITY))) // 2 :]
        label = f"{variable.label(high[0])} or higher" if high[1:] else variable.label(high[0])
        shares = [_share(label, valid, high)]
    elif valid:
        shares = [_share(label, valid, [option]) for option, label in variable.labels.items()]
    return Summary(
        condition=condition,
        values=valid.answers.astype(float).tolist() if is_numeric else [],
        counts=[counts[point] for point in variable.labels],
        valid=len(valid),
        unable=len(given) - len(valid),
        mean=estimate_mean(valid.ratings(), bounds_of(part, variable)) if is_numeric else None,
        shares=shares,
    )


def bounds_of(part: Part, variable: Variable) -> Bounds | None:
    """The lowest and the highest value that a scale or a total can have."""
    definition = part.instrument.definition
    ends = []
    for end in (min, max):
        answers = {question.key: end(question.values) for question in definition.likerts}
        totals = {total.key: total.compute(dict(answers)) for total in definition.totals}
        ends.append((answers | totals)[variable.key])
    low, high = ends
    return None if low is None or high is None else (low, high)


def _share(label: str, given: AnswerColumn, among: Collection[Answer]) -> Share:
    count = sum(map(among.__contains__, given.answers))
    return Share(label, count, estimate_share(given.ratings(among.__contains__)))


def _change(part: Part, every: AnswerColumn) -> list[tuple[str, list[Share]]]:
    """How often the answer to `later` lay below, at or above the answer to `earlier`."""

    def direction(response: Response) -> str | None:
        earlier, later = response.answers.get("earlier"), response.answers.get("later")
        if not (isinstance(earlier, int) and isinstance(later, int)):
            return None
        return "Fell" if later < earlier else "Rose" if later > earlier else "Stayed the same"

    if part.unit != Part.Unit.PAIR:
        return []
    both = every.answering(direction).valid()
    groups = list(both.by_condition())
    return [
        (name, [_share(way, some, [way]) for way in ("Fell", "Stayed the same", "Rose")])
        for name, some in groups + [("All", both)] * (len(groups) > 1)
    ]


def _comments(part: Part, every: AnswerColumn) -> list[CommentCount]:
    topics = defaultdict(list)
    for question in part.instrument.definition.questions:
        if isinstance(question, Text) and question.valence:
            topics[question.about or "overall"].append(question)
    if part.unit == Part.Unit.COMPARISON:  # the preference is about neither side
        every = every.answering(lambda response: response.side or None).valid()
    found = []
    for about, questions in topics.items():
        for condition, some in every.by_condition():
            said = Counter(
                q.valence for q in questions for r in some.responses if r.answers.get(q.key)
            )
            found.append(CommentCount(about, condition, said["positive"], said["negative"]))
    return found
