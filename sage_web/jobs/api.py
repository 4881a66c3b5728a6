"""Background work, in the API."""

import datetime
from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router, Schema
from ninja.pagination import paginate

from sage_web.api.access import actor
from sage_web.jobs import actions
from sage_web.jobs.models import Job

router = Router()


class JobOut(Schema):
    id: UUID
    kind: str
    label: str
    state: Job.State
    done: int
    total: int
    status: str
    error: str
    minutes_left: int | None
    created_at: datetime.datetime


@router.get("", response=list[JobOut])
@paginate
def list_jobs(request: HttpRequest) -> QuerySet[Job]:
    return Job.objects.visible_to(actor(request))


@router.get("/{uuid:job_id}", response=JobOut)
def get_job(request: HttpRequest, job_id: UUID) -> Job:
    return get_object_or_404(Job.objects.visible_to(actor(request)), pk=job_id)


@router.post("/{uuid:job_id}/cancel", response=JobOut)
def cancel_job(request: HttpRequest, job_id: UUID) -> Job:
    actions.cancel_job(actor=actor(request), job=get_job(request, job_id))
    return get_job(request, job_id)


@router.post("/{uuid:job_id}/retry", response=JobOut)
def retry_job(request: HttpRequest, job_id: UUID) -> Job:
    """Retries a failed or cancelled job, which goes on from what it has stored."""
    actions.retry_job(actor=actor(request), job=get_job(request, job_id))
    return get_job(request, job_id)
