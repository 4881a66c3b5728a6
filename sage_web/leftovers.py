"""Erases the copies of deleted text that outlast its rows: SQLite's journal, and snapshots."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.db import connection
from filelock import FileLock, Timeout

SNAPSHOT = "snapshot-"
PATIENCE = 250  # milliseconds to wait for readers, during which nobody can write
STILL_READ = (
    "A backup or another program is reading the database. The text leaves Sage’s files "
    "within a minute of its end, but a backup that has begun will hold it."
)


@contextmanager
def scratch_snapshot() -> Iterator[Path]:
    """A place for a copy of the database, in the home so that health data goes nowhere new.

    Its lock dies with the process, which is how `erase_leftovers` knows an abandoned one.
    """
    with _snapshot_lock():
        _remove_snapshots()
        with TemporaryDirectory(prefix=SNAPSHOT, dir=settings.SAGE_HOME) as folder:
            yield Path(folder, "sage.sqlite3")


def erase_leftovers() -> bool:
    """Erases what deleted rows leave behind. False if a backup or a transaction needs some."""
    return all([_erase_abandoned_snapshots(), _empty_journal()])


def _snapshot_lock() -> FileLock:
    return FileLock(settings.SAGE_HOME / "snapshot.lock")


def _remove_snapshots() -> None:
    """Removes the folders that `scratch_snapshot` makes, and leaves a copy made by hand."""
    for folder in settings.SAGE_HOME.glob(f"{SNAPSHOT}????????/"):
        is_private = folder.stat().st_mode & 0o077 == 0
        if is_private and all(file.name.startswith("sage.sqlite3") for file in folder.iterdir()):
            shutil.rmtree(folder)


def _erase_abandoned_snapshots() -> bool:
    try:
        with _snapshot_lock().acquire(blocking=False):
            _remove_snapshots()
    except Timeout:
        return False
    return True


def _empty_journal() -> bool:
    """Empties SQLite's journal, which is when it overwrites deleted rows (secure_delete)."""
    if connection.vendor != "sqlite":
        return True
    if connection.in_atomic_block:
        return False
    with connection.cursor() as cursor:
        (usual,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {PATIENCE}")
        try:
            is_busy, *_ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual}")
    return not is_busy
