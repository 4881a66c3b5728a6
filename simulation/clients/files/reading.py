"""Reads whole clients: Sage's own exports, and the published ECAs data set."""

import logging
from collections.abc import Callable
from functools import cache
from pathlib import Path

from simulation.clients.files.documents import FileError, parse, shaped
from simulation.clients.files.published import PORTRAIT, read_published
from simulation.clients.intake import DATA
from simulation.clients.person import Person

MAX_PARTS = 10_000
_log = logging.getLogger(__name__)


def read_export(data: bytes, name: str) -> Person:
    document = parse(data, name)
    if not isinstance(document, dict) or "format" not in document:
        raise FileError(f"{name} is not a client that Sage exported.")
    person = shaped(Person, document, name)
    if len(person.parts) > MAX_PARTS:
        raise FileError(f"{name} has more than {MAX_PARTS:,} parts.")
    return person


def write_export(person: Person) -> str:
    return person.model_dump_json(indent=1) + "\n"


def read_clients(path: Path, report: Callable[[str], object] = _log.warning) -> list[Person]:
    """Reads an export, a folder of exports, or any folder with the published set's profiles.

    `report` is told which fields of the published set are left out, and none of their words.
    """
    if portraits := sorted(path.rglob(PORTRAIT)) or [path] * (path.name == PORTRAIT):
        return [read_published(portrait.resolve(), report) for portrait in portraits]
    files = sorted(path.glob("*.json")) if path.is_dir() else [path]
    if not files:
        raise FileError(f"{path} holds no {PORTRAIT} and no exported client.")
    return [read_export(file.read_bytes(), str(file)) for file in files]


@cache
def load_examples() -> dict[str, Person]:
    """The generated clients that come with Sage, by the id of their intake record."""
    return {person.intake.id: person for person in read_clients(DATA / "examples")}
