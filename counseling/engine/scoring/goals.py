"""Whether a client's reply meets the goal of its stage."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from counseling.engine import protocol as protocols
from counseling.engine.protocol import Stage, load_protocol
from counseling.engine.scoring.features import topic, topic_and_stance
from counseling.engine.scoring.heads import fingerprint, load_head
from counseling.engine.scoring.languages import english
from counseling.engine.scoring.models import ScorerName
from counseling.engine.scoring.passages import sentences
from counseling.language.embeddings import Embedder
from counseling.language.entailment import DEFAULT_ENTAILMENT, Entailment

# A reply answers the end of the turn before it, however long that ran.
SENTENCES_ANSWERED = 6


@dataclass(frozen=True)
class Exchange:
    """A counselor turn and the client's reply, in a stage numbered from 1."""

    stage: int
    counselor: str
    client: str


class GoalScorer(Protocol):
    """Scores exchanges from 0 to 1. A goal is met when its score reaches the threshold."""

    @property
    def version(self) -> str: ...

    @property
    def threshold(self) -> float: ...

    def score(self, exchanges: Sequence[Exchange]) -> list[float]: ...


@cache  # so that the chats of a process share one, whose calls can then be batched
def goal_scorer(
    name: ScorerName = "calibrated", protocol: protocols.Protocol | None = None
) -> GoalScorer:
    kind = PaperScorer if name == "paper" else CalibratedScorer
    return kind(protocol=protocol or load_protocol())


@dataclass(frozen=True)
class PaperScorer:
    """The mean of a remapped cosine and an entailment probability between reply and goal."""

    threshold: float = 0.8
    protocol: protocols.Protocol = field(default_factory=load_protocol)

    @property
    def version(self) -> str:
        return f"paper-{DEFAULT_ENTAILMENT.rpartition('/')[2]}-{self.threshold}"

    def score(self, exchanges: Sequence[Exchange]) -> list[float]:
        goals = [self.protocol.stage(exchange.stage).goal for exchange in exchanges]
        replies = [exchange.client for exchange in exchanges]
        cosines = (Embedder().embed(replies) * Embedder().embed(goals)).sum(axis=1)
        entailed = Entailment().probabilities(list(zip(replies, goals, strict=True)))
        return [float(score) for score in (np.interp(cosines, (0.3, 0.7), (0, 1)) + entailed) / 2]


@dataclass(frozen=True)
class CalibratedScorer:
    """The probability that the kinds of prompt and reply are a pair that the stage accepts."""

    threshold: float = 0.3
    protocol: protocols.Protocol = field(default_factory=load_protocol)

    @property
    def version(self) -> str:
        stages = self.protocol.stages
        rules = tuple(Rule(s.number, rule.replies, rule.after) for s in stages for rule in s.met_by)
        settings = repr((self.threshold, rules))
        return f"calibrated-{fingerprint('prompts', 'replies', settings=settings)}"

    def score(self, exchanges: Sequence[Exchange]) -> list[float]:
        if not exchanges:
            return []
        replies = [" ".join(english(sentences(e.client))) for e in exchanges]
        reply_kinds = softmax(load_head("replies")(topic_and_stance(replies)), axis=1)
        readings = [_readings(exchange.counselor) for exchange in exchanges]
        topic([text for texts in readings for text in texts])  # one batch for all
        scores = []
        for exchange, reply, kinds, texts in zip(
            exchanges, replies, reply_kinds, readings, strict=True
        ):
            prompt_kinds = softmax(load_head("prompts")(topic(texts)), axis=1)
            accepted = accepted_pairs(self.protocol.stage(exchange.stage))
            invited = (prompt_kinds @ accepted).max(axis=0)
            scores.append(min(float(invited @ kinds), 1.0) if reply else 0.0)
        return scores


def _readings(turn: str) -> list[str]:
    """What a reply may be answering: the whole turn, and its last question or else any sentence."""
    parts = sentences(turn)[-SENTENCES_ANSWERED:]
    questions = [part for part in parts if part.endswith("?")]
    return [" ".join(parts), *(questions[-1:] or parts)]


class Rule(NamedTuple):
    """A goal rule as the scorer's version hashes it. Calibrations hold for that version alone."""

    stage: int
    replies: tuple[str, ...]
    after: tuple[str, ...] | None


@cache
def accepted_pairs(stage: Stage) -> NDArray[np.bool_]:
    """The pairs that meet a stage's goal: kinds of prompt in rows, and of reply in columns."""
    prompts, replies = load_head("prompts").labels, load_head("replies").labels
    accepted = np.zeros((len(prompts), len(replies)), dtype=bool)
    for rule in stage.met_by:
        rows = [prompts.index(kind) for kind in rule.after or prompts]
        accepted[np.ix_(rows, [replies.index(kind) for kind in rule.replies])] = True
    return accepted
