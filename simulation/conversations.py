"""Loads a session that follows no protocol: a practice session or an interview."""

from counseling.dialogues import load_turns, to_dialogue
from counseling.engine.dialogue import Dialogue
from counseling.models import Session


def load_conversation(session: Session) -> Dialogue:
    return to_dialogue(session, load_turns(session.turns.current()).values())
