"""Takes in a recording piece by piece. static/review/uploading.js is the page's side of it.

Every request is safe to repeat, and is answered with how many bytes the server holds.
"""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils import timezone
from filelock import FileLock

from review.models.imports import Upload
from review.models.recordings import Recording
from review.recordings import limits, store
from review.recordings.jobs import start_checking
from review.recordings.sealed import BLOCK, DamagedFileError
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission

# Below FILE_UPLOAD_MAX_MEMORY_SIZE, above which Django puts a request's body on the disk, plain.
PIECE = 2 * 1024 * 1024
QUIET = timedelta(seconds=15)  # after which a recorder that sends nothing counts as closed


class DiskFullError(Exception):
    """The piece was not stored. It can be sent again."""


def append(*, actor: Membership, recording: Recording, offset: int, piece: bytes) -> None:
    """Stores what is new in a piece. What is not new must be what was sent before."""
    if recording.session_id:  # this repeats the last piece, whose answer was lost
        return
    with _receiving(actor, recording) as upload:
        if offset > recording.size:
            return
        if offset + len(piece) > (recording.final_size or limits.MAX_BYTES):
            raise ValidationError(
                "The upload has been finished without this part."
                if recording.final_size
                else f"A recording can have up to {limits.STATED}."
            )
        known = piece[: recording.size - offset]
        if known and known != store.read(recording, range(offset, offset + len(known))):
            raise ValidationError(
                "This is not the file whose upload was begun. Discard that one, and try again."
            )
        if new := piece[len(known) :]:
            _write(recording, new)
            _save_progress(upload, recording)


def finish(*, actor: Membership, recording: Recording, size: int | None = None) -> None:
    """Ends a browser's recording. Its recorder gives the `size`; nobody else knows it."""
    with _receiving(actor, recording) as upload:
        if recording.is_complete:
            return
        if recording.final_size or size not in (None, recording.size):
            raise ValidationError("Not all of the recording has arrived.")
        if not recording.size:
            raise ValidationError("Nothing was recorded.")
        if size is None and timezone.now() - upload.changed_at < QUIET:
            raise ValidationError("It is still being recorded in another tab. Stop it there.")
        if not _is_last_block_whole(recording):
            recording.size = (recording.size - 1) // BLOCK * BLOCK
        recording.final_size = recording.size
        _save_progress(upload, recording)


@contextmanager
def _receiving(actor: Membership, recording: Recording) -> Iterator[Upload]:
    """Locks an upload by a file, since on SQLite a row's lock would hold up every other write."""
    actor.require(Permission.IMPORT)
    if not recording.upload or recording.upload.owner_id != actor.pk:
        raise PermissionDenied
    with FileLock(recording.upload.folder / f"{recording.pk}.lock"):
        try:
            recording.refresh_from_db()
            yield Upload.objects.get(recordings=recording)
        except (Recording.DoesNotExist, Upload.DoesNotExist):
            raise ValidationError("The upload has been discarded.") from None


def _is_last_block_whole(recording: Recording) -> bool:
    """Whether the last block is whole. Appending writes it again, so a power cut can damage it."""
    try:
        return bool(store.read(recording, range(recording.size - 1, recording.size)))
    except DamagedFileError:
        return False


def _write(recording: Recording, data: bytes) -> None:
    if limits.free_bytes() < len(data):
        raise DiskFullError
    try:
        with store.opened(recording, write=True) as file:
            file.seek(recording.size)
            file.write(data)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise DiskFullError from error
        raise
    recording.size += len(data)


@transaction.atomic
def _save_progress(upload: Upload, recording: Recording) -> None:
    if not Upload.objects.filter(pk=upload.pk).update(changed_at=timezone.now()):
        recording.path.unlink(missing_ok=True)  # it was erased, and the write has made it anew
        raise Upload.DoesNotExist
    recording.save(update_fields=["size", "final_size"])
    if all(track.is_complete for track in upload.recordings.all()):
        start_checking(upload)
