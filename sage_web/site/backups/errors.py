"""Why a backup or a restore stopped, in words that quote none of the data."""

import errno
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile

from django.core.management import CommandError
from django.db import DatabaseError
from pyrage import DecryptError

ZIP_DAMAGE = (BadZipFile, EOFError, KeyError, RuntimeError, ValueError, zlib.error)


class BackupError(CommandError):
    """A backup or restore failed, and nothing was changed."""


@contextmanager
def damage_explained(path: Path) -> Iterator[None]:
    damaged = BackupError(f"{path} is damaged, or is not a backup of Sage.")
    try:
        yield
    except (*ZIP_DAMAGE, DecryptError, sqlite3.Error):
        raise damaged from None
    except OSError as error:
        if error.errno == errno.EINVAL:  # with bytes missing, a member starts before the file does
            raise damaged from None
        raise


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BackupError(f"{error.filename or 'The disk'}: {error.strerror}.") from None
    except (DatabaseError, sqlite3.Error) as error:
        kind = type(error.__cause__ or error).__name__  # its message can quote a row
        raise BackupError(
            f"The database failed ({kind}), and nothing was changed. Is it running, with room?"
        ) from None
