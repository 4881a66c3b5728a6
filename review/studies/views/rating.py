"""The pages of a rater: their list, an item, and the saving of its answers."""

import re
from typing import Any
from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.http import require_safe

from review.instruments.answers import AnswerForm
from review.models.studies import Assignment, Rater
from review.studies import reads
from review.studies.actions import rating
from review.studies.blinding import show_passages
from review.studies.questions import asked
from sage_web.accounts.access import requires
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.saving import background_save, changes_in, saved

PAGE = "review/studies/rate.html"


@requires(Permission.RATE)
def queue(request: HttpRequest, member: Membership, rater_id: UUID) -> HttpResponse:
    rater = get_object_or_404(reads.with_drafts(reads.places(member)), pk=rater_id)
    if request.method == "POST":
        rating.give_consent(actor=member, rater=rater)
        return _onward(rater)
    duties = rater.assignments.select_related("item__part").order_by("order")
    page = Paginator(duties, 100).get_page(request.GET.get("page"))
    context = {
        "rater": rater,
        "closed": rating.why_closed(rater),
        "next": reads.next_assignment(rater),
        "page": page,
        "rows": [{"place": n, "duty": duty} for n, duty in enumerate(page, page.start_index())],
    }
    return render(request, "review/studies/queue.html", context)


@requires(Permission.RATE)
def resume(request: HttpRequest, member: Membership, rater_id: UUID) -> HttpResponse:
    return _onward(get_object_or_404(reads.places(member), pk=rater_id))


def _onward(rater: Rater) -> HttpResponse:
    waiting = reads.next_assignment(rater)
    return redirect("review:rate", waiting) if waiting else redirect("review:queue", rater.pk)


@require_safe
@requires(Permission.RATE)
def rate(request: HttpRequest, member: Membership, assignment_id: UUID) -> HttpResponse:
    assignment = reads.get_assignment(member, assignment_id)
    if assignment.rater.needs_consent:
        return redirect("review:queue", assignment.rater_id)
    return render(request, PAGE, _context(member, assignment))


@background_save
@requires(Permission.RATE)
def save(request: HttpRequest, member: Membership, assignment_id: UUID) -> HttpResponse:
    """Saves the changed answers. The answer to Submit holds the next item, for rating.js."""
    assignment = reads.get_assignment(member, assignment_id)
    submit = "action" in request.POST
    timed = re.fullmatch(r"submit after ([0-9]{1,7}) s", request.POST.get("action", ""))
    merged, form = rating.save_answers(
        actor=member,
        assignment=assignment,
        changes=changes_in(request),
        submit=submit,
        seconds=int(timed[1]) if timed else None,
    )
    if not submit or merged.clashes or form.errors:
        return saved(merged, errors=form if submit else None, message=_state(assignment))
    following = reads.assignment_to_follow(assignment)
    if following is None:
        return saved(merged, url=reverse("review:queue", args=[assignment.rater_id]))
    context = _context(member, following) | {"frame": "sage/main.html"}
    html = render_to_string(PAGE, context)
    url = following.get_absolute_url()
    return saved(merged, url=url, html=html, message="The last item was submitted")


def _state(assignment: Assignment) -> str:
    if assignment.draft is None:
        return "Saved and submitted" if assignment.submissions else ""
    if assignment.submissions:
        return "Changes not submitted: your earlier answers count"
    return "Draft saved, not yet submitted"


def _context(member: Membership, assignment: Assignment) -> dict[str, Any]:
    return {
        "assignment": assignment,
        "study": assignment.rater.study,
        "part": assignment.item.part,
        "passages": show_passages(member, assignment.item, swapped=assignment.swapped),
        "form": AnswerForm(asked(assignment.item.part), answers=assignment.answers),
        "place": reads.place_in_queue(assignment),
        "closed": rating.why_closed(assignment.rater),
        "state": _state(assignment),
    }


@requires(Permission.RATE)
def previous(request: HttpRequest, member: Membership, assignment_id: UUID) -> HttpResponse:
    current = reads.get_assignment(member, assignment_id)
    earlier = current.rater.assignments.filter(order__lt=current.order).order_by("order")
    return redirect(earlier.last() or current)
