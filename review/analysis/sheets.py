"""Reads a spreadsheet with a row for each rating, as people save and type them."""

import csv
import io
import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Generic, TypeVar

from counseling.textfiles import decode
from review.analysis.agreement import Judgment, Level, Value

MAX_BYTES = 200_000_000
HEADER_WITHIN = 30

_SEPARATORS = ",;\t|"
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "-", "–", "—", "."}
_MISSING |= {"unable to judge", "not applicable"}
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,2})?")
_LABELLED_NUMBER = re.compile(r"([+-]?\d+)\s*(?:[-–—=:]\s*|[.)]\s+|\()[^\W\d].*")
_WHOLE_NUMBER = re.compile(r"0*(\d+)(?:[.,]0+)?")
_CELL_ERROR = re.compile(r"#[a-z/0]{3,5}[!?]")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")

NumberedCells = tuple[int, Sequence[str]]  # its line, and its cells
Key = TypeVar("Key", bound=Hashable)


class SheetError(ValueError):
    def __init__(self, problem: object, line: int) -> None:
        super().__init__(f"line {line}: {problem}")


class Sheet:
    """CSV, TSV or XLSX. The header is the first row that has the `needed` columns."""

    def __init__(self, data: bytes, needed: Sequence[str]) -> None:
        if len(data) > MAX_BYTES:
            raise ValueError(f"The file is larger than {MAX_BYTES // 10**6} MB. Split it.")
        binary = data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
        rows = _workbook_rows(data) if binary else _text_rows(data, needed)
        rows = (row for row in rows if "".join(row[1]).strip())
        top = list(islice(rows, HEADER_WITHIN))
        if not top:
            raise ValueError("The file is empty.")
        self._line, self._header = max(top, key=lambda row: _found(needed, row[1]))
        self._body = chain([row for row in top if row[0] > self._line], rows)
        self._spellings = defaultdict[tuple[str, str], Counter[str]](Counter)
        for name in needed:
            self.column(name)

    def has(self, *names: str) -> bool:
        return _found(names, self._header) == len(names)

    def column(self, name: str) -> int:
        places = [
            place for place, cell in enumerate(self._header) if name_key(cell) == name_key(name)
        ]
        if len(places) != 1:
            has = ", ".join(self._header)[:200]
            count = "more than one" if places else "no"
            problem = f"There is {count} column called {name!r}. The header has: {has}."
            raise SheetError(problem, self._line)
        return places[0]

    def rows(self, where: Mapping[str, str]) -> Iterator[NumberedCells]:
        """The rows whose columns hold what `where` asks. They can be read once."""
        wanted = [(self.column(name), name_key(text)) for name, text in where.items()]
        width = len(self._header)
        for line, cells in self._body:
            if "".join(cells[width:]).strip():
                problem = f"This row has {len(cells)} cells but the header has {width}."
                raise SheetError(f"{problem} Put a cell that holds the separator in quotes.", line)
            whole = cells if len(cells) >= width else [*cells, *[""] * (width - len(cells))]
            if cells != self._header and all(name_key(whole[c]) == text for c, text in wanted):
                yield line, whole

    def name(self, what: str, text: str) -> str:
        """A key for a rater's, item's or other name, the same however it is spelled."""
        if not (key := name_key(text)):
            raise ValueError(f"The {what} is empty.")
        if key[0] == "#" and (key == "#n/a" or _CELL_ERROR.fullmatch(key)):
            raise ValueError(f"The {what} is the spreadsheet error {key.upper()}")
        self._spellings[what, key][text.strip()] += 1
        return key

    def spelling(self, what: str, key: str) -> str:
        """A name's commonest spelling, among the rows read so far."""
        spellings = self._spellings[what, key]
        return unicodedata.normalize("NFC", max(spellings, key=spellings.__getitem__))

    @property
    def notes(self) -> list[str]:
        """The names that were written in more than one way."""
        merged = [
            f"{' and '.join(map(repr, spellings))} are read as one {what}."
            for (what, _), spellings in self._spellings.items()
            if len(spellings) > 1
        ]
        return merged[:10] + [f"So are {len(merged) - 10} more."] * (len(merged) > 10)


def _found(names: Iterable[str], cells: Iterable[str]) -> int:
    return len(set(names) & set(map(name_key, cells)))


def _workbook_rows(data: bytes) -> Iterator[NumberedCells]:
    from review.transcripts import files  # slow to import, and CSV needs none of it

    if table := files.parse("ratings.xlsx", data).table:
        yield from ((row.line, row.cells) for row in (table.header, *table.rows))
    else:
        raise ValueError("This is not a table. Save the ratings as CSV.")


def _text_rows(data: bytes, needed: Sequence[str]) -> Iterator[NumberedCells]:
    """Reads CSV rows as they come. Unlike a transcript's, they can run to millions."""
    try:
        text = decode(data)
    except ValueError:
        raise ValueError("This is not a text file. Save the ratings as CSV.") from None
    top = [line.replace('"', "") for line in text[:100_000].strip().splitlines()[:HEADER_WITHIN]]
    separator = max(_SEPARATORS, key=lambda s: sum(_found(needed, line.split(s)) for line in top))
    lines = io.StringIO(text, newline=None)
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise SheetError(f"This row cannot be read as CSV ({error}).", line) from None


class OneValueEach(Generic[Key]):
    """Values by rater and item. A repeated row is one rating, and a missing value gives way."""

    def __init__(self) -> None:
        self.found: dict[Key, tuple[int, Value | None]] = {}

    def add(self, key: Key, line: int, value: Value | None) -> None:
        first, earlier = self.found.get(key, (0, None))
        if earlier is None:
            self.found[key] = line, value
        elif value not in (earlier, None):
            raise ValueError(f"Line {first} has another value from this rater for this item.")


def read_judgments(
    data: bytes, level: Level, scale: Sequence[Value] = (), where: Mapping[str, str] | None = None
) -> tuple[list[Judgment], list[str]]:
    """Reads the columns item, rater and value, with notes on how they were read.

    Raises ValueError, which names the line.
    """
    sheet = Sheet(data, ("item", "rater", "value"))
    item, rater, value = map(sheet.column, ("item", "rater", "value"))
    session = sheet.column("session") if is_study_export(sheet) else item
    values, sessions = OneValueEach[tuple[str, str]](), {}
    for line, cells in sheet.rows(where or {}):
        try:
            key = sheet.name("item", cells[item]), sheet.name("rater", cells[rater])
            values.add(key, line, _at_level(read_cell(cells[value], scale), level, scale))
        except ValueError as error:
            raise SheetError(error, line) from None
        sessions[key[0]] = name_key(cells[session])
    if not values.found:
        raise ValueError("No row matches." if where else "There are no ratings.")
    found = values.found.items()
    return [Judgment(*key, given, sessions[key[0]]) for key, (_, given) in found], sheet.notes


def is_study_export(sheet: Sheet) -> bool:
    return sheet.has("part", "label", "unable", "session")


def _at_level(value: Value | None, level: Level, scale: Sequence[Value]) -> Value | None:
    if isinstance(value, str) and not scale and level is not Level.NOMINAL:
        raise ValueError(f"{value[:40]!r} is not a number. List the values in order with --scale.")
    if level is Level.RATIO and isinstance(value, float) and value < 0:
        raise ValueError("A ratio scale has no negative values.")
    return value


def read_cell(text: str, scale: Sequence[Value] = ()) -> Value | None:
    """Reads a rating. None for a missing value, unless the scale lists that word."""
    value = read_value(text)
    if value in _MISSING and value not in scale:
        return None
    if scale and value not in scale:
        raise ValueError(f"{_folded(text)[:40]!r} is not on the scale.")
    return value


@lru_cache(4096)
def read_value(text: str) -> Value:
    """A number however it is spelled, as in "4,0" or "4 - Agree", or else the words."""
    text = _folded(text)
    if _CELL_ERROR.fullmatch(text):
        raise ValueError(f"The cell holds the spreadsheet error {text.upper()}")
    digits = text.replace("−", "-").lstrip("'")
    if _THOUSANDS.fullmatch(digits):
        whole, decimal = text.replace(",", ""), text.replace(",", ".")
        raise ValueError(f"{text!r} could be {whole} or {decimal}. Write it as one of those.")
    if _NUMBER.fullmatch(digits) and math.isfinite(number := float(digits.replace(",", "."))):
        return number
    if labelled := _LABELLED_NUMBER.fullmatch(digits):
        return float(labelled[1])
    return text.rstrip(".") or text


def _folded(text: str) -> str:
    """The text without letter case, wide forms, invisible characters or extra spaces."""
    visible = (c for c in unicodedata.normalize("NFKC", text) if unicodedata.category(c) != "Cf")
    return " ".join("".join(visible).casefold().split())


@lru_cache(4096)
def name_key(name: str) -> str:
    """What two spellings of one name share. Spreadsheets turn 7 into 7.0, and 07 into 7."""
    folded = _folded(name).rstrip(".,;: ")
    whole = _WHOLE_NUMBER.fullmatch(folded)
    return whole[1] if whole else folded


def usual_scale(values: Iterable[Value]) -> list[float]:
    """The rating scale that whole numbers up to 10 suggest: from 1, or lower, to the highest."""
    used = set(values)
    numbers = [int(value) for value in used if value in range(-10, 11)]
    if not used or len(numbers) < len(used):
        return []
    return [float(point) for point in range(min(1, *numbers), max(numbers) + 1)]
