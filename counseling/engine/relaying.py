"""Passes a conversation to an outside chatbot, and takes its reply as it comes."""

from contextlib import closing

from counseling.engine.dialogue import Dialogue
from counseling.engine.transcript import alternating
from counseling.engine.utterances import Speaker
from counseling.language.chat import ChatModel, Message, Request
from counseling.language.hub import ModelError

MAX_CHARACTERS = 100_000  # of a reply; it is the most that an imported turn may have


def relay(model: ChatModel, system: str, dialogue: Dialogue, variation: int = 0) -> str:
    """Asks a bot for its reply, with its own system prompt and every turn. Raises `ModelError`."""
    turns = [
        Message("assistant" if turn.speaker is Speaker.COUNSELOR else "user", turn.text)
        for turn in dialogue.turns
    ]
    request = Request(
        messages=alternating([Message("system", system), *turns] if system else turns),
        seed=dialogue.generator(f"reply, variation {variation}").getrandbits(31),
    )
    reply = ""
    with closing(model.stream(request)) as pieces:
        for piece in pieces:
            reply += piece.replace("\0", "")  # PostgreSQL stores no NUL
            if len(reply) > MAX_CHARACTERS:
                raise ModelError(f"The bot’s reply ran past {MAX_CHARACTERS:,} characters.")
    if not reply.strip():
        raise ModelError("The bot’s reply was empty.")
    return reply
