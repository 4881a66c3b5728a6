"""What a client's message needs of the counselor before the stage's work can go on.

A small model that is told to answer questions, take corrections and mend ruptures all at once
does none reliably. Told the one that is due, it mostly does.
"""

from collections.abc import Sequence
from enum import StrEnum, auto

from scipy.special import softmax

from counseling.engine.scoring.features import topic_and_stance
from counseling.engine.scoring.heads import load_head
from counseling.engine.scoring.passages import passages, sentences
from counseling.engine.utterances import Utterance
from counseling.language import model_thread

LIKELY = 0.5  # the probability that a message needs something, from which it is taken to


class Need(StrEnum):
    ABOUT_ME = auto()  # whether the counselor is a person, and what life it has
    PRIVACY = auto()
    QUESTION = auto()
    MEMORY = auto()  # it points to something said earlier
    CORRECTION = auto()
    REFUSAL = auto()
    RUPTURE = auto()  # the client feels unheard or hurt by the counselor
    BOUNDARY = auto()  # the risk screen found a request for a diagnosis or medicine, or dependency


def find_need(message: Utterance) -> Need | None:
    """What a message needs from the reply. None if it was not screened, or is not in English."""
    if message.screening is None:
        return None
    if message.screening.risks and not message.screening.urgent:
        return Need.BOUNDARY
    if message.screening.distress is None:
        return None
    return model_thread.call_on_each(_read, [message.text])[0]


def _read(texts: Sequence[str]) -> list[Need | None]:
    readings = list(map(_readings, texts))
    topic_and_stance([part for parts in readings for part in parts])  # one batch for all
    return list(map(_need_in, readings))


def _readings(text: str) -> list[str]:
    """A long message's first and last passages, where people address their listener.

    A closing question is also read alone, since the words before it would drown it.
    """
    said = sentences(text) or [text]
    parts = passages(said)
    return [parts[0], parts[-1], *(said[-1:] if said[-1].endswith("?") else [])]


def _need_in(readings: Sequence[str]) -> Need | None:
    head = load_head("needs")
    rows = softmax(head(topic_and_stance(readings)), axis=1)
    none = head.labels.index("none")
    row = next((row for row in rows if 1 - row[none] >= LIKELY), None)
    if row is None:
        return None
    row[none] = 0
    return Need(head.labels[row.argmax()])
