"""The list of studies, and the page from which a lead runs one."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from review.analysis.sheets import MAX_BYTES
from review.models.studies import Rater, Study
from review.studies import reads
from review.studies.actions import replacing, running
from review.studies.actions.collecting import import_ratings
from review.studies.actions.restoring import import_study
from review.studies.archive import read_archive
from review.studies.design import plan_study
from review.studies.forms import ImportForm, RatingsForm, ReplaceForm
from review.studies.handover import plan_handover, successors_by_leaver
from review.studies.pointing import flagged
from review.studies.presets import CHATBOTS
from review.studies.sizing import sizing
from review.studies.views.leading import leads
from review.transcripts.errors import TranscriptError
from review.transcripts.limits import FILE_BYTES
from sage_web.accounts.access import requires
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission


@requires(Permission.RATE)
def studies(request: HttpRequest, member: Membership) -> HttpResponse:
    context = {
        "places": reads.with_drafts(reads.places(member)),
        "studies": reads.studies_with_progress(member),
    }
    return render(request, "review/studies/list.html", context)


@leads
def overview(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    context: dict[str, Any] = {"study": study, "parts": study.parts.select_related("instrument")}
    if study.state == Study.State.DRAFT:
        plan = plan_study(study)
        context |= {"plan": plan, "sizing": sizing(plan) if study.preset == CHATBOTS else None}
        return render(request, "review/studies/draft.html", context)
    successors = successors_by_leaver(study)
    raters = [(rater, successors.get(rater)) for rater in _raters(study)]
    context |= {
        "raters": raters,
        "has_ratings": study.has_ratings(),
        "flagged": flagged(member, study),
    }
    return render(request, "review/studies/study.html", context)


def _raters(study: Study) -> QuerySet[Rater]:
    return reads.with_drafts(study.raters.select_related("member__user"))


@leads
def replace(request: HttpRequest, member: Membership, study: Study, rater_id: UUID) -> HttpResponse:
    """Asks who takes over, shows what that would do, and then does it. Or undoes it."""
    rater = get_object_or_404(_raters(study), pk=rater_id)
    name = rater.member or rater
    if "undo" in request.POST:
        replacing.reinstate_rater(actor=member, rater=rater)
        messages.success(request, f"{name} is back in the study.")
        return redirect(study)
    form = ReplaceForm(request.POST if request.method == "POST" else None, rater=rater)
    context: dict[str, Any] = {"study": study, "rater": rater, "name": name, "form": form}
    if form.is_valid() and "confirmed" in request.POST:
        replacing.replace_rater(actor=member, rater=rater, **form.cleaned_data)
        messages.success(request, f"{name} has left the study.")
        return redirect(study)
    if form.is_valid() and "back" not in request.POST:
        context["plan"] = plan_handover(rater, **form.cleaned_data)
    return render(request, "review/studies/replace.html", context)


@require_POST
@leads
def lock(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    """Locks or unlocks a study. It asks first if the results would lack anything."""
    locked = "unlock" not in request.POST
    if locked and study.state == Study.State.OPEN and "confirmed" not in request.POST:
        unfinished = [r for r in _raters(study).filter(state=Rater.State.ACTIVE) if r.unsubmitted]
        if unfinished or study.unassigned:
            context = {"study": study, "unfinished": unfinished}
            return render(request, "review/studies/lock.html", context)
    running.set_locked(actor=member, study=study, locked=locked)
    return redirect(study)


@require_POST
@leads
def delete(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    running.delete_study(actor=member, study=study)
    messages.success(request, "The study was deleted. Its sessions remain.")
    return redirect("review:studies")


@requires(Permission.RUN_STUDIES)
def restore(request: HttpRequest, member: Membership) -> HttpResponse:
    form = ImportForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        upload = form.cleaned_data["file"]
        try:
            archive = read_archive(upload.read(FILE_BYTES + 1))
            return redirect(import_study(actor=member, archive=archive))
        except TranscriptError as error:
            form.add_error("file", f"{upload.name}: {error}")
    return render(request, "review/studies/import.html", {"form": form})


@requires(Permission.RUN_STUDIES)
def collect(request: HttpRequest, member: Membership) -> HttpResponse:
    form = RatingsForm(member.team, request.POST or None, request.FILES or None)
    if form.is_valid():
        upload = form.cleaned_data.pop("file")
        data = upload.read(MAX_BYTES + 1)
        try:
            study = import_ratings(actor=member, data=data, **form.cleaned_data)
            return redirect("review:study_results", study.pk)
        except ValidationError as error:
            form.add_error("file", f"{upload.name}: {error.message}")
    return render(request, "review/studies/collect.html", {"form": form})
