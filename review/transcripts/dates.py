"""The day on which a session was held, from a table's cell or the lines above a transcript."""

import datetime
import re
from collections.abc import Iterable
from contextlib import suppress

from dateutil import parser

from review.transcripts.words import keyword

_EPOCH = re.compile(r"(\d{10})(?:\d{3}|\.\d+)?")
_NO_DATE = datetime.datetime.min.replace(tzinfo=datetime.UTC)
_YEAR_FIRST = re.compile(r"\d{4}")
_NUMBERS = re.compile(r"(\d\d?)[-./](\d\d?)[-./]\d\d")
_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]{0,6}"
_IN_TEXT = re.compile(
    rf"""(?<!\d)(?:
        \d{{4}}[-/.年]\d\d?[-/.月]\d\d?日? | \d\d?[-./]\d\d?[-./]\d{{4}}
        | \d\d?(?:st|nd|rd|th)?[\ -]{_MONTH},?[\ -]\d{{4}}
        | \b{_MONTH}\.?\ \d\d?(?:st|nd|rd|th)?,?\ \d{{4}}
    )(?!\d)""",
    re.VERBOSE,
)
_STAMP = re.compile(
    r"(?<!\d)(20\d\d)-?([01]\d)-?([0-3]\d)(?:[-_T ]| at )[0-2]\d(?:[-_.:]?[0-5]\d){1,2}(?!\d)"
)
_SESSION = "session|interview|recording|recorded|meeting|visit|appointment|service|consultation"
_OF_THE_SESSION = re.compile(
    rf"(?:(?:{_SESSION}|date|datum|fecha|time|and|of|the|on|held|\d+|\w+day|(?:咨询)?日期) ?)+"
)
_OF_SOMETHING_ELSE = re.compile(
    r"\b(?:d ?o ?b|b$|birth|born|geb|née?\b|naissance|nacimiento|referr|next|last|previous|admi"
    r"|transcribed|typed|printed|exported)|出生|生日"
)


def moment(text: str, *, day_first: bool = False) -> datetime.datetime:
    """Reads a date with or without a time, as the clock showed it. Raises ValueError."""
    if epoch := _EPOCH.fullmatch(text):
        return datetime.datetime.fromtimestamp(int(epoch[1]), datetime.UTC)
    text = re.sub("[年月]", "-", text).replace("日", " ")
    day_first = day_first and not _YEAR_FIRST.match(text)
    try:
        parsed = parser.parse(text, dayfirst=day_first, ignoretz=True, default=_NO_DATE)
    except (ValueError, OverflowError) as error:
        raise ValueError(f"“{text[:40]}” is not a date or a time") from error
    return parsed.replace(tzinfo=datetime.UTC)


def day(text: str, *, day_first: bool | None = None) -> datetime.date | None:
    """The date in `text`; None if it gives only a time. Raises ValueError rather than guess."""
    found = moment(text, day_first=bool(day_first)).date()
    if found.year == _NO_DATE.year:
        return None
    if day_first is None and found != moment(text, day_first=True).date():
        raise ValueError(f"“{text}” could have the day or the month first; write it as YYYY-MM-DD")
    return found


def is_day_first(column: Iterable[str]) -> bool | None:
    """The order of a column's dates, if one of them, such as 25/03/2026, settles it."""
    pairs = [(int(m[1]), int(m[2])) for text in column if (m := _NUMBERS.match(text))]
    orders = {first > 12 for first, second in pairs if max(first, second) > 12}
    return orders.pop() if len(orders) == 1 else None


def day_stamped_in(title: str) -> datetime.date | None:
    """The day on which a program began to record, as in Zoom's `GMT20260302-150000`.

    A date without a time is not taken, since in a title it may be anything, even a date of birth.
    """
    if stamp := _STAMP.search(title):
        with suppress(ValueError):
            return datetime.date(*map(int, stamp.groups()))
    return None


def day_in(heading: str) -> datetime.date | None:
    """The date that a heading calls the session's, or else its only date that has no label.

    Raises ValueError rather than choose between two, or between day first and month first.
    """
    named, plain, start = [], [], 0
    for match in _IN_TEXT.finditer(heading):
        before = heading[start : match.start()].rstrip(" \n").rpartition("\n")[2]
        label, after = keyword(re.split(r"[|;]|\S\s{2,}(?=\w)", before)[-1][-80:]), match.end()
        if not _OF_SOMETHING_ELSE.search(label):
            if _OF_THE_SESSION.fullmatch(" ".join(label.split()[-3:])) or re.search(
                f"(?:{_SESSION}) date$", label
            ):
                named.append(match[0])
            elif not before.endswith((":", "：", "\t")):
                plain.append(match[0])
        start = after
    days = set()
    for text in named or plain:
        with suppress(ValueError):
            days.add(moment(text).date())
    if len(days) > 1:
        raise ValueError("The lines above the first turn give several dates")
    return day((named or plain)[0]) if days else None
