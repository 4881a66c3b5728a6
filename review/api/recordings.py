"""Recordings, in the API. One is sent in pieces, so that no plain copy reaches the disk."""

import datetime
from typing import Literal
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema, Status
from ninja.errors import HttpError
from ninja.pagination import paginate
from pydantic import NonNegativeInt

from counseling.models import Session
from counseling.reads import find_session
from review.importing.actions import start_recording_upload
from review.importing.drafts import Sound, Track
from review.models.recordings import Recording
from review.recordings import actions, limits, receiving
from review.speech.transcribing import MAX_SPEAKERS
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.api.access import actor
from sage_web.jobs.api import JobOut

router = Router()

BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


class RecordingIn(Schema):
    name: str = Field(min_length=1, max_length=255, description="The file’s, with its ending")
    size: int = Field(gt=0)
    consent: Literal[True] = Field(description="You confirm that the client has consented")
    session: UUID | None = Field(None, description="With none, the recording is transcribed")
    speakers: int = Field(2, ge=1, le=MAX_SPEAKERS)


class RecordingOut(Schema):
    id: UUID
    session: UUID | None = Field(alias="session_id")
    size: int = Field(description="The bytes that have arrived")
    final_size: int | None
    seconds: float
    erase_on: datetime.date
    erased_at: datetime.datetime | None
    job: JobOut | None = Field(None, alias="upload.job")
    page: str | None = Field(
        None, alias="upload.get_absolute_url", description="Where its transcript is confirmed"
    )


def _open_to(member: Membership) -> QuerySet[Recording]:
    ours = Q(session__in=Session.objects.visible_to(member)) | Q(upload__owner=member)
    return Recording.objects.filter(ours).select_related("upload__job")


@router.get("", response=list[RecordingOut])
@paginate
def list_recordings(request: HttpRequest) -> QuerySet[Recording]:
    return _open_to(actor(request, Permission.VIEW_SESSIONS)).order_by(
        "-consent_confirmed_at", "pk"
    )


@router.post("", response={201: RecordingOut})
def begin_recording(request: HttpRequest, recording: RecordingIn) -> Status[Recording]:
    """Makes room for it. The same name and size again go on with an unfinished one."""
    member = actor(request, Permission.IMPORT)
    if recording.session:
        find_session(member, recording.session)
    track = Track(name=recording.name, size=recording.size)
    sound = Sound(tracks=[track], speakers=recording.speakers, session=recording.session)
    return Status(
        201, start_recording_upload(actor=member, sound=sound, transcripts=[]).recordings.get()
    )


@router.get("/{uuid:recording_id}", response=RecordingOut)
def get_recording(request: HttpRequest, recording_id: UUID) -> Recording:
    return get_object_or_404(_open_to(actor(request, Permission.VIEW_SESSIONS)), pk=recording_id)


@router.put(
    "/{uuid:recording_id}/bytes",
    response=RecordingOut,
    openapi_extra={"requestBody": {"content": BYTES, "required": True}},
)
def send_piece(
    request: HttpRequest, recording_id: UUID, offset: Query[NonNegativeInt]
) -> Recording:
    """Sends up to 2 MiB, from `offset`. The last piece starts the check or the transcribing."""
    found, piece = get_recording(request, recording_id), request.read(receiving.PIECE + 1)
    if len(piece) > receiving.PIECE:
        raise ValidationError(f"A piece can have {receiving.PIECE:,} bytes.")
    try:
        receiving.append(actor=actor(request), recording=found, offset=offset, piece=piece)
    except receiving.DiskFullError:
        raise HttpError(507, limits.DISK_FULL) from None
    return found


@router.delete("/{uuid:recording_id}", response={204: None})
def erase_recording(request: HttpRequest, recording_id: UUID) -> Status[None]:
    """Erases a session's recording. Its transcript stays."""
    actions.erase_recording(actor=actor(request), recording=get_recording(request, recording_id))
    return Status(204, None)
