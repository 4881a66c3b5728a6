"""Annotations, in the API."""

import datetime
from typing import Literal
from uuid import UUID, uuid4

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from counseling.models import Turn
from counseling.reads import find_session, get_session
from review.annotating import actions
from review.annotating.forms import MAX_NOTE
from review.instruments.catalog import current_instruments
from review.models.annotations import Annotation
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.api.access import actor

router = Router()


class Place(Schema):
    session: UUID
    turn: int = Field(ge=1, lt=2**31, description="Its position, as the transcript shows it")
    span: tuple[int, int] | None = Field(None, description="In code points")

    def find(self, member: Membership) -> Turn:
        return get_object_or_404(find_session(member, self.session).turns, position=self.turn)


class NoteIn(Place):
    kind: Literal["comment", "rewording"] = "comment"
    text: str = Field(pattern=r"\S", max_length=MAX_NOTE)
    parent: UUID | None = Field(None, description="The note that this replies to")
    id: UUID = Field(
        default_factory=uuid4, description="Give one, and a repeat makes no second note"
    )


class CodeIn(Place):
    code_set: str = Field(description="An instrument’s slug")
    code: str


class AnnotationOut(Schema):
    id: UUID
    turn: int = Field(alias="turn.position")
    kind: Annotation.Kind
    span: tuple[int, int] | None
    text: str
    code_set: str
    code: str
    from_suggestion: bool
    coder: str = Field(alias="byline")
    parent: UUID | None = Field(alias="parent_id")
    created_at: datetime.datetime


@router.get("", response=list[AnnotationOut])
@paginate
def list_annotations(request: HttpRequest, session: UUID) -> QuerySet[Annotation]:
    member = actor(request, Permission.VIEW_SESSIONS)
    found = Annotation.objects.visible_to(member).filter(turn__session=get_session(member, session))
    return found.select_related("turn", "author__user").order_by(
        "turn__position", "created_at", "pk"
    )


@router.post("/notes", response={201: AnnotationOut})
def write_note(request: HttpRequest, note: NoteIn) -> Status[Annotation]:
    member = actor(request, Permission.ANNOTATE)
    actions.write_note(
        actor=member,
        turn=note.find(member),
        note_id=note.id,
        kind=note.kind,
        span=note.span,
        parent_id=note.parent,
        text=note.text.strip(),
    )
    return Status(201, member.annotations.get(pk=note.id))


@router.post("/codes", response={201: AnnotationOut})
def give_code(request: HttpRequest, code: CodeIn) -> Status[Annotation]:
    member = actor(request, Permission.ANNOTATE)
    turn, (start, end) = code.find(member), code.span or (None, None)
    instrument = get_object_or_404(current_instruments(member.team), slug=code.code_set)
    actions.set_code(
        actor=member, turn=turn, instrument=instrument, label=code.code, span=code.span
    )
    given = member.annotations.filter(turn=turn, instrument=instrument, code=code.code)
    return Status(201, given.get(start=start, end=end))


@router.delete("/{uuid:annotation_id}", response={204: None})
def remove_annotation(request: HttpRequest, annotation_id: UUID) -> Status[None]:
    """Removes an annotation of your own."""
    member = actor(request, Permission.ANNOTATE)
    found = get_object_or_404(Annotation.objects.visible_to(member), pk=annotation_id)
    if found.author != member:
        raise PermissionDenied
    if found.instrument:
        actions.set_code(
            actor=member,
            turn=found.turn,
            instrument=found.instrument,
            label=found.code,
            span=found.span,
            on=False,
        )
    else:
        actions.write_note(actor=member, turn=found.turn, note_id=found.pk, text="")
    return Status(204, None)
