"""Takes an upload's recording from its last byte to the preview: check, prepare, transcribe.

Checking is quick work, so that a bad file is refused at once. The rest is long work, which has a
worker of its own, so that it never stands between a session and its screening for risk.
"""

import errno
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from uuid import UUID

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction

from counseling.backends import give_way_to_chats
from counseling.language.hub import ModelError
from counseling.models import Session
from counseling.tasks import screen_sessions
from review.importing import drafts
from review.importing.drafts import Sound
from review.models.imports import Upload
from review.models.recordings import Recording
from review.recordings import converting, heard, limits, store
from review.recordings.actions import attach
from review.recordings.converting import Conversion
from review.recordings.erasing import remove_files
from review.speech import transcribing
from review.transcripts.errors import TranscriptError
from sage_web.jobs.actions import start_job
from sage_web.jobs.kinds import LONG_SLICE, JobError, JobKind, Progress, Steps, job_kind
from sage_web.jobs.models import Job, Queue

TOTAL = 1000  # steps of a progress bar
_editing = partial(drafts.editing, step=Upload.Step.PREPARING)


def start_checking(upload: Upload) -> None:
    """Starts the job that checks a recording. Call it in a transaction, once all has arrived."""
    receiving = Upload.objects.filter(pk=upload.pk, step=Upload.Step.RECEIVING)
    if receiving.update(step=Upload.Step.PREPARING):
        _start(check_recording, upload)


@job_kind("check-recording", Queue.QUICK)
def check_recording(job: Job) -> Steps:
    with _working(job) as (upload, sound, tracks):
        for done, (track, recording) in enumerate(zip(sound.tracks, tracks, strict=True)):
            yield Progress(done, len(tracks))
            try:
                store.examine(recording)
            except TranscriptError as error:
                raise JobError(f"{track.name}: {error}") from error
            recording.save(update_fields=["seconds", "content_type"])
        is_ready = _conversion(sound, tracks) is Conversion.NONE
        sound.played = tracks[0].pk if is_ready else None
        with _editing(upload) as draft:
            draft.sound = sound
        if not is_ready or (sound.to_transcribe and not heard.speech_models().ready()):
            _go_on(job, prepare_recording)
        else:
            _go_on(job, transcribe_recording if sound.to_transcribe else None)


@job_kind("prepare-recording", Queue.LONG)
def prepare_recording(job: Job) -> Steps:
    """Prepares a recording, in a job of its own so that transcribing's time left is right."""
    with _working(job) as (upload, sound, tracks):
        if not sound.played:
            longest = max(track.seconds for track in tracks) or 1
            played = store.copy_for(tracks[0], upload=upload)
            played.save()
            how = _conversion(sound, tracks)
            limits.check_room(tracks[0].size if how is Conversion.INDEX else 0)
            with (
                store.all_opened(tracks) as files,
                closing(store.fill(played, how, files)) as steps,
            ):
                for seconds in steps:
                    yield Progress(min(int(TOTAL * seconds / longest), TOTAL), TOTAL)
            played.save(update_fields=["size", "final_size", "seconds", "content_type"])
            sound.played = played.pk
            with _editing(upload) as draft:
                draft.sound = sound
        if sound.to_transcribe and not heard.speech_models().ready():
            yield Progress(0, 0, "Downloading the speech models. This happens once.")
            heard.speech_models().prepare()
        _go_on(job, transcribe_recording if sound.to_transcribe else None)


@job_kind("transcribe", Queue.LONG, slice_seconds=LONG_SLICE)
def transcribe_recording(job: Job) -> Steps:
    with _working(job) as (upload, sound, tracks):
        results = heard.load(upload, sound)
        options = transcribing.Options(sound.speakers, sound.language, heard.speech_models())
        with store.all_opened(tracks) as files:
            for step in transcribing.listen(files, options, tuple(results)):
                if step.result:
                    heard.save(upload, sound, len(results), step.result)
                    results.append(step.result)
                yield Progress(int(TOTAL * step.share), TOTAL, pausable=bool(step.result))
                _give_way()
        with _editing(upload) as draft:
            heard.write_transcript(upload, draft)
        _go_on(job, None)


LABELS = {
    check_recording: "Checking the recording",
    prepare_recording: "Preparing the recording",
    transcribe_recording: "Transcribing the recording",
}


@contextmanager
def _working(job: Job) -> Iterator[tuple[Upload, Sound, list[Recording]]]:
    """Gives the upload and its files, and puts whatever goes wrong into words for its owner."""
    try:
        upload = Upload.objects.get(pk=job.params["upload"], step=Upload.Step.PREPARING, job=job)
        sound = drafts.load(upload).sound
        assert sound
        tracks = [upload.recordings.get(pk=track.id) for track in sound.tracks]
        # Any other is a conversion that was interrupted.
        _drop(upload, but=[sound.played, *(track.pk for track in tracks)])
        yield upload, sound, tracks
    except (Upload.DoesNotExist, Recording.DoesNotExist):
        raise JobError("The upload has moved on, was discarded or has expired.") from None
    except (TranscriptError, ModelError) as error:
        raise JobError(str(error)) from error
    except ValidationError as error:
        raise JobError(" ".join(error.messages)) from error
    except (PermissionDenied, Session.DoesNotExist):
        raise JobError("The session is gone, or you may no longer change it.") from None
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        raise JobError(
            limits.DISK_FULL if is_full else f"The recording cannot be read. {error}"
        ) from error


def _conversion(sound: Sound, tracks: list[Recording]) -> Conversion:
    with store.all_opened(tracks) as files:
        return converting.needed_for(files, from_browser=sound.tracks[0].size is None)


def _give_way() -> None:
    """Waits for chats and risk screening, which get the processor first."""
    give_way_to_chats()
    while Job.objects.alive().filter(kind=screen_sessions.name).exists():
        time.sleep(1)


@transaction.atomic
def _go_on(job: Job, kind: JobKind | None) -> None:
    """Starts the next job. With none left, opens the preview or gives the session its recording."""
    upload = Upload.objects.select_for_update().get(job=job, step=Upload.Step.PREPARING)
    if kind:
        return _start(kind, upload)
    sound = drafts.load(upload).sound
    assert sound
    _drop(upload, but=[sound.played])
    upload.step, upload.job = Upload.Step.PREVIEW, None
    if sound.session:
        session = Session.objects.get(pk=sound.session)
        attach(actor=upload.owner, recording=upload.recordings.get(), session=session)
        upload.sessions.add(session)
        upload.step = Upload.Step.DONE
        transaction.on_commit(partial(drafts.erase, upload.folder))
    upload.save()
    return None


def _drop(upload: Upload, *, but: list[UUID | None]) -> None:
    if upload.recordings.exclude(pk__in=list(filter(None, but))).update(upload=None):
        transaction.on_commit(remove_files, robust=True)


def _start(kind: JobKind, upload: Upload) -> None:
    params, url = {"upload": str(upload.pk)}, upload.get_absolute_url()
    job = start_job(kind, actor=upload.owner, label=LABELS[kind], params=params, result_url=url)
    Upload.objects.filter(pk=upload.pk).update(job=job)
