"""The supervision list, scoring, feedback and its release, trends, and a session's details."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from counseling.models import Session
from counseling.reads import find_session, get_session
from review.annotating.page import transcript_context
from review.coders.indicators import INDICATORS
from review.correcting.following import since_page
from review.models.annotations import awaiting_release
from review.models.supervision import Assessment
from review.suggesting.report import skills_reports, trend_plot
from review.supervision import actions, feedback, queues, rules
from review.supervision.details import DetailsForm
from review.supervision.released import new_feedback
from review.supervision.scoring import AssessmentForm, offered_instruments, renumbered
from review.supervision.trend import trends
from sage_web.accounts.access import requires
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.forms import refusal_shown
from sage_web.notifications.telling import mark_read
from sage_web.saving import background_save, changes_in, saved

PAGE_SIZE = 30


@require_safe
@requires(Permission.VIEW_SESSIONS)
def supervision(request: HttpRequest, member: Membership) -> HttpResponse:
    trainees, former = list(rules.trainees_of(member)), list(rules.former_trainees_of(member))
    supervises = member.is_supervisor and (former or not queues.own_sessions(member).exists())
    if not (trainees or supervises):
        return redirect("review:trainee", member.pk)
    form = queues.QueueFilter(request.GET, supervisor=member)
    page = Paginator(form.sessions(), PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "form": form,
        "trainees": trainees,
        "former_trainees": former,
        "page": page,
        "entries": queues.entries(member, page),
    }
    return render(request, "review/supervision/list.html", context)


@require_safe
@requires(Permission.VIEW_SESSIONS)
def trainee(request: HttpRequest, member: Membership, member_id: UUID) -> HttpResponse:
    if member_id == member.pk:
        subject, sessions = member, queues.own_sessions(member)
    else:
        current = rules.trainees_of(member).filter(pk=member_id).first()
        subject = current or get_object_or_404(rules.rated_members(member), pk=member_id)
        sessions = queues.supervised_sessions(member, [subject])
    page = Paginator(sessions, PAGE_SIZE).get_page(request.GET.get("page"))
    conducted = Session.objects.visible_to(member).filter(therapist=subject)[:PAGE_SIZE]
    reports = [each for each in skills_reports(member, list(conducted)[::-1]) if each.is_coded]
    context = {
        "subject": subject,
        "skill_reports": reports,
        "skill_plots": [trend_plot(reports, key) for key in INDICATORS],
        "trends": trends(member, subject),
        "page": page,
        "entries": queues.entries(member, page),
    }
    return render(request, "review/supervision/trainee.html", context)


@require_safe
@requires(Permission.ANNOTATE)
def assess(request: HttpRequest, member: Membership, session_id: UUID) -> HttpResponse:
    assessment = _own_assessment(request, member, session_id)
    session = assessment.session
    if assessment.finished_at:
        return redirect("review:feedback", session.pk)
    context = transcript_context(member, session, request.GET) | {
        "scoring": assessment,
        "form": AssessmentForm(assessment),
        "instruments": offered_instruments(member, session),
    }
    return render(request, "review/supervision/assess.html", context)


@background_save
@requires(Permission.ANNOTATE)
def save_draft(request: HttpRequest, member: Membership, session_id: UUID) -> HttpResponse:
    assessment = _own_assessment(request, member, session_id)
    with since_page(request, assessment.session) as since:
        since.refuse_redacted(changes := changes_in(request))
        merged, whole = actions.revise_assessment(
            actor=member,
            session=assessment.session,
            instrument=assessment.instrument,
            changes=renumbered(changes, since.positions) if since else changes,
            finish="action" in request.POST,
        )
    # The page would take the stored evidence for turns of its own numbering.
    reply: dict[str, Any] = {"fields": None, "revision": since.latest} if since else {}
    if whole is None:
        return saved(merged, **reply)
    if whole.errors:
        message = "Saved. Some questions still need an answer."
        return saved(merged, errors=whole, message=message, **reply)
    return saved(merged, url=reverse("review:feedback", args=[session_id]))


@require_safe
@requires(Permission.VIEW_SESSIONS)
def show_feedback(request: HttpRequest, member: Membership, session_id: UUID) -> HttpResponse:
    session = get_session(member, session_id)
    mark_read(member, new_feedback, about=session)
    can_assess = rules.can_assess(member, session)
    offered = offered_instruments(member, session) if can_assess else []
    ratings = session.assessments.filter(queues.FINISHED)
    finished = set(ratings.filter(author=member).values_list("instrument", flat=True))
    trainee = awaiting_release(session, member)
    waiting = feedback.unreleased_annotations(member, session, trainee).count() if trainee else 0
    context = {
        "session": session,
        "comparisons": feedback.comparisons(member, session),
        "threads": feedback.threads(member, session),
        "trainee": trainee,
        "self_rated": ratings.filter(author=session.therapist).exists(),
        "unreleased_scores": feedback.unreleased_scores(member, session).count(),
        "unreleased_annotations": waiting,
        "to_assess": can_assess and not finished,
        "other_instruments": [each for each in offered if each.pk not in finished],
    }
    return render(request, "review/supervision/feedback.html", context)


@require_POST
@requires(Permission.ANNOTATE)
def release(request: HttpRequest, member: Membership, session_id: UUID) -> HttpResponse:
    session = find_session(member, session_id)
    if awaiting_release(session, member) is None:
        raise Http404
    recipient = actions.release(actor=member, session=session)
    messages.success(request, f"Released to {recipient}.")
    return redirect("review:feedback", session.pk)


@require_POST
@requires(Permission.ANNOTATE)
def reopen(request: HttpRequest, member: Membership, assessment_id: UUID) -> HttpResponse:
    assessment = get_object_or_404(member.assessments, pk=assessment_id)
    with refusal_shown(request):
        actions.reopen_assessment(actor=member, assessment=assessment)
    query = {"instrument": str(assessment.instrument_id)}
    return redirect(reverse("review:assess", args=[assessment.session_id], query=query))


@requires(Permission.VIEW_SESSIONS)
def details(request: HttpRequest, member: Membership, session_id: UUID) -> HttpResponse:
    session = find_session(member, session_id)
    if not rules.can_describe(member, session):
        raise PermissionDenied
    form = DetailsForm(request.POST or None, member=member, session=session)
    if form.is_valid():
        with refusal_shown(form):
            actions.describe_session(actor=member, session=session, **form.changes())
            readable = Session.objects.visible_to(member).contains(session)
            return redirect(session if readable else "review:sessions")
    return render(request, "review/supervision/details.html", {"session": session, "form": form})


def _own_assessment(request: HttpRequest, member: Membership, session_id: UUID) -> Assessment:
    """The viewer's score on the named instrument, or the likeliest. Unsaved if it is new."""
    session = get_session(member, session_id)
    if not rules.can_assess(member, session):
        raise PermissionDenied("A session is scored by its therapist and by their supervisors.")
    named = {str(instrument.pk): instrument for instrument in member.team.instruments.all()}
    instrument = named.get(request.GET.get("instrument", ""))
    if instrument is None or not instrument.definition.likerts:
        instrument = offered_instruments(member, session)[0]
    fields = {"session": session, "author": member, "instrument": instrument}
    return Assessment.objects.filter(**fields).first() or Assessment(**fields)
