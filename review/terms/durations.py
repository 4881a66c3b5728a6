"""Reads and writes a length of time as people note it. Plain Python, no Django."""

import re
import unicodedata
from decimal import ROUND_HALF_UP, Decimal

_HOURS, _MINUTES = r"(?:h|hrs?|hours?)\.?", r"(?:m|mins?|minutes?)\.?"
_WRITTEN = [
    rf"(?P<hours>\d+(?:\.\d*)?|\.\d+)(?:{_HOURS})?",
    rf"(?P<hours>\d+):(?P<minutes>[0-5]\d)(?:{_HOURS})?",
    rf"(?P<hours>\d+){_HOURS}(?P<minutes>[0-5]?\d)(?:{_MINUTES})?",
    rf"(?P<minutes>\d+){_MINUTES}",
]


def minutes_in(text: str) -> int:
    """Reads a length of time, in which a bare number is hours. Raises `ValueError`.

    >>> [minutes_in(text) for text in ("1.5", "1,5", "1:30", "1 h 30", "90 min")]
    [90, 90, 90, 90, 90]
    """
    plain = unicodedata.normalize("NFKC", text).casefold().replace(",", ".").strip()
    if not re.search(r"[\d.]\s+[\d.]", plain):  # "1 5" could be several things
        for pattern in _WRITTEN:
            if match := re.fullmatch(pattern, "".join(plain.split())):
                parts = match.groupdict()
                total = Decimal(parts.get("hours", 0)) * 60 + int(parts.get("minutes", 0))
                return int(total.to_integral_value(ROUND_HALF_UP))
    raise ValueError(f"“{text}” is no length of time.")


def in_words(minutes: int) -> str:
    """Writes a length of time, such as “12 h 30 min”."""
    hours, rest = divmod(minutes, 60)
    if not rest:
        return f"{hours} h"
    return f"{hours} h {rest} min" if hours else f"{rest} min"
