"""The page of a team's coders, its least certain suggestions, and a session's skills report."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from counseling.reads import get_session, record_view
from review.coders.skills import SKILLS
from review.instruments.catalog import current_instruments
from review.models.suggestions import Suggestion
from review.suggesting import actions, reads
from review.suggesting.learning import LEAST_SESSIONS
from review.suggesting.report import skills_reports
from review.suggesting.storing import CONDUCTED
from sage_web.accounts.access import requires
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.forms import refusal_shown

PAGE_SIZE = 30


@require_safe
@requires(Permission.ANNOTATE)
def coders(request: HttpRequest, member: Membership) -> HttpResponse:
    found = sorted(reads.code_sets(member), key=lambda each: (not each.is_built_in, -each.sessions))
    context = {"code_sets": found, "least": LEAST_SESSIONS}
    return render(request, "review/suggesting/coders.html", context)


@require_POST
@requires(Permission.TEACH_CODERS)
def teach(request: HttpRequest, member: Membership) -> HttpResponse:
    chosen = {name: value.replace("\0", "") for name, value in request.POST.dict().items()}
    with refusal_shown(request):
        if instrument := current_instruments(member.team).filter(slug=chosen.get("slug")).first():
            actions.teach_coder(actor=member, instrument=instrument)
        elif reads.imported_codes(member).filter(code_set=chosen.get("imported")).exists():
            actions.teach_imported_set(actor=member, name=chosen["imported"])
        else:
            messages.error(request, "There is no such code set.")
    return redirect("review:coders")


@require_POST
@requires(Permission.TEACH_CODERS)
def remove(request: HttpRequest, member: Membership, coder_id: UUID) -> HttpResponse:
    actions.remove_coder(actor=member, coder=get_object_or_404(member.team.coders, pk=coder_id))
    messages.success(request, "Removed the model and its suggestions.")
    return redirect("review:coders")


@require_safe
@requires(Permission.ANNOTATE)
def uncertain(request: HttpRequest, member: Membership, slug: str) -> HttpResponse:
    instrument = get_object_or_404(current_instruments(member.team), slug=slug)
    found = reads.least_certain(member, instrument).select_related("turn__session")[:PAGE_SIZE]
    record_view(member, *{each.turn.session_id for each in found}, action="session.excerpt")
    context = {"instrument": instrument, "suggestions": found}
    return render(request, "review/suggesting/uncertain.html", context)


@require_safe
@requires(Permission.VIEW_SESSIONS)
def skills(request: HttpRequest, member: Membership, session_id: UUID) -> HttpResponse:
    session = get_session(member, session_id)
    [report] = skills_reports(member, [session])
    was_read = Suggestion.objects.filter(turn__session=session, code_set=SKILLS).exists()
    is_due = member.team.sessions.filter(CONDUCTED, pk=session.pk).exists() and not was_read
    context = {"session": session, "report": report, "skills": SKILLS, "is_due": is_due}
    return render(request, "review/suggesting/skills.html", context)
