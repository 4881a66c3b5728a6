"""Deletes a session, with everything that was made from its words."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction

from counseling.models import Alert, Chat, Session, Turn
from counseling.search import purge_index
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.leftovers import erase_leftovers


@dataclass(frozen=True)
class DependentWork:
    """Other people's work that a session is part of."""

    name: str
    loses: str  # what the deletion does to it
    url: str
    obstacle: str = ""  # why the session cannot go yet


DEPENDENT_WORK: list[Callable[[Session], Iterable[DependentWork]]] = []  # other apps add to this
ON_DELETION: list[Callable[[Session], object]] = []  # and to this, to mend what counted it
AFTER_DELETION: list[Callable[[], object]] = []  # and to this, to remove the files that they keep


def work_depending_on(session: Session) -> list[DependentWork]:
    return [work for find in DEPENDENT_WORK for work in find(session)]


def may_delete(member: Membership, session: Session) -> bool:
    """Whether a member may delete it. An owner may, unless an alert or others' work needs it."""
    if session.team_id != member.team_id:
        return False
    return member.can(Permission.DELETE_ANY_SESSION) or (
        member.can(Permission.VIEW_SESSIONS)
        and session.owner_id == member.pk
        and not (session.has_alert or session.is_example or work_depending_on(session))
    )


def obstacles(session: Session) -> list[str]:
    found = [work.obstacle for work in work_depending_on(session) if work.obstacle]
    chat = Chat.objects.filter(session=session).first()
    if chat and session.in_progress and session.owner and session.owner.can(Permission.CHAT):
        found.append("The chat is still open. Its owner must end it first.")
    elif chat and chat.pending:
        found.append("Its last message is still being screened for risk. Try again in a moment.")
    if Alert.objects.open().filter(turn__session=session).exists():
        found.append("It has an open risk alert. A supervisor must close that first.")
    return found


def copies_of(session: Session) -> list[Session]:
    """The team's other sessions with the same turns, as importing an export makes them."""
    spoken = Turn.objects.current().values_list("text", flat=True)
    if not (texts := list(spoken.filter(session=session))):
        return []
    alike = spoken.filter(session__team_id=session.team_id, text=max(texts, key=len))
    others = Session.objects.filter(pk__in=alike.values("session")).exclude(pk=session.pk)
    if not session.is_upload:  # two chats that hold only the greeting are no copies
        others = others.filter(source=Session.Source.IMPORTED)
    return [other for other in others if list(spoken.filter(session=other)) == texts]


@transaction.atomic
def delete_sessions(*, actor: Membership, sessions: Iterable[Session]) -> None:
    """Deletes all or none. Their audit rows stay, and hold no word of them, not even a title."""
    for session in sorted(sessions, key=lambda session: session.pk):
        # A message or a score that arrives now waits for these rows, and could raise an alert.
        list(Chat.objects.select_for_update().filter(session=session))
        if not Session.objects.select_for_update().filter(pk=session.pk).exists():
            continue  # someone else has just deleted it
        session.refresh_from_db()
        if not may_delete(actor, session):
            raise PermissionDenied
        if found := obstacles(session):
            raise ValidationError(found)
        audit.record(actor, "session.delete", session, turns=session.turns.count())
        session.delete()
        for mend in ON_DELETION:
            mend(session)
    purge_index()
    for clear_up in (*AFTER_DELETION, erase_leftovers):
        transaction.on_commit(clear_up, robust=True)
