"""Sessions, in the API."""

import datetime
from collections.abc import Sequence
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, JsonResponse
from ninja import Field, File, Query, Router, Schema, Status, UploadedFile
from ninja.pagination import paginate

from counseling.engine.dialogue import Dialogue
from counseling.engine.utterances import FieldValue, Speaker
from counseling.models import Session
from counseling.reads import find_session, get_session
from counseling.records.deleting import delete_sessions
from review.annotating.filters import SessionFilter
from review.importing import duplicates
from review.importing.export import session_lines
from review.importing.storing import store_transcripts
from review.transcripts import files, limits
from review.transcripts.casting import cast, gather
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.api.access import actor
from sage_web.saving import checked

router = Router()

A_RECORD = {"application/json": {"schema": {"$ref": "#/components/schemas/Dialogue"}}}


class Filter(Schema):
    """The session list's filters."""

    q: str = Field("", description="Words in the title, the case or a turn")
    source: str = ""
    risk: str = Field("", description="open, flagged, unscreened, or a kind of risk")
    scheme: str = ""
    experiment: str = Field("", description="Its label")
    run: UUID | None = Field(None, description="An experiment’s id")
    client: str = ""
    field: str = Field("", description="An imported field, as name=value")
    since: datetime.date | None = None
    until: datetime.date | None = None

    def sessions(self, viewer: Membership) -> QuerySet[Session]:
        checked(form := SessionFilter(self.model_dump(exclude_defaults=True), viewer=viewer))
        return form.sessions()


class Listed(Schema):
    id: UUID
    title: str
    date: datetime.date
    source: Session.Source
    case_label: str
    scheme: str
    model: str
    client: str = Field(alias="client_label")
    seed: int | None
    in_progress: bool
    fields: dict[str, FieldValue]


class Roles(Schema):
    """Speakers' labels, where they do not say their role."""

    counselor: list[str] = []
    client: list[str] = []
    other: list[str] = []


class Imported(Schema):
    id: UUID
    title: str
    is_duplicate: bool = Field(description="It was stored before, and not again")
    remarks: list[str] = Field(description="What the reader had to decide or leave out")


@router.get("", response=list[Listed])
@paginate
def list_sessions(request: HttpRequest, where: Query[Filter]) -> QuerySet[Session]:
    found = where.sessions(actor(request, Permission.VIEW_SESSIONS))
    return found.select_related("case").order_by("-date", "-created_at", "pk")


@router.post(
    "",
    response={201: list[Imported]},
    openapi_extra={"requestBody": {"content": A_RECORD, "required": True}},
)
def add_sessions(request: HttpRequest, roles: Query[Roles]) -> Status[list[Imported]]:
    """Imports one record, a list of them, or any JSON that imports. Nothing is de-identified."""
    member = actor(request, Permission.IMPORT)
    return Status(201, _store(member, files.read("Session.json", request.body), roles))


@router.post("/files", response={201: list[Imported]})
def import_file(
    request: HttpRequest, file: File[UploadedFile], roles: Query[Roles]
) -> Status[list[Imported]]:
    """Imports any transcript file that the import page takes. Nothing is de-identified."""
    member = actor(request, Permission.IMPORT)
    found = files.read(file.name or "", file.read(limits.FILE_BYTES + 1))
    return Status(201, _store(member, found, roles))


@router.get("/{uuid:session_id}", response=Dialogue)
def read_session(request: HttpRequest, session_id: UUID) -> JsonResponse:
    """The record that an export holds, with the annotations that you may read."""
    member = actor(request, Permission.VIEW_SESSIONS)
    session = get_session(member, session_id)
    [(_, line)] = session_lines(member, Session.objects.filter(pk=session.pk))
    return JsonResponse(line)


@router.delete("/{uuid:session_id}", response={204: None})
def delete_session(request: HttpRequest, session_id: UUID) -> Status[None]:
    """Deletes a session, with its recording, annotations and ratings."""
    delete_sessions(actor=actor(request), sessions=[find_session(actor(request), session_id)])
    return Status(204, None)


def _store(member: Membership, found: Sequence[Dialogue], roles: Roles) -> list[Imported]:
    parts = {label: Speaker(role) for role, labels in roles for label in labels}
    ready = [gather(cast(transcript, parts), parts) for transcript in found]
    if uncast := {turn.label for each in ready for turn in each.turns if not turn.speaker}:
        raise ValidationError(f"Give “{min(uncast)}” a role, as with ?counselor={min(uncast)}.")
    prints = list(map(duplicates.fingerprint, ready))
    earlier = duplicates.stored_before(member, prints)
    fresh = [each for each, key in zip(ready, prints, strict=True) if key not in earlier]
    stored = iter(store_transcripts(actor=member, transcripts=fresh))
    return [
        Imported(
            id=(session := earlier.get(key) or next(stored)).pk,
            title=session.title,
            is_duplicate=key in earlier,
            remarks=[*each.warnings, *map(str, each.left_out)],
        )
        for each, key in zip(ready, prints, strict=True)
    ]
