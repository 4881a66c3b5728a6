"""Reads the numbers that a scale's labels state, so that whoever picks "8" is counted as 8."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

LARGEST = 100  # that a point can count as, either side of zero

_NUMBER = r"(?P<value>[-+−–]?\d{1,9})"
_PLAINLY = [
    re.compile(pattern)
    for pattern in (
        rf"{_NUMBER}(?:$|\s*[=)\t]|[.:]\s|\s*[-–—:.,]\s*+(?!\d))\s*(?P<words>.*)",  # 0 - Never
        rf"[(\[]{_NUMBER}[)\]]\s*(?P<words>.*)",  # (0) Never
        rf"(?P<words>\D+?)\s*(?:[(\[=]|[-–—:]\s)\s*{_NUMBER}[)\]]?",  # Never (0)
        rf"(?P<words>{_NUMBER}\s?%\D*)",  # 80%
    )
]
# "0 Never", or a quantity such as "2 days" or "5+". A range or a fraction is no one number.
_PERHAPS = re.compile(rf"{_NUMBER}(?:\+|\s)(?!\s*(?:[-–—]|to|or)\s*\d).*")
_FRACTION = re.compile(r"[-+−–]?\d*[.,]\d+(?:\s*[-–—=:%].*)?")

Renumbering = dict[str, dict[int, int]]
"""By question key, the value that each of its points had, and has."""


class Numbered(NamedTuple):
    value: int
    words: str


def _plainly_numbered(line: str) -> Numbered | None:
    match = next(filter(None, (pattern.fullmatch(line) for pattern in _PLAINLY)), None)
    return match and Numbered(_value(match), match["words"])


def _value(match: re.Match[str]) -> int:
    return int(re.sub("[−–]", "-", match["value"]))


def read_numbers(lines: Sequence[str]) -> list[Numbered] | None:
    """Each line's number and words, or None for lines that are only words.

    Raises ValueError where it is unclear what they should count as.
    """
    if any(map(_FRACTION.fullmatch, lines)):
        raise ValueError("A point counts as a whole number. Give each its own, like “1 = 0.5”.")
    plain = [_plainly_numbered(line) for line in lines]
    points = [
        point or Numbered(_value(match), line)  # type: ignore[arg-type]
        for point, line in zip(plain, lines, strict=True)
        if (match := _PERHAPS.fullmatch(line)) or point
    ]
    if not points or len(points) < len(lines):
        if any(plain):
            raise ValueError("Number every point of the scale, like “0 = Never”, or none.")
        return None
    if not any(plain) and {b.value - a.value for a, b in pairwise(points)} not in ({1}, {-1}):
        raise ValueError(
            "It is unclear whether these numbers are what the points count as. "
            f"Say so on each line, like “1 = {lines[0]}”."
        )
    return points


def stated_values(labels: Sequence[str]) -> list[int] | None:
    """The different numbers that these labels clearly state, if they do."""
    try:
        values = [point.value for point in read_numbers(labels) or ()]
    except ValueError:
        return None
    return values if len(set(values)) == len(labels) else None


def renumber(content: Mapping[str, Any]) -> tuple[dict[str, Any], Renumbering]:
    """Corrects an instrument's scales that count from 1 under labels that state other numbers.

    Falling numbers stay as they are: that is how a reversed item is written.
    """
    questions, changes = [], {}
    for question in content["questions"]:
        scale = question.get("scale", ())
        old = [point["value"] for point in scale]
        new = stated_values([point["label"] for point in scale]) or old
        miscounted = old == list(range(1, len(old) + 1)) and old != new == sorted(new)
        if miscounted and max(map(abs, new)) <= LARGEST:
            changes[question["key"]] = dict(zip(old, new, strict=True))
            points = [point | {"value": value} for point, value in zip(scale, new, strict=True)]
            questions.append(question | {"scale": points})
        else:
            questions.append(question)
    return {**content, "questions": questions}, changes


def renumbered(answers: Mapping[str, Any], changes: Renumbering, *, sided: bool) -> dict[str, Any]:
    """Answers on the corrected scales. In a comparison's `sided` ones, keys start a_ or b_."""
    return {
        key: changes.get(key[2:] if sided else key, {}).get(answer, answer)
        for key, answer in answers.items()
    }
