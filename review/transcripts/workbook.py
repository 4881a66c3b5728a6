"""Excel workbooks: each sheet that holds a transcript table."""

import datetime
import io
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from counseling.engine.dialogue import Omission
from review.transcripts import limits
from review.transcripts.errors import TranscriptError
from review.transcripts.tables import Table, tabulate

_LAST_ROW = 2**20  # Excel's own limit


def read(data: bytes, parts: Mapping[str, bytes]) -> list[Table]:
    """The sheets with a column of text or, where none has one, the longest, to be mapped."""
    _check_size(xml for name, xml in parts.items() if name.startswith("xl/worksheets/"))
    sheets = _sheets(data)
    tables = [tabulate(rows, name=name) for name, rows in sheets.items() if rows]
    if not tables:
        raise TranscriptError("The workbook is empty.")
    chosen = [table for table in tables if table.guess_columns().text]
    chosen = [table for table in chosen if table.guess_columns().speaker] or chosen
    chosen = chosen or [max(tables, key=lambda table: len(table.rows))]
    unread = [
        Omission(f"The sheet “{name}”", " · ".join(filter(None, cells)), line)
        for name, rows in sheets.items()
        if all(table.name != name for table in chosen)
        for line, cells in rows
    ]
    first, *others = chosen
    name = first.name if others else ""
    return [replace(first, name=name, left_out=(*first.left_out, *unread)), *others]


def _check_size(sheets: Iterable[bytes]) -> None:
    """Counts the rows and cells that hold values, which is far quicker than reading them."""
    for xml in sheets:
        limits.check_turns(xml.count(b"</c></row>"))
        limits.check_cells(xml.count(b"</c>"))


def _sheets(data: bytes) -> dict[str, list[tuple[int, list[str]]]]:
    try:
        # openpyxl warns about styles and extensions, which do not concern the cells' values.
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            return {sheet.title: _rows(sheet) for sheet in book.worksheets}
    except TranscriptError:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part causes.
        raise TranscriptError("The workbook is damaged. Save it again from Excel.") from error


def _rows(sheet: Any) -> list[tuple[int, list[str]]]:
    """A sheet's rows without the empty cells, which formatting can extend to its far edges."""
    sheet.reset_dimensions()  # Some programs declare too few columns.
    rows, width = [], 0
    for number, values in enumerate(islice(sheet.values, _LAST_ROW), start=1):
        if values.count(None) == len(values):
            continue
        cells = [_text(value) for value in values]
        if filled := [column for column, cell in enumerate(cells, start=1) if cell.strip()]:
            rows.append((number, cells[: filled[-1]]))
            width = max(width, filled[-1])
            limits.check_table(len(rows), width)
    return [(number, cells + [""] * (width - len(cells))) for number, cells in rows]


def _text(value: object) -> str:
    if isinstance(value, datetime.timedelta):
        return str(value.total_seconds())
    return "" if value is None else unescape(str(value))
