"""JSON and JSON Lines: parsing, and checking a record against the shape that it should have."""

from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError
from pydantic_core import from_json

from counseling.textfiles import without_nul
from review.transcripts import limits
from review.transcripts.errors import TranscriptError


class Shape(BaseModel):
    """The part of another program's record that Sage reads; other keys are ignored."""

    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)


S = TypeVar("S")
_PLAINER = dict.fromkeys(["model_type", "dataclass_type"], "It should be an object")
_PLAINER["tuple_type"] = "Input should be a valid list"
_adapter: Any = cache(TypeAdapter)


def check(shape: type[S] | TypeAdapter[S], record: object) -> S:
    adapter: TypeAdapter[S] = shape if isinstance(shape, TypeAdapter) else _adapter(shape)
    try:
        return adapter.validate_python(record)
    except ValidationError as error:
        first = error.errors()[0]
        path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in first["loc"])
        problem = _PLAINER.get(first["type"], first["msg"])
        raise TranscriptError(f"{problem}.", place=path.lstrip(".")) from None


def parse(text: str) -> list[tuple[int | None, object]]:
    """Each top-level value, with its line where the file has a value on every line."""
    lines = ["" if line.startswith("```") else line for line in without_nul(text).split("\n")]
    try:
        return [(None, from_json("\n".join(lines)))]
    except ValueError as error:
        filled = [(number, line) for number, line in enumerate(lines, start=1) if line.strip()]
        # An indented document opens with a lone bracket; JSON Lines open with a whole record.
        if len(filled) < 2 or not filled[0][1].rstrip().endswith(("}", "]")):
            raise _invalid(error) from None
    limits.check_turns(len(filled))
    return [(number, _parse_line(number, line)) for number, line in filled]


def _parse_line(number: int, line: str) -> object:
    try:
        return from_json(line)
    except ValueError as error:
        raise _invalid(error, number) from None


def _invalid(error: ValueError, line: int | None = None) -> TranscriptError:
    cause, _, where = str(error).partition(" at line ")
    reported_line, _, column = where.partition(" column ")
    if cause == "recursion limit exceeded":
        cause = "it is nested more than 200 deep"
    return TranscriptError(
        f"This is not valid JSON: {cause}.",
        line=line or int(reported_line or 1),
        place=column and f"column {column}",
    )
