"""CSV and TSV files, with commas, semicolons, tabs or bars between the cells."""

import csv
import io
from collections.abc import Iterator
from dataclasses import replace

from review.transcripts import limits
from review.transcripts.columns import familiarity, guess
from review.transcripts.errors import TranscriptError
from review.transcripts.speakers import role_of
from review.transcripts.tables import HEADER_WITHIN, Table, tabulate
from review.transcripts.times import seconds
from review.transcripts.words import has_letters

_SEPARATORS = ",;\t|"
_HIDDEN = "A quotation mark opens a cell here that holds lines which look like rows."
_Rows = list[tuple[int, list[str]]]


def is_a_table(text: str) -> bool:
    """Whether a file that its name does not call a table has a header, or columns of times."""
    head = [line for line in text[:20_000].split("\n") if line.strip()][:HEADER_WITHIN]
    for number, line in enumerate(head):
        for cells in (line.split(separator) for separator in _SEPARATORS):
            is_header = familiarity(cells) > max(1, len(cells) // 2 if number else 0)
            if is_header and guess(cells).text:
                return True
    return any(2 * sum(_is_timed(line, mark) for line in head) > len(head) for mark in _SEPARATORS)


def _is_timed(line: str, separator: str) -> bool:
    cells = [cell.strip('" ') for cell in line.split(separator)]
    return has_letters(line) and sum(seconds(cell) is not None for cell in cells) > 1


def read(text: str) -> Table:
    separator = _separator(text)
    limits.check_turns(text.count("\n"))
    limits.check_cells(text.count(separator) + text.count("\n"))
    rows, warnings = _unswallowed(_numbered_rows(text, separator), text.split("\n"), separator)
    table = replace(tabulate(rows), warnings=tuple(warnings))
    # Some programs leave off a row's empty last cells, but one that stops before its text is cut.
    if text_column := table.guess_columns().text:
        needed = table.header.cells.index(text_column) + 1
        for line, cells in rows:
            if line > table.header.line and len(cells) < needed:
                problem = f"This row ends before the column “{text_column}”."
                raise TranscriptError(problem, line=line)
    return table


def _numbered_rows(text: str, separator: str) -> _Rows:
    """The rows that are not blank, each with the line on which it starts."""
    try:
        return list(_rows(text, separator, quoted=True))
    except TranscriptError:
        if separator != "\t":
            raise
        # Most programs write tab-separated text without quoting, so a quotation mark is text.
        return list(_rows(text, separator, quoted=False))


def _unswallowed(rows: _Rows, lines: list[str], separator: str) -> tuple[_Rows, list[str]]:
    """Recovers the rows hidden between a quotation mark that opens a cell and a later one."""
    spanning = {line for line, cells in rows if any("\n" in cell for cell in cells)}
    if not spanning:
        return rows, []
    labels = {cell for _, cells in rows for cell in cells if len(cell) < 60 and has_letters(cell)}
    kept, warnings = [], []
    for line, cells in rows:
        count = 1 + sum(cell.count("\n") for cell in cells) if line in spanning else 0
        apart = [text.split(separator) for text in lines[line - 1 : line - 1 + count]]
        hidden = [row for row in apart[1:] if len(row) >= len(cells) > 1]
        if not any(cell in labels or role_of(cell[:60]) for row in hidden for cell in row):
            kept.append((line, cells))
        elif all(len(row) == len(cells) or row == [""] for row in apart):
            kept += [(n, row) for n, row in enumerate(apart, start=line) if any(row)]
            warnings.append(f"line {line}: {_HIDDEN} They are read as rows.")
        else:
            kept.append((line, cells))
            warnings.append(f"line {line}: {_HIDDEN} If they are, double the mark or remove it.")
    return kept, warnings


def _separator(text: str) -> str:
    """The separator that gives the most familiar header, or else the most cells."""
    head = text[:100_000].split("\n")[:HEADER_WITHIN]

    def merit(separator: str) -> tuple[int, int, bool]:
        known = max(familiarity(line.split(separator)) for line in head)
        return known if known > 1 else 0, sum(separator in line for line in head), separator == "\t"

    return max(_SEPARATORS, key=merit)


def _rows(text: str, separator: str, *, quoted: bool) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        io.StringIO(text),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            if "".join(cells).strip() and not cells[0].startswith("```"):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        problem = f"A quotation mark in this row is not closed or not doubled ({error})."
        if "field limit" in str(error):
            problem = f"A cell in this row is longer than {limits.TURN_CHARACTERS:,} characters."
            if len(text.split("\n")[line - 1]) < limits.TURN_CHARACTERS:
                problem += " If it should not be, one of its quotation marks is not closed."
        raise TranscriptError(problem, line=line) from error
