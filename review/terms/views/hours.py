"""A trainee's own log of hours, and one term of it for those who follow them."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.formats import date_format
from django.views.decorators.http import require_POST, require_safe

from review.models.terms import HoursEntry
from review.terms import hours
from review.terms.forms import HoursForm
from review.terms.reads import find_enrolment
from sage_web.accounts.access import requires
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.forms import refusal_shown

PAGE_SIZE = 30


@requires(Permission.VIEW_SESSIONS)
def own(request: HttpRequest, member: Membership) -> HttpResponse:
    form = HoursForm(request.POST or None)
    if form.is_valid():
        with refusal_shown(form):
            hours.log_hours(actor=member, **form.cleaned_data)
            day = date_format(form.cleaned_data["date"], "j M Y")
            messages.success(request, f"Logged your hours for {day}.")
            return redirect("review:hours")
    return _log(request, member, member.hours.all(), form=form)


@require_safe
@requires(Permission.VIEW_SESSIONS)
def in_term(request: HttpRequest, member: Membership, enrolment_id: UUID) -> HttpResponse:
    enrolment = find_enrolment(member, enrolment_id)
    entries = hours.logged_in(enrolment.term, [enrolment])
    return _log(request, enrolment.trainee, entries, term=enrolment.term)


@require_POST
@requires(Permission.VIEW_SESSIONS)
def remove(request: HttpRequest, member: Membership, entry_id: UUID) -> HttpResponse:
    entry = get_object_or_404(member.hours, pk=entry_id)
    hours.remove_hours(actor=member, entry=entry)
    messages.success(request, f"Removed an entry for {date_format(entry.date, 'j M Y')}.")
    return redirect("review:hours")


def _log(
    request: HttpRequest, trainee: Membership, entries: QuerySet[HoursEntry], **context: Any
) -> HttpResponse:
    context |= {
        "trainee": trainee,
        "total": hours.totals(entries)[trainee.pk],
        "page": Paginator(entries, PAGE_SIZE).get_page(request.GET.get("page")),
    }
    return render(request, "review/terms/hours.html", context)
