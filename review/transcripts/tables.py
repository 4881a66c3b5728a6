"""A table of any origin: its header, found among its rows, and the rows below it."""

import datetime
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from counseling.engine.dialogue import Omission
from review.transcripts import limits
from review.transcripts.columns import Columns, familiarity, guess, guess_unnamed
from review.transcripts.errors import TranscriptError
from review.transcripts.speakers import role_of
from review.transcripts.times import seconds
from review.transcripts.words import tidy

HEADER_WITHIN = 30
_RULE = re.compile(r":?-{3,}:?")  # below the header of a Markdown table
_ELAN_TIME = re.compile(r"(?:begin time|end time|duration) - .*|file(?: path)?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class TableRow:
    line: int
    cells: tuple[str, ...]

    @property
    def text(self) -> str:
        return " · ".join(filter(None, self.cells))


@dataclass(frozen=True, slots=True)
class Table:
    """A header with distinct names, and rows that are exactly as wide."""

    header: TableRow
    rows: tuple[TableRow, ...]
    name: str = ""
    has_header: bool = True
    date: datetime.date | None = None  # from the lines around it
    warnings: tuple[str, ...] = ()
    left_out: tuple[Omission, ...] = ()

    def guess_columns(self) -> Columns:
        sample = [row.cells for row in self.rows[:200]]
        return (guess if self.has_header else guess_unnamed)(self.header.cells, sample)


def tabulate(
    lines: Iterable[tuple[int, Iterable[str]]], *, name: str = "", header_first: bool = False
) -> Table:
    """Finds the header among numbered rows of cells. Titles above it are left out."""
    rows: list[TableRow] = []
    width = 0
    for line, cells in lines:
        row = TableRow(line, tuple(map(tidy, cells)))
        if any(row.cells) and not all(map(_RULE.fullmatch, filter(None, row.cells))):
            rows.append(row)
            width = max(width, len(row.cells))
            limits.check_table(len(rows), width)
    if not rows:
        raise TranscriptError("The table is empty.")
    header = max(rows[: 1 if header_first else HEADER_WITHIN], key=_likeness_to_a_header)
    top = rows.index(header)
    if has_header := header_first or not _is_an_utterance(header):
        body = [row for row in rows[top + 1 :] if row.cells != header.cells]
    else:
        top = next(n for n, row in enumerate(rows) if row is header or any(row.cells[1:]))
        header, body = TableRow(rows[top].line, ("",) * width), rows[top:]
    left_out = [Omission("Above the table", row.text, row.line) for row in rows[:top]]
    if has_header and not familiarity(header.cells):
        left_out.append(Omission("Read as the header", header.text, header.line))
    fitted = tuple(_fit(row, header) for row in body)
    return _by_speaker(Table(_named(header), fitted, name, has_header, left_out=tuple(left_out)))


def _is_an_utterance(row: TableRow) -> bool:
    times = [cell for cell in row.cells if seconds(cell) is not None]
    if familiarity(row.cells) > 1 and not any(":" in time or "." in time for time in times):
        return False
    has_role = sum(bool(role_of(cell[:60])) for cell in row.cells) == 1
    return len(times) > 1 or ":" in "".join(times) or (has_role and not familiarity(row.cells))


def _likeness_to_a_header(row: TableRow) -> tuple[bool, int, int]:
    if (known := familiarity(row.cells)) > 1 and not _is_an_utterance(row):
        return bool(guess(row.cells).text), known, 0
    return False, 0, sum(map(bool, row.cells))


def _named(header: TableRow) -> TableRow:
    names: dict[str, None] = {}
    for number, name in enumerate(header.cells, start=1):
        names[f"{name} (column {number})".strip() if not name or name in names else name] = None
    return TableRow(header.line, tuple(names))


def _fit(row: TableRow, header: TableRow) -> TableRow:
    width = len(header.cells)
    if any(row.cells[width:]):
        raise TranscriptError(
            f"This row has {len(row.cells)} cells but the header has {width}. "
            "Put quotation marks around text that contains the separator.",
            line=row.line,
        )
    return TableRow(row.line, row.cells[:width] + ("",) * (width - len(row.cells)))


def _by_speaker(table: Table) -> Table:
    """A table with a column of words for each speaker, as one with a row for each utterance."""
    names = table.header.cells
    speakers = [n for n, name in enumerate(names) if name.isalpha() and role_of(name[:60])]
    if names[0].casefold().startswith("begin time - "):
        speakers = [n for n, name in enumerate(names) if not _ELAN_TIME.fullmatch(name)]
    if len(speakers) < 2 or guess(names).text:
        return table

    def others(row: TableRow) -> list[str]:
        return [cell for n, cell in enumerate(row.cells) if n not in speakers]

    rows = tuple(
        TableRow(row.line, (names[n], row.cells[n], *others(row)))
        for row in table.rows
        for n in [n for n in speakers if row.cells[n]] or speakers[:1]
    )
    header = _named(TableRow(table.header.line, ("speaker", "text", *others(table.header))))
    return replace(table, header=header, rows=rows)
