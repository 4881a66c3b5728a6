"""Stores simulated sessions, whole or as they grow."""

from itertools import count

from django.db import transaction

from counseling.dialogues import store_turns, to_session
from counseling.engine.dialogue import Dialogue
from counseling.models import Session
from counseling.notes.actions import draft_note
from sage_web.accounts.models import Membership, Team
from sage_web.locks import lock


def unused_label(team: Team, label: str) -> str:
    """The label, numbered if other sessions are listed under it. Call it in a transaction."""
    lock(team)
    taken = set(team.sessions.order_by().values_list("experiment_label", flat=True).distinct())
    labels = (f"{label[:140]} ({n})" if n > 1 else label[:150] for n in count(1))
    return next(candidate for candidate in labels if candidate not in taken)


def new_session(owner: Membership, record: Dialogue, **columns: object) -> Session:
    """Stores a simulated session that has no turns yet."""
    origin = {"team": owner.team, "owner": owner, "source": Session.Source.SIMULATED}
    session = to_session(record, **origin, in_progress=True, metrics={}, **columns)
    session.save()
    return session


@transaction.atomic
def catch_up(session: Session, record: Dialogue) -> None:
    """Adds the turns that are not stored yet, and ends the session if the record has ended."""
    if not Session.objects.select_for_update().filter(pk=session.pk, in_progress=True).exists():
        return
    stored = session.turns.count()
    store_turns([(session, stored, record.with_goals_met().turns[stored:])])
    if record.metrics:
        session.metrics, session.in_progress = dict(record.metrics), False
        session.save(update_fields=["metrics", "in_progress"])
        draft_note(session)
