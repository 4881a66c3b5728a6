"""A term's tables, the evidence behind their cells, and their downloads."""

from typing import Any
from uuid import UUID

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.text import slugify
from django.views.decorators.http import require_safe

from counseling.models import Session
from review.annotating.listing import session_rows
from review.models.terms import Evaluation, Term
from review.terms import attention, planning
from review.terms.evaluating import evaluated_by
from review.terms.evidence import Evidence
from review.terms.reads import find_term, followed
from review.terms.scorers import FEWEST, scoring
from review.terms.spreadsheets import TABLES, export_table
from review.terms.standings import standings
from sage_web.accounts.access import requires
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.attachments import attachment

PAGE_SIZE = 15


@require_safe
@requires(Permission.VIEW_SESSIONS)
def current(request: HttpRequest, member: Membership) -> HttpResponse:
    if term := Term.objects.visible_to(member).current():
        return redirect(term)
    return render(request, "review/terms/none.html")


@require_safe
@requires(Permission.VIEW_SESSIONS)
def trainees(request: HttpRequest, member: Membership, term_id: UUID) -> HttpResponse:
    term = find_term(member, term_id)
    rows = standings(member, term)
    context: dict[str, Any] = {
        "standings": rows,
        "own": next((row for row in rows if row.enrolment.trainee == member), None),
        "supervised": set(evaluated_by(member)),
        "below": sum(row.is_below for row in rows),
        "overdue": sum(row.overdue_reviews for row in rows),
        "open_risks": sum(row.open_risks for row in rows),
        "unscored": sum(not row.tally.sessions for row in rows),
        "complete": sum(row.evaluation == Evaluation.State.COMPLETE for row in rows),
        "other_scores": sum(row.tally.other_scores for row in rows),
    }
    if member.can(Permission.DIRECT) and term.ends >= timezone.localdate():
        context["left_out"] = planning.possible_trainees(term).exclude(enrolments__term=term)
    return _page(request, member, term, "trainees", context)


@require_safe
@requires(Permission.VIEW_SESSIONS)
def scores(request: HttpRequest, member: Membership, term_id: UUID) -> HttpResponse:
    term = find_term(member, term_id)
    evidence = Evidence.picked(member, term, request.GET)
    paginator = Paginator(evidence.sessions(), PAGE_SIZE)
    paginator.count = evidence.count
    page = paginator.get_page(request.GET.get("page"))
    context = {"evidence": evidence, "page": page, "rows": evidence.rows(page)}
    return _page(request, member, term, "scores", context)


@require_safe
@requires(Permission.DIRECT)
def supervisors(request: HttpRequest, member: Membership, term_id: UUID) -> HttpResponse:
    term = find_term(member, term_id)
    context = {"scoring": scoring(member, term), "fewest": FEWEST}
    return _page(request, member, term, "supervisors", context)


@require_safe
@requires(Permission.VIEW_SESSIONS)
def overdue(request: HttpRequest, member: Membership, term_id: UUID) -> HttpResponse:
    term = find_term(member, term_id)
    enrolments = followed(member, term, request.GET.get("trainee", ""))
    late = attention.overdue(member, term, enrolments).prefetch_related(
        "session", "author__user", "author__supervisors__user"
    )
    page = Paginator(late, PAGE_SIZE).get_page(request.GET.get("page"))
    return _page(request, member, term, "overdue", {"page": page, "enrolments": enrolments})


@require_safe
@requires(Permission.VIEW_SESSIONS)
def risks(request: HttpRequest, member: Membership, term_id: UUID) -> HttpResponse:
    term = find_term(member, term_id)
    enrolments = followed(member, term, request.GET.get("trainee", ""))
    flagged = list(attention.at_risk(member, term, enrolments).values_list("pk", flat=True))
    page = Paginator(flagged, PAGE_SIZE).get_page(request.GET.get("page"))
    shown = Session.objects.filter(pk__in=list(page)).order_by("date", "created_at")
    context = {"page": page, "rows": session_rows(member, shown), "enrolments": enrolments}
    return _page(request, member, term, "risks", context)


@require_safe
@requires(Permission.VIEW_SESSIONS)
def download(request: HttpRequest, member: Membership, term_id: UUID, table: str) -> HttpResponse:
    term = find_term(member, term_id)
    if table not in TABLES:
        raise Http404
    name = f"{slugify(term.name, allow_unicode=True) or 'term'}-{table}.csv"
    return attachment(export_table(actor=member, term=term, name=table), name)


def _page(
    request: HttpRequest, member: Membership, term: Term, name: str, context: dict[str, Any]
) -> HttpResponse:
    frame = {
        "term": term,
        "other_terms": Term.objects.visible_to(member).exclude(pk=term.pk),
        "tables": {key: table.label for key, table in TABLES.items() if member.can(table.needs)},
    }
    return render(request, f"review/terms/{name}.html", frame | context)
