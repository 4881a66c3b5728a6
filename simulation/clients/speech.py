"""Has a model speak as a client, and keeps only the sentences that a client might say."""

import re
from collections.abc import Sequence
from contextlib import closing
from itertools import islice, takewhile

from counseling.engine.checks import is_speech, is_whole, repeats, tidy
from counseling.engine.dialogue import Dialogue
from counseling.engine.sentences import stream_sentences, without_reasoning, words
from counseling.engine.transcript import alternating, split_off_recent, turns_for
from counseling.engine.utterances import Speaker
from counseling.language.chat import ChatModel, Message, Request
from counseling.language.hub import ModelError

TRIES = 4
MAX_TOKENS, TEMPERATURE = 100, 0.75  # DeepSAGE's
ARRIVAL = "(The session begins.)"  # where the client spoke first

_AS_THE_COUNSELOR = re.compile(
    r"(?i)\b(the client|ai counsell?or|here to (listen|help))\b"
    r"|\b(how (do|does|did|are) (you|that make you) feel|tell me (more )?about"
    r"|your (feelings|mood|thoughts))\b.*\?$"
)


def speak(
    model: ChatModel,
    dialogue: Dialogue,
    *,
    system: str,
    note: str,
    seed: int,
    sentences: int | None = None,
    unfit: re.Pattern[str] | None = None,
) -> str:
    """The answer, up to its first sentence that is cut off or out of role, less any echoes.

    If every try only repeats what has been said, the last of them stands, as a person's might.
    """

    def is_in_role(sentence: str) -> bool:
        slipped = _AS_THE_COUNSELOR.search(sentence) or (unfit and unfit.search(sentence))
        return is_speech(sentence) and bool(words(sentence)) and not slipped

    clumsy: list[str] = []
    for attempt in range(TRIES):
        request = Request(
            messages=_messages(dialogue, system, note),
            max_tokens=MAX_TOKENS,
            temperature=TEMPERATURE + attempt / 10,
            seed=seed + attempt,
            conversation=f"client {dialogue.name}",
        )
        with closing(model.stream(request)) as pieces:
            spoken = (tidy(s, "client") for s in stream_sentences(without_reasoning(pieces)))
            said = list(islice(takewhile(is_in_role, filter(None, spoken)), sentences))
        if fresh := _fresh(said, dialogue):
            return " ".join(fresh)
        clumsy = said or clumsy
    if not clumsy:
        raise ModelError(f"The simulated client wrote nothing usable in {TRIES} tries.")
    return " ".join(clumsy)


def _messages(dialogue: Dialogue, system: str, note: str) -> tuple[Message, ...]:
    _, recent = split_off_recent(dialogue.turns)
    arrival = [Message("user", ARRIVAL)] if recent and recent[0].speaker is Speaker.CLIENT else []
    turns = turns_for(Speaker.CLIENT, recent)
    return alternating([Message("system", system), *arrival, *turns, Message("user", f"[{note}]")])


def _fresh(said: Sequence[str], dialogue: Dialogue) -> list[str]:
    earlier = [u.text for u in dialogue.turns]
    return [s for i, s in enumerate(said) if is_whole(s) and not repeats(s, [*earlier, *said[:i]])]
