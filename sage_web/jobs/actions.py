"""Starting, cancelling and retrying jobs."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.jobs.kinds import JobKind
from sage_web.jobs.models import Job, JobQuerySet
from sage_web.jobs.runner import dispatch


@transaction.atomic
def start_job(
    kind: JobKind,
    *,
    actor: Membership | None,
    label: str,
    params: dict[str, Any] | None = None,
    result_url: str = "",
) -> Job:
    """Queues a job. The caller checks the permission, and `params` never holds a transcript."""
    job = Job.objects.create(
        team=actor.team if actor else None,
        started_by=actor,
        kind=kind.name,
        queue=kind.queue,
        label=label[:200],
        params=params or {},
        result_url=result_url,
    )
    dispatch(job)
    return job


@transaction.atomic
def cancel_job(*, actor: Membership, job: Job) -> None:
    """Cancels a job. The worker stops at its next step, and what it has stored stays."""
    if job.started_by != actor:
        actor.require(Permission.MANAGE_TEAM)
    if _row(actor, job).unfinished().update(state=Job.State.CANCELLED, claim=None):
        job.helpers.all().delete()
        audit.record(actor, "job.cancel", job)


@transaction.atomic
def retry_job(*, actor: Membership, job: Job) -> None:
    stopped = _row(actor, job).filter(state__in=[Job.State.FAILED, Job.State.CANCELLED])
    if stopped.update(
        state=Job.State.QUEUED, error="", attempt=F("attempt") + 1, heartbeat_at=timezone.now()
    ):
        audit.record(actor, "job.retry", job)
        dispatch(job)


def _row(actor: Membership, job: Job) -> JobQuerySet:
    row = Job.objects.visible_to(actor).filter(pk=job.pk)
    if not row.exists():
        raise PermissionDenied
    return row
