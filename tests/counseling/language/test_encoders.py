"""The shortcuts that the encoders take."""

import numpy as np
import pytest

from counseling.language import encoders
from counseling.language.entailment import DEFAULT_ENTAILMENT, Entailment


@pytest.mark.parametrize("words", [3, 150, 300])
def test_near_positions_alone_give_the_same_states(words, monkeypatch):
    pair = [(" ".join(f"{n}" for n in range(words)), "It counts.")]
    quick = Entailment().states(pair, 2)
    for layer in encoders.shared_layers(DEFAULT_ENTAILMENT, 2).encoder.layer:
        monkeypatch.setattr(layer.attention.self, "_forward_pre_hooks", {})
        monkeypatch.setattr(layer.attention.self, "pos_ebd_size", 256)
    np.testing.assert_allclose(quick, Entailment().states(pair, 2), atol=1e-5)
