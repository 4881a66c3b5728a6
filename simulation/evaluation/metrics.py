"""The paper's measures of one session."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from counseling.engine.dialogue import Dialogue
from counseling.engine.sentences import words
from counseling.engine.utterances import Transition

# The paper says only "normalized". Fixed constants keep runs comparable with each other.
FULL_LENGTH = 60  # words
FULL_DISCLOSURE = 10  # mentions

FIRST_PERSON = frozenset(["i", "i'm", "i've", "i'd", "i'll", "me", "my", "mine", "myself"])
PERSONAL = frozenset(
    """family mother mom mum father dad parent sister brother son daughter child children kid baby
    partner wife husband boyfriend girlfriend friend relationship home work job boss manager
    colleague coworker career school college university class exam childhood past memory""".split()
)


@dataclass(frozen=True)
class Metrics:
    """A session's figures. None means that there was nothing to measure."""

    ul: float | None
    sdc: float | None
    eid: float | None
    eid_end: float | None
    ssr: float | None
    exchanges: int
    forced_rate: float | None


def utterance_length(text: str) -> float:
    return min(len(words(text)) / FULL_LENGTH, 1)


def self_disclosure(text: str) -> float:
    mentions = sum(
        word in FIRST_PERSON or not PERSONAL.isdisjoint([word, word.rstrip("s").rstrip("'")])
        for word in words(text)
    )
    return min(mentions / FULL_DISCLOSURE, 1)


def measure(dialogue: Dialogue) -> Metrics:
    """Measures a session that is over."""
    replies = dialogue.answers
    distress = [
        r.screening.distress for r in replies if r.screening and r.screening.distress is not None
    ]
    endings = [reply for reply in replies if reply.transition]
    # Each stage's last score. A stage that the session never reached has not met its goal.
    scores = {reply.stage: reply.goal for reply in replies if reply.goal is not None}
    return Metrics(
        ul=_mean([utterance_length(reply.text) for reply in replies]),
        sdc=_mean([self_disclosure(reply.text) for reply in replies]),
        eid=distress[0] - min(distress) if distress else None,
        eid_end=distress[0] - distress[-1] if distress else None,
        ssr=sum(scores.values()) / len(dialogue.protocol.stages) if scores else None,
        exchanges=len(replies),
        forced_rate=_mean([reply.transition is Transition.CAP for reply in endings]),
    )


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
