"""The recordings' part of a backup: their files, still encrypted, and the key in the home."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import UUID
from zipfile import ZIP_STORED, ZipFile

from django.db import connection
from django.utils import timezone

from review.models.recordings import Recording, recordings_folder
from review.recordings import keys
from review.recordings.erasing import erase_due
from sage_web.home import written_whole
from sage_web.site.backups import archive, snapshots

KEY = "recording-key"


def pack(packed: ZipFile, snapshot: Path) -> list[str]:
    """Adds the recordings that the snapshot's sessions have. Returns warnings."""
    with snapshots.opened(snapshot):
        is_migrated = Recording._meta.db_table in connection.introspection.table_names()
        wanted = _wanted() if is_migrated else []
    if wanted and keys.key_file().exists():
        packed.write(keys.key_file(), KEY)
    missing = 0
    for pk in wanted:
        try:
            packed.write(_path(pk), _name(pk), ZIP_STORED)
        except FileNotFoundError:
            missing += Recording.objects.kept().filter(pk=pk).exists()  # or it was just erased
    if missing:
        return [f"Recordings whose files are missing, and so are not in it: {missing}."]
    return []


@contextmanager
def unpacked(path: Path, snapshot: Path) -> Iterator[list[str]]:
    """Puts the files in place, and gives warnings. The block puts the upgraded snapshot back.

    If it fails, the folder is left as it was. Afterwards, files of the replaced data are gone, and
    so is every recording whose day has passed since the backup was made.
    """
    before = set(recordings_folder().glob("*"))
    try:
        with archive.reading(path) as packed, snapshots.opened(snapshot):
            names = set(packed.namelist())
            key = packed.read(KEY) if KEY in names else b""
            held = {pk for pk in _wanted() if _name(pk) in names}
            for pk in held:
                recordings_folder().mkdir(mode=0o700, exist_ok=True)
                with packed.open(_name(pk)) as source, written_whole(_path(pk)) as file:
                    shutil.copyfileobj(source, file)  # compares the checksum at the end
            lost = [pk for pk in _wanted() if not _path(pk).exists()]
            Recording.objects.filter(pk__in=lost).update(erased_at=timezone.now(), wrapped_key="")
        warnings = []
        if lost:
            warnings.append(f"Recordings that the backup lacks, now shown as erased: {len(lost)}.")
        yield warnings
    except BaseException:
        _remove(set(recordings_folder().glob("*")) - before)
        raise
    if key:
        with written_whole(keys.key_file()) as file:
            file.write(key)
    erase_due()
    _remove(before - set(map(_path, _wanted())))
    if locked := sum(not _opens(recording) for recording in Recording.objects.kept()):
        warnings.append(
            f"Recordings that cannot be played until SAGE_RECORDING_KEY is set as it was: {locked}."
        )


def _wanted() -> list[UUID]:
    """The ids of the sessions' recordings. It reads few columns, as the table may be older."""
    return list(Recording.objects.kept().exclude(session=None).values_list("pk", flat=True))


def _name(pk: UUID) -> str:
    return f"recordings/{pk}"


def _path(pk: UUID) -> Path:
    return Recording(pk=pk).path


def _remove(paths: set[Path]) -> None:
    """Removes only files that Sage named, so that the folder can be a disk of its own."""
    for path in paths:
        if path.is_file() and re.match(r"\.?[0-9a-f-]{36}\b", path.name):
            path.unlink()


def _opens(recording: Recording) -> bool:
    try:
        return bool(keys.unwrap(recording.wrapped_key))
    except keys.WrongKeyError:
        return False
