"""What a supervisor can do about a live chat, and the team's crisis resources."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils import timezone

from counseling.chat.actions import ask_for_reply
from counseling.chat.reads import chats_open_to
from counseling.chat.state import changing
from counseling.models import Alert, Chat, CrisisResources, Session
from counseling.models.chats import State
from counseling.safety.crisis import mark_read, may_close, require_seen, step_down
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.drafts import Changes, Merged, merge
from sage_web.locks import lock

MAX_NOTE_CHARACTERS = 5_000
RENEWAL = timedelta(seconds=15)  # so that an open page does not write to the database all the time


def take_over(*, actor: Membership, session: Session) -> None:
    """Puts a supervisor in the counselor's place, even from another who may have had to leave."""
    with _as_supervisor(actor, session) as chat:
        if session.owner_id == actor.pk or chat.partner or chat.state == State.ENDED:
            raise ValidationError("You can take over only another person’s running DeepSAGE chat.")
        if chat.supervisor != actor:
            chat.enter(State.HELD, actor)
            ask_for_reply(chat)  # none is written, but a message may still need screening
            audit.record(actor, "chat.take_over", session)


def attend(*, actor: Membership, chat: Chat) -> None:
    """Records that the member has the chat's page open, which keeps a hold of theirs alive."""
    now = timezone.now()
    if chat.supervisor_id == actor.pk and chat.attended_at and now - chat.attended_at > RENEWAL:
        Chat.objects.filter(pk=chat.pk, supervisor=actor).update(attended_at=now)


def hand_back(*, actor: Membership, session: Session, up_to: int) -> None:
    with _letting_go(actor, session, up_to, "chat.hand_back") as chat:
        chat.enter(State.RUNNING)
        ask_for_reply(chat)


def leave_paused(*, actor: Membership, session: Session, up_to: int) -> None:
    """Hands a chat back paused, for when the person should not go on with the counselor."""
    with _letting_go(actor, session, up_to, "chat.leave") as chat:
        step_down(chat)


def save_alert_note(
    *, actor: Membership, alert: Alert, changes: Changes, close_up_to: int | None = None
) -> Merged:
    """Saves the note that supervisors are drafting on a chat's alerts, and closes them if asked.

    `close_up_to` is the last turn on the supervisor's page. A newer message keeps an alert open.
    """
    session = alert.turn.session
    with _as_supervisor(actor, session) as chat:
        if not may_close(actor, session):
            raise ValidationError("Another supervisor closes an alert on your own chat.")
        alert.refresh_from_db()
        merged = merge({"note": alert.note}, changes)
        note = str(merged.fields["note"])
        if alert.closed_at:
            if note != alert.note:
                raise ValidationError(f"{alert.closed_by} has closed this alert.")
            return merged
        if len(note) > MAX_NOTE_CHARACTERS or "\0" in note:
            raise ValidationError(f"A note is text, of at most {MAX_NOTE_CHARACTERS:,} characters.")
        alert.note = note
        alert.save(update_fields=["note"])
        audit.record_reading(actor, "alert.note", [session])
        if close_up_to is not None and note and not merged.clashes:
            seen = Alert.objects.open().filter(
                turn__session=session, turn__position__lte=close_up_to
            )
            if not seen.filter(pk=alert.pk).exists():
                raise ValidationError("Something new has just been written. Read it first.")
            seen.update(closed_at=timezone.now(), closed_by=actor, note=note)
            mark_read(chat, close_up_to)
            audit.record(actor, "alert.close", session)
        return merged


@transaction.atomic
def set_crisis_resources(*, actor: Membership, changes: Changes) -> Merged:
    actor.require(Permission.EDIT_CRISIS_RESOURCES)
    lock(actor.team)
    resources = CrisisResources.of(actor.team)
    merged = merge({"country": resources.country, "text": resources.text}, changes)
    resources.country, resources.text = str(merged.fields["country"]), str(merged.fields["text"])
    resources.save()
    audit.record(actor, "crisis_resources.change", resources, country=resources.country)
    return merged


@contextmanager
def _letting_go(actor: Membership, session: Session, up_to: int, action: str) -> Iterator[Chat]:
    with _as_supervisor(actor, session) as chat:
        if chat.supervisor != actor:
            raise ValidationError("You are not holding this chat.")
        require_seen(chat, up_to)
        mark_read(chat, up_to)
        yield chat
        audit.record(actor, action, session)


@contextmanager
def _as_supervisor(actor: Membership, session: Session) -> Iterator[Chat]:
    actor.require(Permission.SUPERVISE)
    if not chats_open_to(actor).filter(pk=session.pk).exists():
        raise PermissionDenied
    with changing(session.pk) as chat:
        yield chat
