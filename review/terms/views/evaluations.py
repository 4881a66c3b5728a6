"""Writing, reading, answering and signing a term evaluation."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from counseling.models import Session
from review.models.terms import Evaluation
from review.terms import composing, evaluating, notices
from review.terms.document import Document
from review.terms.evaluating import State, evaluation_of
from review.terms.forms import CommentsForm, RatingsForm, ResponseForm
from review.terms.reads import find_enrolment
from sage_web.accounts import audit
from sage_web.accounts.access import requires
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.forms import refusal_shown
from sage_web.notifications.telling import mark_read
from sage_web.saving import background_save, changes_in, saved


@require_safe
@requires(Permission.VIEW_SESSIONS)
def show(request: HttpRequest, member: Membership, enrolment_id: UUID) -> HttpResponse:
    """Shows the draft to those who write it, and what is signed to all who follow the trainee."""
    enrolment = find_enrolment(member, enrolment_id)
    evaluation, writes = evaluation_of(enrolment), evaluating.writes(member, enrolment)
    if evaluation.state == State.DRAFT:
        if writes:
            return _editor(request, member, evaluation)
        return render(request, "review/terms/unsigned.html", {"enrolment": enrolment})
    mark_read(member, notices.to_sign, notices.countersigned, about=evaluation)
    context: dict[str, Any] = {}
    if evaluation.state == State.WITH_TRAINEE:
        context["may_reopen"] = writes
        if evaluating.responds(member, enrolment):
            context["form"] = ResponseForm(initial={"response": evaluation.response})
    return _document(request, member, evaluation, evaluation.document, context)


@background_save
@requires(Permission.SUPERVISE)
def save_draft(request: HttpRequest, member: Membership, enrolment_id: UUID) -> HttpResponse:
    enrolment = find_enrolment(member, enrolment_id)
    merged = evaluating.revise(actor=member, enrolment=enrolment, changes=changes_in(request))
    if "action" not in request.POST or merged.clashes:
        return saved(merged)
    if (whole := RatingsForm(evaluation_of(enrolment), merged.data)).errors:
        return saved(merged, errors=whole, message="Saved. Some competencies still need a rating.")
    return saved(merged, url=reverse("review:evaluation_sign", args=[enrolment_id]))


@background_save
@requires(Permission.VIEW_SESSIONS)
def save_response(request: HttpRequest, member: Membership, enrolment_id: UUID) -> HttpResponse:
    enrolment, changes = find_enrolment(member, enrolment_id), changes_in(request)
    merged = evaluating.revise_response(actor=member, enrolment=enrolment, changes=changes)
    if "action" not in request.POST or merged.clashes:
        return saved(merged)
    return saved(merged, url=reverse("review:evaluation_sign", args=[enrolment_id]))


@requires(Permission.VIEW_SESSIONS)
def sign(request: HttpRequest, member: Membership, enrolment_id: UUID) -> HttpResponse:
    """Shows the whole of what the member would sign, and takes their signature on just that."""
    enrolment = find_enrolment(member, enrolment_id)
    is_trainee = evaluating.responds(member, enrolment)
    if not (is_trainee or evaluating.writes(member, enrolment)):
        raise PermissionDenied("An evaluation is signed by a supervisor and by their trainee.")
    if request.method == "POST":
        act = evaluating.countersign if is_trainee else evaluating.sign
        with refusal_shown(request):
            act(actor=member, enrolment=enrolment, shown=request.POST.get("shown", ""))
            messages.success(request, "You have signed the evaluation.")
            return redirect("review:evaluation", enrolment_id)
        return redirect("review:evaluation_sign", enrolment_id)
    evaluation = evaluation_of(enrolment)
    if is_trainee and evaluation.state == State.WITH_TRAINEE:
        document = composing.for_trainee(evaluation)
    elif not is_trainee and evaluation.state == State.DRAFT and evaluating.is_rated(evaluation):
        document = composing.for_supervisor(evaluation)
    else:
        return redirect("review:evaluation", enrolment_id)
    context = {"signing": "trainee" if is_trainee else "supervisor"}
    return _document(request, member, evaluation, document, context)


@require_POST
@requires(Permission.SUPERVISE)
def reopen(request: HttpRequest, member: Membership, enrolment_id: UUID) -> HttpResponse:
    with refusal_shown(request):
        evaluating.reopen(actor=member, enrolment=find_enrolment(member, enrolment_id))
    return redirect("review:evaluation", enrolment_id)


@require_POST
@requires(Permission.SUPERVISE)
def discard(request: HttpRequest, member: Membership, enrolment_id: UUID) -> HttpResponse:
    with refusal_shown(request):
        evaluating.discard(actor=member, enrolment=find_enrolment(member, enrolment_id))
    return redirect("review:evaluation", enrolment_id)


def _editor(request: HttpRequest, member: Membership, evaluation: Evaluation) -> HttpResponse:
    ratings, document = RatingsForm(evaluation), composing.for_supervisor(evaluation)
    context = {
        "enrolment": evaluation.enrolment,
        "document": document,
        "form": ratings,
        "rows": zip(ratings.rows(), document.ratings, strict=True),
        "comments": CommentsForm(evaluation, writer=member),
        "may_discard": evaluating.may_discard(evaluation),
    }
    return render(request, "review/terms/editor.html", context)


def _document(
    request: HttpRequest,
    member: Membership,
    evaluation: Evaluation,
    document: Document,
    context: dict[str, Any],
) -> HttpResponse:
    audit.record_reading(member, "evaluation.view", [evaluation])
    cited = Session.objects.filter(pk__in=[each.session for each in document.citations])
    context |= {
        "enrolment": evaluation.enrolment,
        "document": document,
        "stored": set(cited.values_list("pk", flat=True)),
        "readable": set(cited.visible_to(member).values_list("pk", flat=True)),
    }
    return render(request, "review/terms/evaluation.html", context)
