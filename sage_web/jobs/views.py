"""Pages that show and steer background work."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from sage_web.accounts.access import requires
from sage_web.accounts.models import Membership
from sage_web.jobs import actions
from sage_web.jobs.models import Job

RECENT = 30


def _job(member: Membership, job_id: UUID) -> Job:
    return get_object_or_404(Job.objects.visible_to(member), pk=job_id)


@requires()
def job_list(request: HttpRequest, member: Membership) -> HttpResponse:
    return render(request, "jobs/list.html", {"jobs": Job.objects.visible_to(member)[:RECENT]})


@requires()
def progress(request: HttpRequest, member: Membership, job_id: UUID) -> HttpResponse:
    job = _job(member, job_id)
    if not job.is_unfinished and request.GET.get("reload"):
        return HttpResponseClientRefresh()
    return render(request, "jobs/progress.html", {"job": job, "reload": request.GET.get("reload")})


@require_POST
@requires()
def cancel(request: HttpRequest, member: Membership, job_id: UUID) -> HttpResponse:
    actions.cancel_job(actor=member, job=_job(member, job_id))
    return redirect(reverse("jobs:progress", args=[job_id], query=request.GET))


@require_POST
@requires()
def retry(request: HttpRequest, member: Membership, job_id: UUID) -> HttpResponse:
    actions.retry_job(actor=member, job=_job(member, job_id))
    return redirect(reverse("jobs:progress", args=[job_id], query=request.GET))
