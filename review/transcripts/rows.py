"""A table's rows as sessions: a row per utterance, or per utterance and coder."""

import datetime
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cache
from itertools import pairwise

from counseling.engine.dialogue import Dialogue, Omission
from counseling.engine.utterances import FIELD_NAME, FIELD_TEXT, MAX_FIELDS, Note, Utterance
from review.transcripts import dates, times
from review.transcripts.columns import Columns
from review.transcripts.errors import TranscriptError
from review.transcripts.fields import others_in
from review.transcripts.speakers import role_of
from review.transcripts.tables import Table
from review.transcripts.words import has_letters

_NO_VALUE = {"", "n/a", "na", "nan", "null", "-"}
_WHOLE_NUMBER = re.compile(r"(\d+)\.0")
_BETWEEN_SESSIONS = datetime.timedelta(hours=6)


def read(table: Table, columns: Columns) -> list[Dialogue]:
    used = _used_columns(table, columns)
    rows = [_Cells(r.line, dict(zip(table.header.cells, r.cells, strict=True))) for r in table.rows]
    day_first = dates.is_day_first(row.text(columns.date or columns.start) for row in rows)
    grouped = _by_session(rows, columns, day_first=bool(day_first))
    days = Counter((case, name) for case, name, _ in grouped)
    others = [name for name in table.header.cells if name not in used]
    of_sessions, of_turns = _kept_columns(others, list(grouped.values()), columns)
    sessions = []
    for (case, name, day), cells in grouped.items():
        title = " ".join(filter(None, [table.name, case, name, day * (days[case, name] > 1)]))
        session = _Session(cells, columns, of_turns, day_first=day_first)
        own = {column: next(iter(_values(cells, column)), "") for column in of_sessions}
        fields = others_in({columns.session: name, **own})
        found = session.transcript(title, case_label=case, date=table.date)
        sessions.append(replace(found, fields=fields))
    first, *rest = sessions or [Dialogue(turns=())]
    warnings = list(table.warnings)
    if not table.has_header:
        warnings.append(f"The table has no header, so {columns.text} is read as the words.")
    unused = (_unused(name, rows) for name in others if name not in of_sessions + of_turns)
    left_out = [*table.left_out, *(omission for omission in unused if omission.text)]
    return [first.noting(warnings=warnings, left_out=left_out), *rest]


def _used_columns(table: Table, columns: Columns) -> set[str]:
    names = ", ".join(table.header.cells)[:300]
    chosen = asdict(columns)
    used = {*chosen.pop("codes"), *chosen.values()} - {""}
    if missing := used - set(table.header.cells):
        problem = f"There is no column “{min(missing)}”. The columns are: {names}."
        raise TranscriptError(problem, line=table.header.line)
    if not columns.text:
        problem = f"No column is called “text” or “utterance”. Say which holds the words: {names}."
        raise TranscriptError(problem, line=table.header.line)
    return used


@dataclass(frozen=True, slots=True)
class _Cells:
    line: int
    by_column: dict[str, str]

    def text(self, column: str) -> str:
        return self.by_column.get(column, "")

    def value(self, column: str) -> str:
        return "" if self.text(column).casefold() in _NO_VALUE else self.text(column)

    def name(self, column: str) -> str:
        """An id or a code. Spreadsheets and pandas turn 7 into 7.0."""
        whole = _WHOLE_NUMBER.fullmatch(self.text(column))
        return whole[1] if whole else self.value(column)


def _values(rows: Iterable[_Cells], column: str) -> list[str]:
    return list(dict.fromkeys(filter(None, (row.value(column) for row in rows))))


def _kept_columns(
    names: list[str], sessions: list[list[_Cells]], columns: Columns
) -> tuple[list[str], list[str]]:
    """Those that hold one value for each session, and those that hold one for each turn."""
    turns = [copies for rows in sessions for copies in _copies(rows, columns)]

    def is_one_in_each(name: str, groups: list[list[_Cells]]) -> bool:
        found = (_values(rows, name) for rows in groups)
        return all(not v or (len(v) == 1 and len(v[0]) <= FIELD_TEXT) for v in found)

    fitting = [name for name in names if 0 < len(name) <= FIELD_NAME][: MAX_FIELDS - 1]
    once = [name for name in fitting if is_one_in_each(name, sessions)]
    return once, [name for name in fitting if name not in once and is_one_in_each(name, turns)]


def _unused(column: str, rows: list[_Cells]) -> Omission:
    values = _values(rows, column)
    text = " · ".join(filter(has_letters, values)) or "only numbers" * bool(values)
    return Omission(f"The column “{column}”", text)


def _by_session(
    rows: list[_Cells], columns: Columns, *, day_first: bool
) -> dict[tuple[str, str, str], list[_Cells]]:
    """By case, by name and, where no column numbers the sessions, by day."""

    @cache
    def moment(text: str) -> datetime.datetime | None:
        with suppress(ValueError):
            if text and (columns.date or times.seconds(text) is None):
                return dates.moment(text, day_first=day_first)
        return None

    sessions = defaultdict(list)
    case = name = day = ""
    latest = None
    for row in rows:
        # People write a session's name once, or merge its cells: an empty one continues it.
        case = row.name(columns.case_label) or case
        name = row.name(columns.session or columns.title) or name
        if not columns.session and (now := moment(row.value(columns.date or columns.start))):
            if not latest or abs(now - latest) > _BETWEEN_SESSIONS:
                day = now.date().isoformat()
            latest = now
        sessions[case, name, day].append(row)
    return sessions


class _Session:
    """Reads one session's rows, and notes whatever it cannot use."""

    def __init__(
        self, rows: list[_Cells], columns: Columns, fields: list[str], *, day_first: bool | None
    ) -> None:
        self.rows, self.columns, self.fields, self.day_first = rows, columns, fields, day_first
        self.began: datetime.datetime | None = None
        self.warnings = list(_restarts(rows, columns))
        self.left_out: list[Omission] = []

    def transcript(self, name: str, *, case_label: str, date: datetime.date | None) -> Dialogue:
        columns = self.columns
        turns = list(filter(None, map(self._turn, _copies(self.rows, columns))))
        is_clock = any(":" in row.text(columns.start) for row in self.rows)
        timed, reordered = times.in_order(
            times.from_the_start(turns) if is_clock else times.in_seconds(turns)
        )
        title, context = self._first(columns.title), self._first(columns.context)
        date = self._day(columns.date) or self._day(columns.start if self.began else "") or date
        return Dialogue(
            turns=tuple(timed),
            title=title or name,
            date=date,
            case_label=case_label,
            context=context,
        ).noting(warnings=self.warnings + reordered, left_out=self.left_out)

    def _turn(self, copies: list[_Cells]) -> Utterance | None:
        columns = self.columns
        row = next((copy for copy in copies if copy.text(columns.text)), copies[0])
        if not (text := row.text(columns.text)):
            self.warnings.append(f"line {row.line}: The row has no text, and is left out.")
            rest = [cell for cell in row.by_column.values() if has_letters(cell)]
            if not all(role_of(cell[:60]) for cell in rest):
                self.left_out.append(Omission("A row without text", " · ".join(rest), row.line))
            return None
        self.left_out += [
            Omission(f"Another coder’s wording of line {row.line}", words, copy.line)
            for copy in copies
            if (words := copy.text(columns.text)) not in {text, ""}
        ]
        start, end = self._offset(row, columns.start), self._offset(row, columns.end)
        label, notes = row.name(columns.speaker), _notes(copies, columns)
        fields = others_in({name: value for name in self.fields for value in _values(copies, name)})
        return Utterance(
            None, text, label=label, start=start, end=end, annotations=notes, fields=fields
        )

    def _first(self, column: str) -> str:
        first, *others = _values(self.rows, column) or [""]
        if others:
            self.left_out.append(Omission(f"Later values of “{column}”", " · ".join(others)))
        return first

    def _offset(self, row: _Cells, column: str) -> float | None:
        if not (text := row.value(column)):
            return None
        if (seconds := times.seconds(text)) is not None:
            return seconds
        try:
            moment = dates.moment(text, day_first=bool(self.day_first))
        except ValueError as error:
            self.warnings.append(f"line {row.line}: {error}. The turn is kept without it.")
            self.left_out.append(Omission("Not a time", text, row.line))
            return None
        self.began = self.began or moment
        return max(0.0, (moment - self.began).total_seconds())

    def _day(self, column: str) -> datetime.date | None:
        days, problems = [], []
        for text in _values(self.rows, column):
            try:
                days.append(dates.day(text, day_first=self.day_first))
            except ValueError as error:
                problems.append((text, error))
        if not (known := sorted(set(filter(None, days)))) and problems:
            line = next(row.line for row in self.rows if row.value(column))
            self.warnings.append(f"line {line}: {problems[0][1]}. The session has no date.")
        if known and (known[-1] - known[0]).days > 1:
            self.warnings.append(
                f"line {self.rows[0].line}: The rows of this session run from {known[0]} to "
                f"{known[-1]}, and it takes the first date. Is the session column right?"
            )
        worded = [text for text, _ in problems if has_letters(text)]
        self.left_out += [Omission("Not a date", text) for text in worded]
        return known[0] if known else None


def _restarts(rows: list[_Cells], columns: Columns) -> Iterator[str]:
    """Warns of turn numbers that start again, which betray an unrecognised session column."""
    first = rows[0].name(columns.position)
    if first and not (columns.session or columns.title or columns.coder):
        for above, row in pairwise(rows):
            if row.name(columns.position) == first != above.name(columns.position):
                yield f"line {row.line}: The turn numbers start again. Is there a session column?"


def _copies(rows: list[_Cells], columns: Columns) -> Iterable[list[_Cells]]:
    """The rows of each utterance: one, or one for each coder."""
    utterances: dict[object, list[_Cells]] = defaultdict(list)
    repeats: Counter[object] = Counter()
    identity = [columns.position] if columns.position else [columns.start, columns.text]
    for row in rows:
        coder, same = row.name(columns.coder), tuple(map(row.name, [columns.speaker, *identity]))
        repeats[coder, same] += 1
        utterances[same, repeats[coder, same]].append(row)
    return utterances.values()


def _notes(copies: list[_Cells], columns: Columns) -> tuple[Note, ...]:
    return tuple(
        Note("code", row.name(columns.coder), column, code)
        for row in copies
        for column in columns.codes
        if (code := row.name(column))
    )
