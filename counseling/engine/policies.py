"""How the next intention is chosen: at random, or by a trained actor network."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from counseling.engine.dialogue import Dialogue
from counseling.engine.intentions import Intention, load_intentions
from counseling.engine.weights import Weights
from counseling.language import model_thread
from counseling.language.embeddings import Embedder

WINDOW = 4  # utterances that the state covers


class Policy(Protocol):
    @property
    def name(self) -> str: ...

    def choose(self, dialogue: Dialogue) -> Intention: ...


@dataclass(frozen=True)
class RandomPolicy:
    name = "random"

    def choose(self, dialogue: Dialogue) -> Intention:
        return dialogue.generator("intention").choice(load_intentions())


def observe(
    dialogues: Sequence[Dialogue], embedder: Embedder, window: int = WINDOW
) -> NDArray[np.float32]:
    """The paper's state: recent talk (384), the stage (11), and the share of its cap used (1)."""
    recent = [" ".join(u.text for u in dialogue.turns[-window:]) for dialogue in dialogues]
    rows = []
    for dialogue, embedding in zip(dialogues, embedder.embed(recent), strict=True):
        stage = dialogue.stage
        rows.append(
            [
                *(embedding if dialogue.turns else np.zeros_like(embedding)),
                *(other == stage for other in dialogue.protocol.stages),
                min(dialogue.exchanges / stage.cap, 1),
            ]
        )
    return np.array(rows, dtype=np.float32)


@dataclass(frozen=True)
class ActorPolicy:
    """Takes the intention that a trained actor rates highest, or draws one as in training."""

    weights: Weights
    sampled: bool = False

    @property
    def name(self) -> str:
        return self.weights.name

    def choose(self, dialogue: Dialogue) -> Intention:
        self.weights.check(dialogue.protocol)
        intentions, odds = load_intentions(), model_thread.call(self._odds, dialogue)
        if self.sampled:
            return dialogue.generator("intention").choices(intentions, odds.tolist())[0]
        return intentions[odds.argmax()]

    def _odds(self, dialogue: Dialogue) -> NDArray[np.float32]:
        from counseling.engine.actor import load_actor

        state = observe([dialogue], Embedder(), self.weights.card.window)
        return load_actor(self.weights).probabilities(state).ravel()
