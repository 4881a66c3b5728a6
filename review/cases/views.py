"""The list of cases, a case's record, and the team's outcome measures."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Count, F, Max, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from counseling.models import Case, Session
from counseling.phrases import pattern
from review.cases import actions
from review.cases.courses import as_csv, courses, points
from review.cases.forms import CaseForm, MeasureForm, OutcomeForm
from review.cases.measures import may_define, measures_of, save_measure
from review.models.outcomes import Measure, Outcome
from review.supervision import feedback, queues
from sage_web.accounts import audit
from sage_web.accounts.access import requires
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.attachments import attachment
from sage_web.forms import refusal_shown

PAGE_SIZE = 30


class SearchForm(forms.Form):
    q = forms.CharField(required=False, max_length=200)


@require_safe
@requires(Permission.VIEW_SESSIONS)
def cases(request: HttpRequest, member: Membership) -> HttpResponse:
    found = _readable(member).annotate(latest=Max("sessions__date"), size=Count("sessions"))
    if not (search := SearchForm(request.GET)).is_valid():
        found = found.none()
    elif words := search.cleaned_data["q"]:
        spelled = pattern(words)
        found = found.filter(Q(label__regex=spelled) | Q(therapist__user__name__regex=spelled))
    newest = found.order_by(F("latest").desc(nulls_first=True), "label", "pk")
    page = Paginator(newest, PAGE_SIZE).get_page(request.GET.get("page"))
    rows = [(case, courses(case)) for case in page]
    audit.record_reading(member, "case.view", [case for case, scored in rows if scored])
    context = {"search": search, "page": page, "rows": rows, "may_define": may_define(member)}
    return render(request, "review/cases/list.html", context)


@require_safe
@requires(Permission.VIEW_SESSIONS)
def download(request: HttpRequest, member: Membership) -> HttpResponse:
    scored = [case for case in _readable(member).order_by("label", "pk") if case.outcomes.all()]
    audit.record_each(member, "case.export", scored)
    return attachment(as_csv(scored), "outcome-scores.csv")


@requires(Permission.VIEW_SESSIONS)
def show(request: HttpRequest, member: Membership, case_id: UUID) -> HttpResponse:
    """Shows a case, and takes a new outcome score."""
    case = get_object_or_404(_readable(member), pk=case_id)
    form = OutcomeForm(request.POST or None, case=case)
    if form.is_valid():
        with refusal_shown(form):
            actions.add_outcome(actor=member, case=case, **form.cleaned_data)
            messages.success(request, f"Saved the {form.cleaned_data['measure']} score.")
            return redirect(case)
    audit.record_reading(member, "case.view", [case])
    sessions = Session.objects.visible_to(member).filter(case=case).order_by("date", "created_at")
    entries = queues.entries(member, sessions)
    context = {
        "case": case,
        "entries": entries,
        "withheld": case.sessions.count() - len(entries),
        "next_step": feedback.last_next_step(member, sessions),
        "courses": courses(case),
        "form": form,
        "may_change": Case.objects.kept_by(member).contains(case),
        "may_define": may_define(member),
    }
    return render(request, "review/cases/case.html", context)


@requires(Permission.IMPORT)
def edit(request: HttpRequest, member: Membership, case_id: UUID | None = None) -> HttpResponse:
    if case_id:
        case = get_object_or_404(Case.objects.kept_by(member), pk=case_id)
    else:
        case = Case(team=member.team, therapist=member)
    form = CaseForm(request.POST or None, member=member, case=case)
    if form.is_valid():
        with refusal_shown(form):
            actions.save_case(actor=member, case=case, **form.changes())
            return redirect(case)
    return render(request, "review/cases/edit.html", {"case": case_id and case, "form": form})


@require_POST
@requires(Permission.IMPORT)
def delete(request: HttpRequest, member: Membership, case_id: UUID) -> HttpResponse:
    case = get_object_or_404(Case.objects.kept_by(member), pk=case_id)
    with refusal_shown(request):
        actions.delete_case(actor=member, case=case)
        messages.success(request, "The case and its scores were deleted.")
        return redirect("review:cases")
    return redirect(case)


@require_POST
@requires(Permission.IMPORT)
def remove_outcome(request: HttpRequest, member: Membership, outcome_id: UUID) -> HttpResponse:
    kept = Outcome.objects.filter(case__in=Case.objects.kept_by(member))
    outcome = get_object_or_404(kept, pk=outcome_id)
    actions.remove_outcome(actor=member, outcome=outcome)
    messages.success(request, f"Removed a {outcome.measure} of {points(outcome.score)}.")
    return redirect(outcome.case)


@requires(Permission.VIEW_SESSIONS)
def measures(
    request: HttpRequest, member: Membership, measure_id: UUID | None = None
) -> HttpResponse:
    if not may_define(member):
        raise PermissionDenied
    ours = measures_of(member.team)
    measure = get_object_or_404(ours, pk=measure_id) if measure_id else Measure(team=member.team)
    form = MeasureForm(request.POST or None, measure=measure)
    if form.is_valid():
        with refusal_shown(form):
            save_measure(actor=member, measure=measure, **form.changes())
            messages.success(request, f"Saved the {measure}.")
            return redirect("review:measures")
    context = {"measures": ours, "form": form, "is_new": not measure_id}
    return render(request, "review/cases/measures.html", context)


def _readable(member: Membership) -> QuerySet[Case]:
    found = Case.objects.visible_to(member).select_related("therapist__user")
    return found.prefetch_related("outcomes__measure")
