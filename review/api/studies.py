"""Studies and their results, in the API."""

import datetime
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from review.api.results import StudyResults, results_of
from review.api.sessions import Filter
from review.models.studies import Part, Study
from review.studies import judging, reads
from review.studies.actions import drafting, running
from review.studies.exports import FORMATS, export_study
from review.studies.forms import NewStudyForm
from review.studies.presets import CHATBOTS, PRESETS
from sage_web.accounts.roles import Permission
from sage_web.api.access import actor
from sage_web.attachments import attachment
from sage_web.jobs.api import JobOut
from sage_web.jobs.models import Job
from sage_web.saving import checked

router = Router()


class StudyIn(Schema):
    title: str
    preset: str = Field(CHATBOTS, description=", ".join(PRESETS))
    where: Filter = Field(default_factory=Filter, description="Picks the sessions")  # type: ignore[arg-type]
    sessions: list[UUID] = Field([], description="Only these of them")
    raters: list[str] = Field([], description="Usernames")


class PartOut(Schema):
    number: int
    title: str
    unit: Part.Unit
    instrument: str = Field(alias="instrument.slug")


class StudyOut(Schema):
    id: UUID
    title: str
    state: Study.State
    compare_by: str
    parts: list[PartOut]
    done: int = Field(description="Ratings that have been submitted")
    total: int
    created_at: datetime.datetime


class JudgeIn(Schema):
    max_characters: int = Field(judging.DEFAULT_CHARACTERS, ge=1_000, le=2_000_000)


@router.get("", response=list[StudyOut])
@paginate
def list_studies(request: HttpRequest) -> QuerySet[Study]:
    found = reads.studies_with_progress(actor(request, Permission.RUN_STUDIES))
    return found.prefetch_related("parts__instrument")


@router.post("", response={201: StudyOut})
def create_study(request: HttpRequest, study: StudyIn) -> Status[Study]:
    """Creates a draft. Its parts and settings can be changed in the browser until it is opened."""
    member = actor(request, Permission.RUN_STUDIES)
    team = dict(member.team.members.active().values_list("user__username", "pk"))
    if unknown := set(study.raters) - team.keys():
        raise ValidationError(f"Nobody in the team is called {min(unknown)}.")
    chosen = study.model_dump() | {"raters": [team[name] for name in study.raters]}
    form = NewStudyForm(chosen, team=member.team, matching=study.where.sessions(member))
    return Status(201, get_study(request, drafting.create_study(actor=member, **checked(form)).pk))


@router.get("/{uuid:study_id}", response=StudyOut)
def get_study(request: HttpRequest, study_id: UUID) -> Study:
    return get_object_or_404(reads.studies_with_progress(actor(request)), pk=study_id)


@router.post("/{uuid:study_id}/open", response=StudyOut)
def open_study(request: HttpRequest, study_id: UUID) -> Study:
    drafting.open_study(actor=actor(request), study=get_study(request, study_id))
    return get_study(request, study_id)


@router.post("/{uuid:study_id}/lock", response=StudyOut)
def lock_study(request: HttpRequest, study_id: UUID) -> Study:
    running.set_locked(actor=actor(request), study=get_study(request, study_id), locked=True)
    return get_study(request, study_id)


@router.post("/{uuid:study_id}/judge", response={202: JobOut})
def judge_study(request: HttpRequest, study_id: UUID, limit: JudgeIn) -> Status[Job]:
    """Has the team's judge model rate every item that it has not."""
    study, most = get_study(request, study_id), limit.max_characters
    return Status(
        202, judging.start_judging(actor=actor(request), study=study, max_characters=most)
    )


@router.get("/{uuid:study_id}/results", response=StudyResults)
def study_results(request: HttpRequest, study_id: UUID) -> StudyResults:
    """The results. One of the study's raters is refused until they stop rating in the browser."""
    study = get_study(request, study_id)
    running.unblind(actor=actor(request), study=study, to="results")
    return results_of(study)


@router.get("/{uuid:study_id}/export/{slug:format}")
def export(request: HttpRequest, study_id: UUID, format: str) -> HttpResponse:
    """The file of a download: csv, codebook, codes, models or jsonl."""
    if format not in FORMATS:
        raise Http404
    study = get_study(request, study_id)
    text = export_study(actor=actor(request), study=study, format=format, ask=True)
    return attachment(text, FORMATS[format].filename)
