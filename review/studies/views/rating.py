"""The pages of a rater: their list, an item, and its drafts."""

from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse

from review.instruments.answers import AnswerForm
from review.models.studies import Assignment, Rater
from review.studies import reads
from review.studies.actions import rating
from review.studies.blinding import show_passages
from review.studies.questions import asked
from sage_web.accounts.access import requires
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.saving import background_save, checked

PAGE = "review/studies/rate.html"


@requires(Permission.RATE)
def queue(request: HttpRequest, member: Membership, rater_id: UUID) -> HttpResponse:
    rater = get_object_or_404(reads.raters_with_progress(reads.places(member)), pk=rater_id)
    if request.method == "POST":
        rating.give_consent(actor=member, rater=rater)
        return _onward(rater)
    duties = rater.assignments.select_related("item__part").order_by("order")
    context = {
        "rater": rater,
        "closed": rating.why_closed(rater),
        "next": reads.next_assignment(rater),
        "page": Paginator(duties, 100).get_page(request.GET.get("page")),
    }
    return render(request, "review/studies/queue.html", context)


@requires(Permission.RATE)
def resume(request: HttpRequest, member: Membership, rater_id: UUID) -> HttpResponse:
    return _onward(get_object_or_404(reads.places(member), pk=rater_id))


def _onward(rater: Rater) -> HttpResponse:
    waiting = reads.next_assignment(rater)
    return redirect("review:rate", waiting) if waiting else redirect("review:queue", rater.pk)


@requires(Permission.RATE)
def rate(request: HttpRequest, member: Membership, assignment_id: UUID) -> HttpResponse:
    assignment = reads.get_assignment(member, assignment_id)
    if assignment.rater.needs_consent:
        return redirect("review:queue", assignment.rater_id)
    if request.method != "POST":
        return render(request, PAGE, _context(member, assignment))
    form = AnswerForm(asked(assignment.item.part), request.POST)
    try:
        if _store(member, assignment, form):
            return _onward(assignment.rater)
    except ValidationError as error:
        context = _context(member, assignment, form) | {"closed": error.messages[0]}
        return render(request, PAGE, context, status=409)
    return render(request, PAGE, _context(member, assignment, form))


@background_save
@requires(Permission.RATE)
def submit(request: HttpRequest, member: Membership, assignment_id: UUID) -> HttpResponse:
    """As posting to `rate`, but the one answer holds the next item, for rating.js to show."""
    assignment = reads.get_assignment(member, assignment_id)
    form = AnswerForm(asked(assignment.item.part), request.POST)
    if request.POST.get("after") != str(assignment.submissions):
        # The page is out of date, unless this is its own submission, sent again.
        if not (form.is_valid() and assignment.submitted_answers == form.answers):
            raise ValidationError(rating.OVERTAKEN)
    elif not _store(member, assignment, form):
        return _instead(request, assignment, _context(member, assignment, form))
    if following := reads.assignment_to_follow(assignment):
        return _instead(request, following, _context(member, following))
    return JsonResponse({"url": reverse("review:queue", args=[assignment.rater_id])})


def _store(member: Membership, assignment: Assignment, form: AnswerForm) -> bool:
    """Whether the answers were complete. If not, they are kept as a draft."""
    if form.is_valid():
        rating.submit_rating(actor=member, assignment=assignment, answers=form.answers)
    else:
        after = form.data.get("after", "")
        rating.save_draft(actor=member, assignment=assignment, answers=form.answers, after=after)
    return form.is_valid()


def _instead(request: HttpRequest, assignment: Assignment, context: dict[str, Any]) -> HttpResponse:
    html = render_to_string(PAGE, context | {"frame": "sage/main.html"}, request)
    return JsonResponse({"url": assignment.get_absolute_url(), "html": html})


def _context(
    member: Membership, assignment: Assignment, form: AnswerForm | None = None
) -> dict[str, Any]:
    if form is None:
        stored = assignment.submitted_answers if assignment.draft is None else assignment.draft
        form = AnswerForm(asked(assignment.item.part), answers=stored)
    return {
        "assignment": assignment,
        "study": assignment.rater.study,
        "part": assignment.item.part,
        "passages": show_passages(member, assignment.item, swapped=assignment.swapped),
        "form": form,
        "last": reads.queue_length(assignment.rater),
        "closed": rating.why_closed(assignment.rater),
    }


@requires(Permission.RATE)
def previous(request: HttpRequest, member: Membership, assignment_id: UUID) -> HttpResponse:
    current = reads.get_assignment(member, assignment_id)
    earlier = current.rater.assignments.filter(order__lt=current.order).order_by("order")
    return redirect(earlier.last() or current)


@background_save
@requires(Permission.RATE)
def draft(request: HttpRequest, member: Membership, assignment_id: UUID) -> HttpResponse:
    assignment = reads.get_assignment(member, assignment_id)
    form = AnswerForm(asked(assignment.item.part), request.POST, draft=True)
    after = request.POST.get("after", "")
    checked(form)
    rating.save_draft(actor=member, assignment=assignment, answers=form.answers, after=after)
    return HttpResponse(status=204)
