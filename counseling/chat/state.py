"""Changes a chat's row under its lock, so that its rules hold and every socket hears of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db import connection, transaction

from counseling.models import Chat
from counseling.models.chats import State
from counseling.notes.actions import draft_note
from counseling.safety.crisis import keep_watched, lapse
from sage_web.accounts.models import User


@contextmanager
def changing(chat_id: UUID) -> Iterator[Chat]:
    """Locks a chat for a change. It ends a lapsed hold first, and leaves no message unwatched."""
    with transaction.atomic():
        chat = Chat.objects.select_for_update(no_key=True).select_related("session").get(pk=chat_id)
        if chat.has_lapsed:
            lapse(chat)
        yield chat
        keep_watched(chat)
        chat.revision += 1
        chat.save()


def notice_lapse(chat: Chat) -> None:
    """Brings the chat up to date with the clock, and with its supervisor's place in the team."""
    if chat.has_lapsed:
        with changing(chat.pk):
            pass
        chat.refresh_from_db()


def end_holds(user: User | None, **_: Any) -> None:
    """Ends a supervisor's holds when they sign out."""
    for held in Chat.objects.filter(supervisor__user=user) if user else ():
        with changing(held.pk) as chat:
            if chat.supervisor_id == held.supervisor_id:
                lapse(chat)


def release_connection() -> None:
    """Gives the connection back before a wait for a model, or slow replies would hold the pool."""
    if not connection.in_atomic_block:
        connection.close()


class Interrupted(Exception):
    """Someone took the claim away: a newer message, a supervisor, or another process."""


@dataclass(frozen=True)
class Claim:
    chat_id: UUID
    token: UUID

    @contextmanager
    def changing(self) -> Iterator[Chat]:
        with changing(self.chat_id) as chat:
            if chat.claim != self.token:
                raise Interrupted
            yield chat


def finish(chat: Chat) -> None:
    if chat.state == State.HELD:
        chat.enter(State.PAUSED)
        keep_watched(chat)  # what the supervisor has not answered still reaches someone
    chat.enter(State.ENDED)
    chat.session.in_progress = False
    chat.session.save(update_fields=["in_progress"])
    if not chat.partner:
        draft_note(chat.session)
