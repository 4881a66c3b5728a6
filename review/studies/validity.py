"""Sets each automatic score, and each model's ratings, beside what a study's experts said."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from statistics import fmean, multimode
from uuid import UUID

from counseling.models import Score, Session, Turn
from review.analysis.agreement import Judgment, Level, measure_agreement
from review.analysis.coefficients import UndefinedError
from review.analysis.correlation import (
    MIN_SESSIONS,
    TOO_FEW,
    Point,
    Rated,
    experts_correlation,
    rank_correlation,
)
from review.analysis.intervals import Estimate
from review.annotating.page import METRIC_NAMES
from review.models.corrections import RatedText
from review.models.judging import Judge
from review.models.studies import Part, Study
from review.studies.responses import Answer, Response, Variable, model_answers, responses, variables
from review.transcripts.fields import as_number
from review.transcripts.words import keyword

METRICS = {"ssr": Score.Kind.GOAL, "ul": None, "sdc": None, "eid": Score.Kind.DISTRESS}
INTENSITIES = ("earlier", "later")
# No instrument's key can hold a space.
CHANGE = Variable("later − earlier", "The change in intensity", "total")

_NO_SCORE = re.compile(r"\b(id|index|epoch|seed|timestamp)\b")

Answers = Mapping[str, Answer]
Fields = Mapping[str, object]


@dataclass(frozen=True)
class Column:
    """A score or a model, with its value for each unit and question."""

    name: str
    values: Mapping[str, Answers]
    is_model: bool = False
    scorers: tuple[str, ...] = ()  # the versions behind the values


@dataclass(frozen=True)
class Figure:
    """An estimate, or the reason that there is none."""

    estimate: Estimate | None
    n: int
    note: str = ""


@dataclass(frozen=True)
class Cell:
    column: Column
    figure: Figure | None  # None where the column says nothing of this question
    points: dict[str, Point]  # by unit

    @property
    def offset(self) -> float | None:
        """How far a model's answers lie above the experts', on average."""
        known = self.column.is_model and self.figure and self.figure.note != TOO_FEW
        return fmean(p.x - p.y for p in self.points.values()) if known and self.points else None


@dataclass(frozen=True)
class QuestionValidity:
    variable: Variable
    cells: list[Cell]
    ceiling: Figure

    @property
    def plotted(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.points]


@dataclass(frozen=True)
class PartValidity:
    part: Part
    columns: list[Column]
    rows: list[QuestionValidity]


def study_validity(study: Study) -> list[PartValidity]:
    parts = study.parts.exclude(unit=Part.Unit.BACKGROUND).select_related("instrument")
    judges = list(study.judges.all())
    return [part_validity(part, judges) for part in parts]


def part_validity(part: Part, judges: list[Judge]) -> PartValidity:
    given, asked = responses(part), [v for v in variables(part) if v.kind != "text"]
    scales = [variable.key for variable in asked if variable.kind != "choice"]
    models = {str(judge): model_answers(judge, part) for judge in judges}
    if part.unit == Part.Unit.PAIR and set(INTENSITIES) <= set(scales):
        asked.insert(max(i for i, v in enumerate(asked) if v.key in INTENSITIES) + 1, CHANGE)
        given = [response._replace(answers=_with_change(response.answers)) for response in given]
        models = {
            name: {unit: _with_change(answers) for unit, answers in rated.items()}
            for name, rated in models.items()
        }
        columns = [_distress(part, given)]
    else:
        columns = [_metric(key, given, scales) for key in METRICS]
    columns += _imported_scores(part, given, scales)
    columns = [column for column in columns if column.values]
    columns += [Column(name, rated, is_model=True) for name, rated in models.items()]
    rows = [_row(variable, given, columns) for variable in asked]
    return PartValidity(part, columns, [r for r in rows if any(cell.figure for cell in r.cells)])


def _with_change(answers: Answers) -> Answers:
    earlier, later = map(answers.get, INTENSITIES)
    if isinstance(earlier, int | float) and isinstance(later, int | float):
        return {**answers, CHANGE.key: later - earlier}
    return answers


def _distress(part: Part, given: list[Response]) -> Column:
    """The mean over the client turns of each excerpt that the raters read."""
    turns = Turn.objects.current().filter(session__in={r.item.session_id for r in given})
    scored = Score.objects.filter(turn__in=turns, kind=Score.Kind.DISTRESS)
    scores = {score.turn_id: score for score in scored}
    by_session = defaultdict(list)
    for session_id, turn in turns.values_list("session", "pk"):
        by_session[session_id].append(scores.get(turn))
    for session_id, kept in RatedText.objects.turns_in(part.study_id).items():
        by_session[session_id] = [
            Score(value=found["distress"], scorer=found["distress_scorer"])
            if found and found["distress"] is not None
            else None
            for found in (turn.get("screening") for turn in kept)
        ]
    values: defaultdict[str, dict[str, Answer]] = defaultdict(dict)
    scorers = set()
    for unit, item in {response.unit: response.item for response in given}.items():
        for key, (session, start, stop) in zip(INTENSITIES, item.excerpts, strict=True):
            if shown := [score for score in by_session[session.pk][start:stop] if score]:
                values[unit][key] = fmean(score.value or 0 for score in shown)
                scorers |= {score.scorer for score in shown}
    changes = {unit: _with_change(answers) for unit, answers in values.items()}
    return Column("Distress", changes, scorers=tuple(sorted(scorers)))


def _metric(key: str, given: list[Response], questions: list[str]) -> Column:
    """A whole session's metric, even where the raters read a part of it."""
    measured: dict[str, Session] = {
        r.unit: r.session for r in given if r.session and r.session.metrics.get(key) is not None
    }
    values = {unit: dict.fromkeys(questions, s.metrics[key]) for unit, s in measured.items()}
    scores = Score.objects.filter(turn__session__in=set(measured.values()), kind=METRICS[key])
    # Thresholds decide which replies end a stage, and SSR is the mean of their scores.
    versions = {
        f"{scorer} with calibration {calibration}" if calibration and key == "ssr" else scorer
        for scorer, calibration in scores.values_list(
            "scorer", "turn__session__calibration"
        ).distinct()
    }
    return Column(METRIC_NAMES[key], values, scorers=tuple(sorted(versions)))


def _imported_scores(part: Part, given: list[Response], questions: list[str]) -> list[Column]:
    """Each imported field that holds numbers. A turn's is averaged over those that were rated."""
    units = {response.unit: response for response in given if response.session}
    of_turns = _fields_of_turns(part, {response.session for response in units.values()})
    found: defaultdict[str, defaultdict[str, list[object]]] = defaultdict(lambda: defaultdict(list))
    for unit, response in units.items():
        excerpts = response.item.excerpts
        rated = excerpts if part.unit == Part.Unit.PAIR else [excerpts[max(response.side - 1, 0)]]
        for name, value in rated[0].session.fields.items():
            found[name][unit].append(value)
        for session, start, stop in rated:
            start = stop - 1 if part.unit == Part.Unit.REPLY else start
            for fields in of_turns[session.pk][start:stop]:
                for name, value in fields.items():
                    found[f"{name}, of turns"][unit].append(value)
    columns = []
    for name, by_unit in sorted(found.items()):
        numbers = {
            u: [n for n in map(as_number, own) if n is not None] for u, own in by_unit.items()
        }
        means = {unit: fmean(own) for unit, own in numbers.items() if own}
        is_a_score = 2 * len(means) > len(by_unit) and len(set(means.values())) > 1
        if is_a_score and not _NO_SCORE.search(keyword(name)):
            columns.append(Column(name, {u: dict.fromkeys(questions, m) for u, m in means.items()}))
    return columns


def _fields_of_turns(part: Part, sessions: set[Session | None]) -> Mapping[UUID, list[Fields]]:
    """By session, the turns' imported fields as they stood when the study opened."""
    turns = Turn.objects.current().filter(session__in=sessions)
    found: defaultdict[UUID, list[Fields]] = defaultdict(list)
    if turns.exclude(fields={}).exists():
        for session_id, fields in turns.values_list("session", "fields"):
            found[session_id].append(fields)
    for session_id, kept in RatedText.objects.turns_in(part.study_id).items():
        found[session_id] = [turn.get("fields", {}) for turn in kept]
    return found


def _row(variable: Variable, given: list[Response], columns: list[Column]) -> QuestionValidity:
    key = variable.key
    units = defaultdict(list)
    for response in given:
        if response.answers_to(variable) and response.answers[key] is not None:
            units[response.unit].append(response)
    compare, ceiling = (_on_choice, _alpha) if variable.kind == "choice" else (_on_scale, _ceiling)
    cells = []
    for column in columns:
        said = {
            u: value
            for u, answers in column.values.items()
            if (value := answers.get(key)) is not None
        }
        if said or column.is_model:
            cells.append(compare(column, key, {u: (said[u], units[u]) for u in units if u in said}))
        else:
            cells.append(Cell(column, None, {}))
    return QuestionValidity(variable, cells, ceiling(key, list(units.values())))


# By unit: the column's value, and the experts'.
Paired = Mapping[str, tuple[Answer, list[Response]]]


def _numbers(key: str, given: list[Response]) -> dict[Hashable, float]:
    return {r.rater.number: float(r.answers[key] or 0) for r in given}


def _on_scale(column: Column, key: str, paired: Paired) -> Cell:
    points = {
        unit: Point(given[0].session, float(value or 0), fmean(_numbers(key, given).values()))
        for unit, (value, given) in paired.items()
    }
    return Cell(column, _figure(lambda: rank_correlation([*points.values()]), len(points)), points)


def _ceiling(key: str, units: list[list[Response]]) -> Figure:
    shared = [Rated(given[0].session, _numbers(key, given)) for given in units if len(given) > 1]
    return _figure(lambda: experts_correlation(shared), len(shared))


def _on_choice(column: Column, key: str, paired: Paired) -> Cell:
    """Measures agreement with the experts' commonest answer, since options have no order."""
    judgments, sessions = [], []
    for unit, (value, given) in paired.items():
        commonest, *tied = multimode(response.answers[key] for response in given)
        if not tied:
            session = given[0].session
            said = {"model": value, "experts": commonest}
            judgments += [Judgment(unit, who, answer, session) for who, answer in said.items()]
            sessions.append(session)
    return Cell(column, _agreement(judgments, sessions), {})


def _alpha(key: str, units: list[list[Response]]) -> Figure:
    shared = [given for given in units if len(given) > 1]
    judgments = [
        Judgment(r.unit, r.rater.number, r.answers[key], r.session)
        for given in shared
        for r in given
    ]
    return _agreement(judgments, [given[0].session for given in shared])


def _agreement(judgments: list[Judgment], sessions: list[Session | None]) -> Figure:
    n = len(sessions)
    if len(set(sessions)) < MIN_SESSIONS:
        return Figure(None, n, TOO_FEW)
    alpha = measure_agreement(judgments, Level.NOMINAL).alpha
    return Figure(
        None if alpha.value is None else Estimate(alpha.value, n, alpha.interval), n, alpha.note
    )


def _figure(estimate: Callable[[], Estimate], n: int) -> Figure:
    try:
        return Figure(estimate(), n)
    except UndefinedError as reason:
        return Figure(None, n, str(reason))
