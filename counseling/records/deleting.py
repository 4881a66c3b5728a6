"""Deletes a session, with everything that was made from its words."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import connection, transaction

from counseling.models import Alert, Chat, Session
from counseling.search import purge_index
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission


@dataclass(frozen=True)
class Tie:
    """Other people's work that a session is part of."""

    name: str
    loses: str  # what the deletion does to it
    url: str
    obstacle: str = ""  # why the session cannot go yet


TIES: list[Callable[[Session], Iterable[Tie]]] = []  # other apps add to this


def ties_of(session: Session) -> list[Tie]:
    return [tie for find in TIES for tie in find(session)]


def may_delete(member: Membership, session: Session) -> bool:
    """An owner can withdraw their words, unless an alert or others' work depends on them."""
    if session.team_id != member.team_id:
        return False
    return member.can(Permission.DELETE_ANY_SESSION) or (
        member.can(Permission.VIEW_SESSIONS)
        and session.owner_id == member.pk
        and not (session.has_alert or session.is_example or ties_of(session))
    )


def obstacles(session: Session) -> list[str]:
    found = [tie.obstacle for tie in ties_of(session) if tie.obstacle]
    chat = Chat.objects.filter(session=session).first()
    if chat and session.in_progress and session.owner and session.owner.can(Permission.CHAT):
        found.append("The chat is still open. Its owner must end it first.")
    elif chat and chat.pending:
        found.append("Its last message is still being screened for risk. Try again in a moment.")
    if Alert.objects.open().filter(turn__session=session).exists():
        found.append("It has an open risk alert. A supervisor must close that first.")
    return found


@transaction.atomic
def delete_session(*, actor: Membership, session: Session) -> None:
    """Its audit rows stay. They hold no word of it, not even its title."""
    # A message that arrives now waits for the chat's row, and could raise an alert.
    list(Chat.objects.select_for_update().filter(session=session))
    session.refresh_from_db()
    if not may_delete(actor, session):
        raise PermissionDenied
    if found := obstacles(session):
        raise ValidationError(found)
    audit.record(actor, "session.delete", session, turns=session.turns.count())
    session.delete()
    purge_index()
    transaction.on_commit(_empty_journal, robust=True)


def _empty_journal() -> None:
    """SQLite overwrites deleted rows (secure_delete), but its journal holds older copies."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
