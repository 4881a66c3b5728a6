"""A session as the messages that a chat model is sent, from either seat.

From one turn to the next the messages only grow, so a model that keeps its reading of the last
request has little to read.
"""

from collections.abc import Iterable, Sequence
from itertools import groupby

from counseling.engine.utterances import Speaker, Utterance
from counseling.language.chat import Message

UTTERANCE_CHARACTERS = 2000
# Past RECENT_CHARACTERS, older turns give way to quotes of what the client said in them, until
# KEPT_CHARACTERS are left. Doing that seldom keeps the start of the request the same for long.
RECENT_CHARACTERS, KEPT_CHARACTERS = 8000, 3000
QUOTE_CHARACTERS, QUOTED_CHARACTERS = 300, 4000  # of each quote, and of all


def split_off_recent(utterances: Sequence[Utterance]) -> tuple[list[str], Sequence[Utterance]]:
    """Quotes of the client from the older part of a session, the earliest first, and the rest."""
    sizes = [len(clip(u.text, UTTERANCE_CHARACTERS)) for u in utterances]
    start = 0
    for end in range(1, len(sizes) + 1):
        if sum(sizes[start:end]) > RECENT_CHARACTERS:
            start = next(i for i in range(start, end) if sum(sizes[i:end]) <= KEPT_CHARACTERS)
    said = (u.text for u in utterances[:start] if u.speaker is Speaker.CLIENT)
    quotes = list(dict.fromkeys(clip(text, QUOTE_CHARACTERS) for text in said))
    while sum(map(len, quotes)) > QUOTED_CHARACTERS:  # how the session began always stays
        quotes.remove(min(quotes[len(quotes) // 2 :], key=len))
    return quotes, utterances[start:]


def turns_for(seat: Speaker, utterances: Iterable[Utterance]) -> list[Message]:
    """Makes messages of utterances: this seat's are the assistant's, and the other's the user's."""
    return [
        Message("assistant" if u.speaker is seat else "user", clip(u.text, UTTERANCE_CHARACTERS))
        for u in utterances
    ]


def alternating(messages: Iterable[Message]) -> tuple[Message, ...]:
    """Joins neighbours of one role, which many chat templates refuse."""
    return tuple(
        Message(role, "\n\n".join(message.content for message in run))
        for role, run in groupby(messages, lambda message: message.role)
    )


def clip(text: str, limit: int) -> str:
    """Shortens a text to one line, so that nothing typed can pass for the note that follows it."""
    line = " ".join(text.split())
    return line if len(line) <= limit else f"{line[: limit // 2]} … {line[-limit // 2 :]}"
