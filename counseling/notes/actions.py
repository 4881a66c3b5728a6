"""Drafting and editing a session's note."""

from datetime import timedelta

from django import forms
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from counseling.dialogues import load_turns
from counseling.engine.notes import Line, draft_lines
from counseling.engine.protocol import load_protocol
from counseling.models import Note, NoteLine, Score, Session, Turn
from counseling.templatetags.risk import risk_label
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.drafts import Changes, Merged, merge
from sage_web.locks import lock
from sage_web.saving import checked

RISK_HEADING = "Risk events"
NO_RISK = "The automatic screen flagged no turn."
ONE_EDIT = timedelta(minutes=10)  # one person's saves count as one edit until they pause this long


class LineForm(forms.Form):
    text = forms.CharField(required=False, max_length=20_000)


def draft_note(session: Session) -> None:
    """Drafts the session's note. Call it in the transaction that ends the session."""
    spoken = {turn.position: said for turn, said in load_turns(session.turns.in_protocol()).items()}
    lines = draft_lines(spoken, load_protocol(session.protocol))
    note = Note.objects.create(session=session)
    NoteLine.objects.bulk_create(
        NoteLine(note=note, order=i, heading=line.heading, text=line.text, positions=line.positions)
        for i, line in enumerate([*lines, _risk_line(session), Line("Further notes")])
    )


@transaction.atomic
def refresh_risk_events(session: Session) -> None:
    """Updates the note's risk events, for a message that was screened after the end.

    A line that someone has edited keeps their words, and gains the events that it has never had.
    """
    stored = NoteLine.objects.select_for_update().filter(note_id=session.pk, heading=RISK_HEADING)
    if (line := stored.first()) is None:
        return
    drafted = _risk_line(session)
    earlier = [wording.text for wording in line.earlier.all()]
    if not (line.edited_by_id or earlier):
        line.text = drafted.text
    elif drafted.positions:
        seen = "\n".join([line.text, *earlier])
        if new := [event for event in drafted.text.splitlines() if event not in seen]:
            line.earlier.create(text=line.text, edited_by=line.edited_by, edited_at=line.edited_at)
            line.text = "\n".join([line.text.replace(NO_RISK, "").strip(), *new]).strip()
            line.edited_by, line.edited_at = None, timezone.now()
    line.positions = drafted.positions
    line.save(update_fields=["text", "positions", "edited_by", "edited_at"])


def _risk_line(session: Session) -> Line:
    found = Score.objects.filter(turn__session=session, kind=Score.Kind.RISK)
    risks = dict(found.values_list("turn__position", "risks"))
    spoken = session.turns.filter(role=Turn.Role.CLIENT).values_list("position", flat=True)
    events = {
        position: ", ".join(map(risk_label, risks[position]))
        if position in risks
        else "Not screened"
        for position in spoken
        if risks.get(position) != []
    }
    text = "\n".join(f"Turn {position}: {event}" for position, event in events.items())
    return Line(RISK_HEADING, text or NO_RISK, tuple(events))


def may_edit(member: Membership, session: Session) -> bool:
    readable = Session.objects.visible_to(member).filter(pk=session.pk).exists()
    return readable and (session.owner_id == member.pk or member.can(Permission.SUPERVISE))


@transaction.atomic
def edit_line(*, actor: Membership, line: NoteLine, changes: Changes) -> Merged:
    """Merges a change to the line's `text`, and keeps the wording that it replaces."""
    if not may_edit(actor, line.note.session):
        raise PermissionDenied
    lock(line)
    line.refresh_from_db(fields=["text", "edited_by", "edited_at"])
    merged = merge({"text": line.text}, changes)
    text, now = checked(LineForm(merged.data))["text"], timezone.now()
    if text == line.text:
        return merged
    still_typing = line.edited_by == actor and line.edited_at and now - line.edited_at < ONE_EDIT
    if not still_typing:
        line.earlier.create(text=line.text, edited_by=line.edited_by, edited_at=line.edited_at)
        audit.record(actor, "note.edit", line.note.session, heading=line.heading)
    line.text, line.edited_by, line.edited_at = text, actor, now
    line.save(update_fields=["text", "edited_by", "edited_at"])
    return merged
