"""Stores simulated sessions, whole or as they grow."""

from django.db import transaction

from counseling.dialogues import store_turns, to_session
from counseling.engine.dialogue import Dialogue
from counseling.models import Session
from counseling.notes.actions import draft_note
from sage_web.accounts.models import Membership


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
