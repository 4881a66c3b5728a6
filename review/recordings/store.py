"""Makes, opens and finds recordings. Nothing else touches their files' content."""

import datetime
import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import BinaryIO
from uuid import UUID

from django.utils import timezone

from counseling.models import Session
from review.models.recordings import DEFAULT_DAYS, Recording, Retention, recordings_folder
from review.recordings import converting, keys
from review.recordings.converting import Conversion
from review.recordings.sealed import open_sealed
from review.speech import media
from sage_web.accounts.models import Membership


def recording_of(session: Session) -> Recording | None:
    """The session's recording, if one can be played."""
    return Recording.objects.kept().filter(session=session).first()


def days_kept(team_id: UUID) -> int:
    chosen = Retention.objects.filter(team_id=team_id).first()
    return chosen.days if chosen else DEFAULT_DAYS


def erasure_date(team_id: UUID) -> datetime.date:
    """The day on which a recording that is uploaded today is erased."""
    return timezone.localdate() + datetime.timedelta(days_kept(team_id))


def new_recording(uploader: Membership, **fields: object) -> Recording:
    """An empty, unsaved recording. The uploader has just confirmed the client's consent."""
    return Recording(
        uploaded_by=uploader,
        consent_confirmed_at=timezone.now(),
        erase_on=erasure_date(uploader.team_id),
        wrapped_key=keys.new_wrapped_key(),
        **fields,
    )


def copy_for(original: Recording, **fields: object) -> Recording:
    """An empty recording to convert the original into, with the same consent and last day."""
    copy = new_recording(original.uploaded_by, **fields)
    copy.consent_confirmed_at, copy.erase_on = original.consent_confirmed_at, original.erase_on
    return copy


@contextmanager
def opened(recording: Recording, *, write: bool = False) -> Iterator[BinaryIO]:
    """Its plain bytes, as a seekable file. Raises `OSError` if the file or key is lost or damaged.

    Whoever writes must then save the new `size`.
    """
    if write:
        recordings_folder().mkdir(mode=0o700, exist_ok=True)
    key = keys.unwrap(recording.wrapped_key)
    with open_sealed(recording.path, key, recording.size, write=write) as file:
        yield file


@contextmanager
def all_opened(recordings: Sequence[Recording]) -> Iterator[list[BinaryIO]]:
    with ExitStack() as stack:
        yield [stack.enter_context(opened(recording)) for recording in recordings]


def read(recording: Recording, part: range) -> bytes:
    """Those of its plain bytes. Raises `OSError`, as `opened` does."""
    with opened(recording) as file:
        file.seek(part.start)
        return file.read(len(part))


def examine(recording: Recording) -> None:
    """Fills in its length and type. Raises `TranscriptError` if damaged, silent or too long."""
    with opened(recording) as file:
        found = media.probe(file)
    recording.seconds, recording.content_type = found.seconds, found.media_type


def fill(
    target: Recording, how: Conversion, files: Sequence[BinaryIO]
) -> Generator[float, None, None]:
    """Writes the files into an empty recording, yielding the seconds done. The caller saves it."""
    try:
        with opened(target, write=True) as file:
            yield from converting.convert(how, files, file)
            target.size = target.final_size = file.seek(0, os.SEEK_END)
        examine(target)
    except BaseException:
        target.path.unlink(missing_ok=True)
        raise
