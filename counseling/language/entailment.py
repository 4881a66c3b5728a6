"""Natural language inference: does a premise entail a hypothesis?"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

DEFAULT_ENTAILMENT = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"

Pair = tuple[str, str]  # a premise and a hypothesis


@dataclass(frozen=True)
class Entailment:
    """A cross-encoder, loaded on first use and shared by the process."""

    name: str = DEFAULT_ENTAILMENT

    def probabilities(self, pairs: Sequence[Pair]) -> list[float]:
        """The probability that each premise entails its hypothesis."""
        from counseling.language import encoders  # loads torch

        if not pairs:
            return []
        _, model = encoders.load_encoder(self.name)
        # Each model orders its labels in its own way.
        labels = {label.lower(): index for label, index in model.config.label2id.items()}
        rows = encoders.run(self.name, pairs, lambda tokens: model(**tokens).logits.softmax(-1))
        return [float(row[labels["entailment"]]) for row in rows]

    def states(self, pairs: Sequence[Pair], layer: int) -> NDArray[np.float32]:
        """A row for each pair: the mean over its tokens of one hidden layer."""
        from counseling.language import encoders

        lower = encoders.shared_layers(self.name, layer)
        return encoders.run(self.name, pairs, partial(encoders.mean_state, lower))
