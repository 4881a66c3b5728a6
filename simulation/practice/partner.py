"""The ECAs client's side of a practice chat."""

from dataclasses import replace

from counseling.backends import model_for
from counseling.chat.partners import Partner
from counseling.chat.responder import try_screen
from counseling.chat.state import Claim, release_connection
from counseling.dialogues import append, load_dialogue
from counseling.engine.scoring.risk import Said
from counseling.engine.utterances import Speaker
from counseling.models import Chat
from counseling.models.team_models import ModelRole
from simulation.roster import load_client, prepare_client

NAME = "client"


def answer(claim: Claim, chat: Chat) -> None:
    """Has the client answer. They are fictional, so their risk flags cause no pause or alert."""
    session = chat.session
    dialogue = load_dialogue(session, session.turns.current())
    if not session.in_progress or dialogue.turns[-1].speaker is Speaker.CLIENT:
        with claim.changing() as locked:
            locked.rest()
        return
    prepare_client(session.client_key)
    model = model_for(session.team, ModelRole.CLIENT, in_chat=True)
    client = load_client(session.client_key, model)
    release_connection()
    said = client.answer(dialogue, chat.variation)
    [screening] = try_screen([Said(said.text, dialogue.last_reply)])
    with claim.changing() as locked:
        append(session, replace(said, screening=screening))
        locked.rest()


PARTNER = Partner(answer, "simulation/practice/chat", ("turns", "status", "controls"))
