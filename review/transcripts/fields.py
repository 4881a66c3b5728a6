"""What else a file says of a conversation or a turn: an id, a persona, a judge's score."""

import math
from collections.abc import Callable, Container, Iterator, Mapping
from itertools import islice

from counseling.engine.utterances import FIELD_NAME, FIELD_TEXT, MAX_FIELDS, Fields, FieldValue
from review.transcripts.words import keyword, tidy

# What such fields are usually called, as `keyword` spells them.
IDS = ("id", "conversation id", "session id", "dialogue id", "sample id")
PERSONAS = ("persona", "persona id", "scenario", "metadata persona")
BOTS = ("bot", "chatbot", "model", "system", "condition", "arm", "variant", "metadata model")
_TITLE_CHARACTERS = 60  # of each part


def others_in(record: object, read: Container[str] = ()) -> dict[str, FieldValue]:
    """The values under every key but those that were `read`. A nested one is named `judge.safety`.

    Lists of objects, and texts past the limits, are not kept.
    """
    if not isinstance(record, Mapping):
        return {}
    rest = {key: value for key, value in record.items() if key not in read}
    return dict(islice(_flattened(rest, ""), MAX_FIELDS))


def _flattened(value: object, name: str) -> Iterator[tuple[str, FieldValue]]:
    if isinstance(value, list) and all(isinstance(part, str | int | float) for part in value):
        value = ", ".join(map(str, value))
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _flattened(inner, f"{name}.{tidy(key)}" if name else tidy(key))
    elif 0 < len(name) <= FIELD_NAME:
        name = f"field {name}" if name.lstrip("+-").isdecimal() else name  # or SQL reads an index
        if isinstance(value, str) and 0 < len(text := tidy(value)) <= FIELD_TEXT:
            yield name, text
        elif isinstance(value, int | float) and abs(value) < 1e300:
            yield name, value


def rewrite_fields(
    fields: Fields,
    change: Callable[[str], str],
    *,
    only: Callable[[FieldValue], bool] = lambda value: True,
) -> dict[str, FieldValue]:
    """Applies `change` to each name and value. A number stays one unless its digits change."""
    rewritten: dict[str, FieldValue] = {}
    for old_name, value in fields.items():
        name, number = change(old_name)[:FIELD_NAME], 1
        while name != old_name and (name in fields or name in rewritten):  # or one would be lost
            number += 1
            name = f"{change(old_name)[: FIELD_NAME - 4]} {number}"
        text = change(str(value)) if only(value) else str(value)
        rewritten[name] = value if text == str(value) else text
    return rewritten


def named(fields: Fields, *names: str) -> str:
    """The value of the first of these fields that there is, however its name is spelled."""
    by_keyword = {keyword(name): value for name, value in fields.items()}
    return next((str(by_keyword[name]) for name in names if name in by_keyword), "")


def title_from(fields: Fields, model: str) -> str:
    """Such as “c-17 · anxious student · bot-a”, or nothing where there is no id."""
    parts = [named(fields, *IDS), named(fields, *PERSONAS), model or named(fields, *BOTS)]
    return " · ".join(part[:_TITLE_CHARACTERS] for part in parts if part) if parts[0] else ""


def as_number(value: object) -> float | None:
    """A score, whether the file gave a number, a truth value or a spreadsheet's text."""
    try:
        number = float(value.replace(",", ".") if isinstance(value, str) else value)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return None
    return number if math.isfinite(number) else None
