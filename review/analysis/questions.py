"""Reads a spreadsheet's ratings question by question, and works out what each question is."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from review.analysis.agreement import Value
from review.analysis.intervals import SHARE, Bounds
from review.analysis.mixed import Observation, Ratings
from review.analysis.sheets import (
    OneValueEach,
    Sheet,
    SheetError,
    is_study_export,
    read_cell,
    read_value,
    usual_scale,
)

COLUMNS = "question", "item", "condition", "rater", "value"
MAX_OPTIONS = 30

_YES = "yes y true t ja j wahr oui vrai sí si sì sim verdadero да 是 ✓ ✔"
_NO = "no n false f nein falsch nee non faux não falso нет 否 ✗ ✘"
_YES_NO: dict[Value, float] = {1.0: 1, 0.0: 0}
_YES_NO.update((word, word in _YES.split()) for word in f"{_YES} {_NO}".split())
_VERSUS = re.compile(r"\s+(?:vs\.?|versus)\s+", re.IGNORECASE)
_SIDES: dict[Value, float] = {"first": 1, "second": 0}
_SIDES |= dict.fromkeys(["neither", "tie", "both", "same", "equal", "no preference"], 0.5)


class Answer(NamedTuple):
    line: int
    condition: str
    session: str
    client: str
    rater: str
    value: Value


@dataclass(frozen=True)
class Scale:
    """Numbers, or yes and no as 1 and 0."""

    ratings: Ratings
    bounds: Bounds | None


@dataclass(frozen=True)
class Choice:
    chosen: dict[str, Ratings]  # by option


@dataclass(frozen=True)
class SideBySide:
    votes: dict[tuple[str, str], Ratings]  # by pair of conditions


@dataclass
class Question:
    name: str
    part: str  # in a study's export
    answers: list[Answer] = field(default_factory=list)

    def interpret(self, scale: Sequence[Value] = ()) -> Scale | Choice | SideBySide:
        """Works out the kind of question. Raises ValueError, naming the line, for mixed values."""
        values = dict.fromkeys(answer.value for answer in self.answers)
        words = [value for value in values if isinstance(value, str)]
        if scale:
            numbered = any(isinstance(point, str) for point in scale)
            points = {p: float(n if numbered else p) for n, p in enumerate(scale, start=1)}
            return Scale(self._as(points), (min(points.values()), max(points.values())))
        if votes := self._votes():
            return SideBySide(votes)
        if values.keys() <= _YES_NO.keys():
            return Scale(self._as(_YES_NO), SHARE)
        if not words:
            usual = usual_scale(values)
            bounds = (usual[0], usual[-1]) if usual else None
            return Scale(self._as({value: float(value) for value in values}), bounds)
        if len(words) < len(values):
            raise self._mixed()
        if len(words) > MAX_OPTIONS:
            problem = f"{self.name!r} has over {MAX_OPTIONS} different answers in words."
            raise SheetError(f"{problem} Leave free text out.", self.answers[0].line)
        return Choice({word: self._as(defaultdict(float, {word: 1})) for word in sorted(words)})

    def _as(self, numbers: Mapping[Value, float]) -> Ratings:
        return Ratings.of([_observe(answer, numbers[answer.value]) for answer in self.answers])

    def _votes(self) -> dict[tuple[str, str], Ratings]:
        """The votes, if each condition is "A vs B" and each value says which was preferred."""
        votes = defaultdict(list)
        for answer in self.answers:
            sides = _VERSUS.split(answer.condition)
            if len(sides) != 2:
                return {}
            first, second = sides
            vote = (_SIDES | {read_value(first): 1, read_value(second): 0}).get(answer.value)
            if vote is None:
                return {}
            if second < first:
                first, second, vote = second, first, 1 - vote
            votes[first, second].append(_observe(answer, vote)._replace(condition=""))
        return {pair: Ratings.of(observations) for pair, observations in sorted(votes.items())}

    def _mixed(self) -> SheetError:
        """Blames the first of the rarer kind."""
        words = [answer for answer in self.answers if isinstance(answer.value, str)]
        numbers = [answer for answer in self.answers if not isinstance(answer.value, str)]
        odd, rest = (words[0], "numbers") if len(words) <= len(numbers) else (numbers[0], "words")
        problem = f"{str(odd.value)[:40]!r} does not fit {self.name!r}, whose answers are {rest}."
        return SheetError(f"{problem} Correct it, or leave the cell empty.", odd.line)


def _observe(answer: Answer, value: float) -> Observation:
    return Observation(answer.rater, answer.session, value, answer.condition, answer.client)


def read_questions(
    data: bytes, scale: Sequence[Value] = (), where: Mapping[str, str] | None = None
) -> tuple[list[Question], list[str]]:
    """Reads the questions in the file's order, with notes on how. A ValueError names the line."""
    sheet = Sheet(data, COLUMNS)
    question, item, condition, rater, value = map(sheet.column, COLUMNS)
    client = sheet.column("client") if sheet.has("client") else None
    export = _ExportColumns.of(sheet)
    values = OneValueEach[tuple[tuple[str, str], str, str, str, str, str]]()
    for line, cells in sheet.rows(where or {}):
        if export and export.skips(cells):
            continue
        try:
            asked = sheet.name("question", cells[question]), cells[export.part] if export else ""
            unit = sheet.name("item", cells[item])
            whose = "" if client is None else cells[client].strip()
            key = (
                asked,
                unit,
                sheet.name("condition", cells[condition]),
                cells[export.session] if export else unit,
                whose and sheet.name("client", whose),
                sheet.name("rater", cells[rater]),
            )
            text = export.answer(cells, cells[value]) if export else cells[value]
            values.add(key, line, read_cell(text, scale))
        except ValueError as error:
            raise SheetError(error, line) from None
    if not values.found:
        raise ValueError("No row matches." if where else "There are no ratings.")
    questions: dict[tuple[str, str], Question] = {}
    for (asked, _, group, session, whose, by), (line, given) in values.found.items():
        if asked not in questions:
            questions[asked] = Question(sheet.spelling("question", asked[0]), asked[1])
        if given is not None:
            name = sheet.spelling("condition", group)
            questions[asked].answers.append(Answer(line, name, session, whose, by, given))
    return list(questions.values()), sheet.notes


class _ExportColumns(NamedTuple):
    """A study's own CSV, where an item may be an excerpt, and a choice's value is a number."""

    part: int
    session: int
    label: int
    kind: int

    @classmethod
    def of(cls, sheet: Sheet) -> "_ExportColumns | None":
        return cls(*map(sheet.column, cls._fields)) if is_study_export(sheet) else None

    def skips(self, cells: Sequence[str]) -> bool:
        """Whether a row holds free text or a rater's background."""
        return cells[self.kind] == "text" or not cells[self.session]

    def answer(self, cells: Sequence[str], value: str) -> str:
        return cells[self.label] if value and cells[self.kind] == "choice" else value
