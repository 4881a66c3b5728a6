"""The backup's file. Every later release must read it, so add to its layout and change nothing."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from sage_web.home import written_whole
from sage_web.site.backups.encryption import encrypting
from sage_web.site.backups.errors import BackupError, damage_explained

FORMAT = b"Sage backup, format 1\n"


@contextmanager
def packing(
    path: Path, database: Path, secret_key: str, passphrase: str | None = None
) -> Iterator[ZipFile]:
    """Writes a backup, to which the block may add files. It appears when the block ends."""
    with (
        written_whole(path) as file,
        nullcontext(file) if passphrase is None else encrypting(file, passphrase) as target,
        ZipFile(target, "w", ZIP_DEFLATED) as archive,
    ):
        archive.writestr("format", FORMAT)
        archive.writestr("secret-key", secret_key)
        archive.write(database, "sage.sqlite3")
        yield archive


@contextmanager
def reading(path: Path) -> Iterator[ZipFile]:
    with damage_explained(path), ZipFile(path) as archive:
        if archive.read("format") != FORMAT:
            raise BackupError(f"{path} is from a newer release of Sage. Upgrade first.")
        yield archive


def unpack(path: Path, database: Path) -> str:
    """Writes the database to this file, checks it, and returns the secret key."""
    with reading(path) as archive:
        with archive.open("sage.sqlite3") as packed, database.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)  # compares the checksum at the end
        with closing(sqlite3.connect(database)) as copy:
            copy.execute("SELECT 1 FROM accounts_team")
            if copy.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
                raise sqlite3.DatabaseError
        return archive.read("secret-key").decode()
