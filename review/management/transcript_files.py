"""Reads the transcript file that a command is given, and names it in every error."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import CommandError

from counseling.engine.dialogue import Dialogue
from counseling.language.hub import ModelError
from review.transcripts import files, limits
from review.transcripts.errors import TranscriptError


def read_file(path: Path, **columns: Any) -> list[Dialogue]:
    with path.open("rb") as file:
        data = file.read(limits.FILE_BYTES + 1)
    return files.parse(path.name, data).transcripts(**columns)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CommandError(f"{error.filename or path}: {error.strerror or error}.") from error
    except (TranscriptError, ModelError) as error:
        raise CommandError(f"{path}: {error}") from error
    except ValidationError as error:
        raise CommandError(error.message) from error
