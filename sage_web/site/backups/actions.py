"""Backing up and restoring a whole installation."""

import os
import shutil
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, connection

from review.models.imports import Upload
from sage_web.accounts.models import User
from sage_web.home import replace_secret_key
from sage_web.leftovers import erase_leftovers, scratch_snapshot
from sage_web.site.backups import archive, encryption, recordings, snapshots
from sage_web.site.backups.errors import BackupError


def back_up(path: Path, *, passphrase: str | None = None) -> list[str]:
    """Writes a backup, and returns warnings. Uploads stay out: they may not be de-identified."""
    if path.exists():
        raise BackupError(f"{path} exists already. Give a new name.")
    if not path.parent.is_dir():
        raise BackupError(f"There is no folder {path.parent}.")
    if User._meta.db_table not in connection.introspection.table_names():
        raise BackupError("There is nothing to back up. Are SAGE_HOME and DATABASE_URL right?")
    with _scratch_file() as snapshot:
        snapshots.take(snapshot)
        with archive.packing(path, snapshot, settings.SECRET_KEY, passphrase) as packed:
            warnings = recordings.pack(packed, snapshot)
    erase_leftovers()  # of any session that was deleted meanwhile
    return warnings


def restore(path: Path, *, replace: bool = False, passphrase: str | None = None) -> list[str]:
    """Restores a backup once it has proved sound, and returns warnings."""
    if not replace and _holds_data():
        raise BackupError(
            "This installation holds data already. Back it up, then pass --replace to overwrite it."
        )
    if _is_in_use():
        raise BackupError("Sage is running on this database. Stop its processes first.")
    warnings = []
    with _scratch_file() as snapshot:
        if passphrase is not None:
            path = _decrypted(path, passphrase, beside=snapshot)
        secret_key = archive.unpack(path, snapshot)
        snapshots.upgrade(snapshot)
        with snapshots.opened(snapshot):
            unfinished = Upload.objects.exclude(step=Upload.Step.DONE)
            if count := unfinished.count():
                unfinished.delete()
                warnings.append(f"Unfinished imports need their files uploaded again: {count}.")
        with recordings.unpacked(path, snapshot) as of_recordings:
            snapshots.put_back(snapshot)
        warnings += of_recordings
    replace_secret_key(settings.SAGE_HOME, secret_key)
    if os.environ.get("SAGE_SECRET_KEY", "") not in ("", secret_key):
        warnings.append(
            "SAGE_SECRET_KEY differs from the backup's key. Unset it, or Sage will not recognise "
            "a transcript that it has imported before."
        )
    return warnings


def _decrypted(path: Path, passphrase: str, *, beside: Path) -> Path:
    """The ordinary backup inside an encrypted one, named so that it is erased with the snapshot."""
    if not encryption.is_encrypted(path):  # it may have been put in an encrypted one's place
        raise BackupError(f"{path} is not encrypted. If you expect that, give no passphrase.")
    if (size := path.stat().st_size) > shutil.disk_usage(beside.parent).free:
        raise BackupError(f"Decrypting needs {size / 1e9:.1f} GB free in {settings.SAGE_HOME}.")
    plain = beside.with_name(f"{beside.name}.zip")
    encryption.decrypt(path, passphrase, plain)
    return plain


@contextmanager
def _scratch_file() -> Iterator[Path]:
    """A scratch file that is removed even on a signal to stop, which would skip all clearing up."""

    def stop(number: int, frame: object) -> None:
        raise SystemExit(128 + number)

    usual = signal.signal(signal.SIGTERM, stop)
    try:
        with scratch_snapshot() as snapshot:
            yield snapshot
    finally:
        signal.signal(signal.SIGTERM, usual)


def _holds_data() -> bool:
    try:
        tables = connection.introspection.table_names()
        return User.objects.exists() if User._meta.db_table in tables else bool(tables)
    except DatabaseError:
        if connection.vendor != "sqlite":
            raise
        return True  # a damaged file, from which something may yet be saved


def _is_in_use() -> bool:
    if connection.vendor == "sqlite":
        return False  # the command holds the lock that `sage up` takes
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database()"
            " AND application_name LIKE 'sage-%'"
            " AND application_name <> current_setting('application_name')"
        )
        return cursor.fetchone() is not None
