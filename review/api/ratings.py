"""Ratings, in the API: a study's for its lead, and a rater's own items."""

import datetime
from uuid import UUID

from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile
from ninja.pagination import paginate
from pydantic import StrictInt, StrictStr

from review.analysis.sheets import MAX_BYTES
from review.api.studies import StudyOut, get_study
from review.instruments.answers import AnswerForm, as_fields
from review.instruments.schema import Question
from review.models.studies import Assignment, Study
from review.studies import reads
from review.studies.actions import collecting, rating, running
from review.studies.blinding import show_passages
from review.studies.questions import asked
from review.studies.responses import Answer, Response, responses
from sage_web.accounts.roles import Permission
from sage_web.api.access import actor
from sage_web.saving import checked

router = Router()

Answers = dict[str, StrictInt | StrictStr | None]


class RatingOut(Schema):
    item: str = Field(alias="unit")
    rater: str
    session: UUID | None = Field(None, alias="session.pk")
    condition: str
    answers: dict[str, Answer]
    winner: str
    seconds: int | None
    flag: str
    submitted_at: datetime.datetime

    @staticmethod
    def resolve_rater(response: Response) -> str:
        return str(response.rater)


class Assigned(Schema):
    id: UUID
    study: str = Field(alias="rater.study.title")
    submissions: int


class PassageOut(Schema):
    heading: str
    context: str
    turns: list[tuple[str, str]] = Field(description="Each a role and a text")


class ItemOut(Schema):
    instructions: str
    passages: list[PassageOut]
    questions: list[Question]
    answers: Answers


class RatingIn(Schema):
    answers: Answers = Field(description="By question key. Null is “Unable to judge”")


@router.get("", response=list[RatingOut])
@paginate
def list_ratings(request: HttpRequest, study: UUID) -> list[Response]:
    """A row for each rater and item, and for each side of a comparison."""
    found = get_study(request, study)
    running.unblind(actor=actor(request), study=found, to="answers")
    return [row for part in found.parts.select_related("instrument") for row in responses(part)]


@router.post("/files", response={201: StudyOut})
def import_ratings(
    request: HttpRequest, title: Form[str], file: File[UploadedFile]
) -> Status[Study]:
    """A long CSV of ratings that were collected elsewhere becomes a locked study."""
    member = actor(request, Permission.RUN_STUDIES)
    if not title.strip() or len(title) > 200 or "\0" in title:
        raise ValidationError("Give a title of up to 200 characters.")
    study = collecting.import_ratings(actor=member, title=title, data=file.read(MAX_BYTES + 1))
    return Status(201, get_study(request, study.pk))


@router.get("/mine", response=list[Assigned])
@paginate
def list_assignments(request: HttpRequest) -> QuerySet[Assignment]:
    mine = Assignment.objects.filter(rater__in=reads.places(actor(request, Permission.RATE)))
    return mine.select_related("rater__study").order_by("rater", "order")


@router.get("/mine/{uuid:assignment_id}", response=ItemOut)
def read_item(request: HttpRequest, assignment_id: UUID) -> ItemOut:
    """Reads an item, as blinded as on the rating page."""
    member = actor(request, Permission.RATE)
    duty = reads.get_assignment(member, assignment_id)
    if duty.rater.needs_consent:
        raise PermissionDenied("This study asks for your consent first. Give it in the browser.")
    shown = show_passages(member, duty.item, swapped=duty.swapped)
    return ItemOut(
        instructions=duty.item.part.instructions,
        passages=[
            PassageOut(
                heading=each.heading,
                context=each.context,
                turns=[
                    (role, text) for (role, _), text in zip(each.turns, each.texts, strict=True)
                ],
            )
            for each in shown
        ],
        questions=list(asked(duty.item.part).questions),
        answers=dict(duty.answers),
    )


@router.put("/mine/{uuid:assignment_id}", response=Assigned)
def submit_rating(request: HttpRequest, assignment_id: UUID, given: RatingIn) -> Assignment:
    """Submits complete answers, in place of any earlier ones."""
    member = actor(request, Permission.RATE)
    duty = reads.get_assignment(member, assignment_id)
    form = AnswerForm(asked(duty.item.part), as_fields(given.answers))
    if unknown := given.answers.keys() - form.fields.keys():
        raise ValidationError(f"There is no question {min(unknown)}.")
    checked(form)
    rating.submit_rating(actor=member, assignment=duty, answers=form.answers)
    return duty
