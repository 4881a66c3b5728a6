"""The networks of the paper's Appendix O."""

from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load
from torch import nn

from counseling.engine.weights import HIDDEN, INTENTIONS, STATE_SIZE, Weights


class Network(nn.Sequential):
    """The actor, from a state to a logit for each intention, or with one output the critic."""

    def __init__(self, inputs: int = STATE_SIZE, outputs: int = INTENTIONS) -> None:
        super().__init__(
            nn.Linear(inputs, HIDDEN),
            nn.Tanh(),
            nn.Linear(HIDDEN, HIDDEN),
            nn.Tanh(),
            nn.Linear(HIDDEN, outputs),
        )

    @torch.inference_mode()
    def probabilities(self, states: NDArray[np.float32]) -> NDArray[np.float32]:
        result: NDArray[np.float32] = self(torch.from_numpy(states)).softmax(-1).numpy()
        return result


@lru_cache(maxsize=32)
def load_actor(weights: Weights) -> Network:
    actor = Network()
    actor.load_state_dict(load(weights.data))
    return actor
