"""Reads a spreadsheet of ratings that were collected elsewhere, a row for each answer."""

from dataclasses import dataclass
from functools import cache

from review.analysis.agreement import Value
from review.analysis.sheets import OneValueEach, Sheet, SheetError, read_cell, read_value

# The first of these that a file has names the item.
_ITEM_COLUMNS = "session", "conversation_id", "conversation", "item", "id"
MAX_ANSWERS = 500_000


@dataclass(frozen=True)
class GivenAnswer:
    """One row of the file. Each name is in the spelling that the file uses most."""

    line: int
    item: str
    turn: int | None  # from 1
    rater: str
    question: str
    value: Value | None
    typed: str


def read_answers(data: bytes) -> list[GivenAnswer]:
    """Reads a long table of ratings. Raises ValueError, which names the line."""
    sheet = Sheet(data, ("rater", "question", "value"))
    named = next(filter(sheet.has, _ITEM_COLUMNS), "item")
    item, rater, question, value = map(sheet.column, (named, "rater", "question", "value"))
    turn = sheet.column("turn") if sheet.has("turn") else None
    values, typed = OneValueEach[tuple[str, int | None, str, str]](), {}
    for line, cells in sheet.rows({}):
        try:
            key = (
                sheet.name("item", cells[item]),
                None if turn is None else _turn(cells[turn]),
                sheet.name("rater", cells[rater]),
                sheet.name("question", cells[question]),
            )
            values.add(key, line, read_cell(cells[value]))
        except ValueError as error:
            raise SheetError(error, line) from None
        typed[line] = cells[value].replace("\0", "").strip()
        if len(typed) > MAX_ANSWERS:
            raise ValueError(f"The file has more than {MAX_ANSWERS:,} answers. Split it.")
    if not values.found:
        raise ValueError("There are no ratings.")
    spelled = cache(sheet.spelling)
    return [
        GivenAnswer(
            line,
            spelled("item", unit),
            place,
            spelled("rater", by),
            spelled("question", asked),
            given,
            typed[line],
        )
        for (unit, place, by, asked), (line, given) in values.found.items()
    ]


def _turn(text: str) -> int | None:
    if not text.strip():
        return None
    if not (isinstance(number := read_value(text), float) and number.is_integer() and number > 0):
        raise ValueError("A turn is a whole number, counted from 1.")
    return int(number)
