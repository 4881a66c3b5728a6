"""The editor with its requests, and the pages for speakers, history and redaction."""

from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST, require_safe

from counseling.models import Session
from counseling.reads import find_session, get_session
from review.correcting import actions, history, page, redacting, rules
from review.correcting.following import latest_revision, revision_in, revision_of, since_page
from review.correcting.forms import NameForm, StepForm, VoicesForm
from review.models.corrections import Voice
from sage_web.accounts.access import requires
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.drafts import Merged
from sage_web.forms import refusal_shown
from sage_web.leftovers import STILL_READ, erase_leftovers
from sage_web.saving import background_save, changes_in, checked, saved

PAGE_SIZE = 50


@require_safe
@requires(Permission.VIEW_SESSIONS)
def editor(request: HttpRequest, member: Membership, session_id: UUID) -> HttpResponse:
    session = _to_correct(member, session_id)
    rows = page.rows(member, session, session.turns.all())
    turns = [row.turn for row in rows]
    context = {
        "session": session,
        "revision": revision_of(session, turns),
        "rows": rows,
        "turns": turns,
        "voices": page.voices_to_offer(turns),
    }
    return render(request, "review/correcting/editor.html", context)


@require_safe
@requires(Permission.VIEW_SESSIONS)
def changed_turns(request: HttpRequest, member: Membership, session_id: UUID) -> HttpResponse:
    """The order of the turns, and those that have changed since the page's revision, or `all`."""
    session = _to_correct(member, session_id)
    with since_page(request, session) as since:
        order, turns = list(session.turns.values_list("pk", flat=True)), session.turns.all()
        if "all" not in request.GET:
            turns = turns.filter(revision__gt=since.shown)
        revision, rows = latest_revision(session), page.rows(member, session, turns)
    html = render_to_string("review/correcting/rows.html", {"rows": rows}, request)
    return JsonResponse(
        {"revision": revision, "order": order, "html": html, "redacted": since.has_redaction}
    )


@background_save
@requires(Permission.VIEW_SESSIONS)
def save(
    request: HttpRequest, member: Membership, session_id: UUID, turn: int | UUID
) -> HttpResponse:
    session = _to_correct(member, session_id)
    data = checked(StepForm({"id": request.headers.get("Sage-Save"), **request.POST.dict()}))
    role, speaker, change = data.pop("role"), data.pop("speaker"), changes_in(request).get("text")
    outcome = actions.correct_turn(
        actor=member,
        session=session,
        save=actions.Save(
            revision=revision_in(request),
            turn=turn,
            typed=("".join(change.was), "".join(change.value)) if change else None,
            voice=Voice(role, speaker) if role else None,
            **data,
        ),
    )
    return saved(Merged({}, {"text": outcome.theirs} if outcome.theirs else {}), made=outcome.made)


@requires(Permission.VIEW_SESSIONS)
def speakers(request: HttpRequest, member: Membership, session_id: UUID) -> HttpResponse:
    session = _to_correct(member, session_id)
    revision, turns = latest_revision(session), list(session.turns.all())
    by_voice = page.turns_by_voice(turns)
    form = VoicesForm(request.POST or None, list(by_voice))
    try:
        if request.method == "POST" and actions.have_voices_changed(session, revision_in(request)):
            raise ValidationError(actions.SPEAKERS_CHANGED)
        if form.is_valid():
            settled = actions.change_voices(
                actor=member, session=session, revision=revision, voices=form.changes()
            )
            messages.success(request, "The speakers were changed.")
            if settled:
                left = f"{settled} turn{pluralize(settled)} stayed as before"
                messages.warning(request, f"{left}, since only a supervisor can change those.")
            return redirect("review:correct", session.pk)
    except ValidationError as error:
        messages.warning(request, error.message)
        return redirect("review:correct_speakers", session.pk)
    context = {
        "session": session,
        "revision": revision,
        "turns": turns,
        "voices": [
            (voice, len(theirs), max(theirs, key=lambda turn: len(turn.text)), fields)
            for (voice, theirs), fields in zip(by_voice.items(), form.pairs(), strict=True)
        ],
    }
    return render(request, "review/correcting/speakers.html", context)


@require_safe
@requires(Permission.VIEW_SESSIONS)
def corrections(request: HttpRequest, member: Membership, session_id: UUID) -> HttpResponse:
    """Shows a session's history to whoever reads it. `turn` in the query is a turn's id."""
    session = get_session(member, session_id)
    asked = request.GET.get("turn", "")
    turn_id = int(asked) if asked.isdecimal() and len(asked) < 19 else None
    found = history.corrections_of(session, turn_id)
    shown = Paginator(found, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "session": session,
        "page": shown,
        "entries": history.entries(session, list(shown)),
        "is_narrowed": turn_id is not None,
        "may_correct": rules.may_correct(member, session),
    }
    return render(request, "review/correcting/history.html", context)


@require_POST
@requires(Permission.VIEW_SESSIONS)
def put_back(
    request: HttpRequest, member: Membership, session_id: UUID, correction_id: UUID
) -> HttpResponse:
    correction = get_object_or_404(find_session(member, session_id).corrections, pk=correction_id)
    with refusal_shown(request):
        actions.put_back(actor=member, correction=correction)
        messages.success(request, "The correction was taken back.")
    return redirect("review:corrections", session_id)


@requires(Permission.VIEW_SESSIONS)
def redact(request: HttpRequest, member: Membership, session_id: UUID) -> HttpResponse:
    """Previews or makes a redaction. Both are POSTs, to keep the name out of addresses and logs."""
    session = _to_correct(member, session_id)
    if not rules.may_redact(member, session):
        refusal = {"session": session, "refusal": rules.ASK_TO_REDACT}
        return render(request, "review/correcting/redact.html", refusal, status=403)
    form, preview = NameForm(request.POST or None), None
    with refusal_shown(form):
        if form.is_valid():
            preview = redacting.preview(member, session, **form.cleaned_data)
        if preview and "shown" in request.POST:
            count = redacting.redact(
                actor=member,
                session=session,
                shown=request.POST["shown"],
                ticked=request.POST.getlist("ticked"),
                **form.cleaned_data,
            )
            return _after_redaction(request, session, count)
    context = {"session": session, "form": form, "preview": preview}
    return render(request, "review/correcting/redact.html", context)


def _after_redaction(request: HttpRequest, session: Session, count: int) -> HttpResponse:
    messages.success(
        request,
        f"The name was redacted, from {count} turn{pluralize(count)} and all that goes with them. "
        "The sound of a recording, earlier exports and backups still hold it.",
    )
    if not erase_leftovers():
        messages.warning(request, STILL_READ)
    return redirect("review:correct", session.pk)


def _to_correct(member: Membership, session_id: UUID) -> Session:
    session = get_session(member, session_id)
    if not rules.may_correct(member, session):
        raise PermissionDenied(
            "Only an imported or transcribed session can be corrected, and only by its owner, "
            "its therapist, a supervisor or a researcher."
        )
    return session
