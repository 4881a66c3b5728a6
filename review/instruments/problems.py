"""Says in plain words what is wrong with an instrument, and where."""

from typing import NamedTuple

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from review.instruments.numbering import LARGEST

_ENTRIES = {
    "questions": "question",
    "codes": "code",
    "totals": "total",
    "scale": "point",
    "options": "option",
    "of": "key",
}
_IN_RANGE = f"must be a whole number from -{LARGEST} to {LARGEST}"
_TYPED = "needs a type: likert, choice or text"
_FIELDS = "must be a set of fields, like “label: …”"
_FAULTS = {
    "missing": "is missing",
    "extra_forbidden": "is not one that Sage knows",
    "string_type": "must be text",
    "string_too_short": "is empty",
    "string_too_long": "is longer than {max_length:,} characters",
    "tuple_type": "must be a list",
    "too_short": "needs at least {min_length} entries",
    "too_long": "has more than {max_length} entries",
    "int_parsing": _IN_RANGE,
    "greater_than_equal": _IN_RANGE,
    "less_than_equal": _IN_RANGE,
    "bool_parsing": "must be true or false",
    "literal_error": "must be {expected}",
    "union_tag_invalid": _TYPED,
    "union_tag_not_found": _TYPED,
    "model_type": _FIELDS,
    "model_attributes_type": _FIELDS,
}
_KEY = "must be small letters, digits and _, starting with a letter"
_SPELLING = {
    **dict.fromkeys(["key", "about", "of"], _KEY),
    "slug": "must be small letters and digits, with - between words",
}


class Problem(NamedTuple):
    place: tuple[str | int, ...]  # such as ("questions", 0, "scale", 2, "label")
    sentence: str


def problems(error: ValidationError) -> list[Problem]:
    # A list whose entries are wrong is reported as too short as well.
    found = [e for e in error.errors() if e["type"] != "too_short"] or error.errors()
    return [_problem(details) for details in found]


def _problem(details: ErrorDetails) -> Problem:
    place = details["loc"]
    if place[:1] == ("questions",):
        place = place[:2] + place[3:]  # without the question's type
    subject = _name(place)
    if details["type"] == "value_error":
        reason = details["msg"].removeprefix("Value error, ")
        sentence = f"in {subject}, {reason}" if place else reason
    elif details["type"] == "string_pattern_mismatch":
        field = next(step for step in reversed(place) if isinstance(step, str))
        rule = _SPELLING.get(field, "has a character that is not allowed, such as a line break")
        sentence = f"in {subject}, “{details['input']:.40}” {rule}"
    else:
        fault = _FAULTS.get(details["type"], "cannot be read")
        sentence = f"{subject} {fault.format(**details.get('ctx', {}))}"
    return Problem(place, f"{sentence[0].upper()}{sentence[1:]}.")


def _name(place: tuple[str | int, ...]) -> str:
    """Names a place, such as: the field “label” of point 3 of question 1."""
    names = []
    for step, following in zip(place, (*place[1:], None), strict=False):
        if isinstance(following, int):
            names.append(f"{_ENTRIES.get(str(step), step)} {following + 1}")
        elif isinstance(step, str):
            listed = step in _ENTRIES
            names.append(f"the list of {_ENTRIES[step]}s" if listed else f"the field “{step}”")
    return " of ".join(reversed(names))
