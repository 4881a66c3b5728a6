"""Loads a session that follows no protocol: a practice session or an interview."""

from counseling.dialogues import load_dialogue
from counseling.engine.dialogue import Dialogue
from counseling.models import Session


def load_conversation(session: Session) -> Dialogue:
    return load_dialogue(session, session.turns.current())
