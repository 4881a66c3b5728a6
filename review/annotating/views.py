"""The session list, the transcript page with its requests, and agreement between coders."""

from typing import Any
from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.views.decorators.http import require_safe

from counseling.models import Turn
from counseling.reads import get_session, record_view
from review.annotating import actions, agreement
from review.annotating.filters import SessionFilter
from review.annotating.forms import CodeForm, MarkForm, NoteForm
from review.annotating.listing import SearchPaginator, session_rows
from review.annotating.notices import new_notes
from review.annotating.page import CodeSets, transcript_context
from review.calibrating.marking import remove_mark, set_mark
from review.correcting.following import latest_revision, since_page
from review.models.annotations import awaiting_release
from review.studies.blinding import hidden_sessions
from review.supervision.released import new_feedback, released_scores
from sage_web.accounts.access import requires
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.notifications.telling import mark_read
from sage_web.saving import background_save, changes_in, checked, saved

PAGE_SIZE = 30


@require_safe
@requires(Permission.VIEW_SESSIONS)
def sessions(request: HttpRequest, member: Membership) -> HttpResponse:
    form = SessionFilter(request.GET, viewer=member)
    found, words, number = form.sessions(), form.cleaned_data.get("q", ""), request.GET.get("page")
    paginator = SearchPaginator(found, PAGE_SIZE, number) if words else Paginator(found, PAGE_SIZE)
    page = paginator.get_page(number)
    rows = session_rows(member, page, words)
    record_view(member, *(row.session.pk for row in rows if row.match), action="session.found")
    context = {
        "form": form,
        "page": page,
        "rows": rows,
        "blinded": hidden_sessions(member).exists(),
    }
    return render(request, "review/annotating/sessions.html", context)


@require_safe
@requires(Permission.VIEW_SESSIONS)
def transcript(request: HttpRequest, member: Membership, session_id: UUID) -> HttpResponse:
    session = get_session(member, session_id)
    mark_read(member, new_notes, about=session)
    if not released_scores(member).filter(session=session).exists():  # those have their own page
        mark_read(member, new_feedback, about=session)
    context = transcript_context(member, session, request.GET)
    return render(request, "review/annotating/transcript.html", context)


@require_safe
@requires(Permission.VIEW_SESSIONS)
def overview(request: HttpRequest, member: Membership, session_id: UUID) -> HttpResponse:
    """The timeline, risks and code counts, after an annotation or a mark has changed them."""
    context = transcript_context(member, get_session(member, session_id), request.GET)
    return render(request, "review/annotating/overview.html", context)


@background_save
@requires(Permission.ANNOTATE)
def note(request: HttpRequest, member: Membership, session_id: UUID, position: int) -> HttpResponse:
    session, form = get_session(member, session_id), NoteForm(request.GET)
    data, action = checked(form), request.POST.get("action", "")
    with since_page(request, session) as since:
        since.refuse_redacted(changes := changes_in(request))
        turn, span = since.turn_at(position, form.span)
        if since:  # a note that is stored already has been moved with its words
            turn = session.turns.filter(annotations=data["parent"] or data["id"]).first() or turn
        merged = actions.revise_note(
            actor=member,
            turn=turn,
            note_id=data["id"],
            kind=data["kind"],
            span=span,
            parent_id=data["parent"],
            changes=changes,
            action=action,
        )
    done = {"post": "Saved" if merged.fields["text"] else "Removed", "discard": "Discarded"}
    message = "Draft saved" if merged.clashes else done.get(action, "Draft saved")
    return saved(merged, **_redrawn(request, member, turn, message))


@background_save
@requires(Permission.ANNOTATE)
def code(request: HttpRequest, member: Membership, session_id: UUID, position: int) -> HttpResponse:
    session, form = get_session(member, session_id), CodeForm(request.POST)
    data = checked(form)
    with since_page(request, session) as since:
        turn, span = since.turn_at(position, form.span)
        actions.set_code(
            actor=member,
            turn=turn,
            instrument=get_object_or_404(member.team.instruments, pk=data["instrument"]),
            label=data["label"],
            span=span,
            on=data["on"],
            from_suggestion=data["accepted"],
        )
    message = f"Saved: {data['label']} {'on' if data['on'] else 'removed from'} turn {position}"
    return JsonResponse(_redrawn(request, member, turn, message))


@background_save
@requires(Permission.ANNOTATE)
def mark(request: HttpRequest, member: Membership, session_id: UUID, position: int) -> HttpResponse:
    session, data = get_session(member, session_id), checked(MarkForm(request.POST))
    with since_page(request, session) as since:
        turn, _ = since.turn_at(position)
        if data["holds"] is None:
            remove_mark(actor=member, turn=turn, subject=data["subject"])
            message = f"Mark removed from turn {position}"
        else:
            set_mark(actor=member, turn=turn, subject=data["subject"], holds=data["holds"])
            message = f"Saved: turn {position} marked"
    return JsonResponse(_redrawn(request, member, turn, message))


@require_safe
@requires(Permission.VIEW_SESSIONS)
def coder_agreement(request: HttpRequest, member: Membership) -> HttpResponse:
    form = SessionFilter(request.GET, viewer=member)
    found = form.sessions()
    names = agreement.code_sets(agreement.given_codes(member, found))
    context = {"form": form, "code_sets": names, "blinded": hidden_sessions(member).exists()}
    if names:
        asked = request.GET.get("code_set", "")
        chosen = asked if asked in names else names[0]
        context |= {"chosen": chosen, "report": agreement.report(member, found, chosen)}
    return render(request, "review/annotating/agreement.html", context)


def _redrawn(request: HttpRequest, member: Membership, turn: Turn, message: str) -> dict[str, Any]:
    """The turn as it stands, and what the page says of the save."""
    if step := {"undo": "Undone", "redo": "Redone"}.get(request.POST.get("step", "")):
        message = f"{step} on turn {turn.position}"
    sets = CodeSets.chosen(member, request.GET)
    lines = sets.read(member, turn.session.turns.filter(pk=turn.pk))
    trainee = awaiting_release(turn.session, member)
    context = {"lines": lines, "coding": sets.coding, "trainee": trainee}
    html = render_to_string("review/annotating/turn.html", context, request)
    return {"html": html, "message": message, "revision": latest_revision(turn.session)}
