"""Reads a JSON file into a shape, or says where it does not fit."""

import json
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from counseling.textfiles import decode, without_nul

T = TypeVar("T")
MAX_BYTES = 50_000_000


class FileError(Exception):
    """A file cannot be read. The message names it and the place, and quotes none of its text."""


def parse(data: bytes, name: str) -> Any:
    if len(data) > MAX_BYTES:
        raise FileError(f"{name} is larger than {MAX_BYTES // 10**6} MB.")
    if not data.strip():
        raise FileError(f"{name} is empty.")
    try:
        document = json.loads(without_nul(decode(data)))
        # Refuses half of a surrogate pair, which JSON can spell and a database cannot store.
        json.dumps(document, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise FileError(f"{name}, line {error.lineno}: this is not JSON ({error.msg}).") from None
    except ValueError:
        raise FileError(f"{name} is not readable text.") from None
    except RecursionError:
        raise FileError(f"{name} is nested too deeply.") from None
    return document


def shaped(shape: type[T], document: object, name: str) -> T:
    try:
        return TypeAdapter(shape).validate_python(document)
    except ValidationError as error:
        first = error.errors()[0]
        place = " → ".join(map(str, first["loc"]))
        raise FileError(f"{name}{f', at {place}' if place else ''}: {first['msg']}.") from None
