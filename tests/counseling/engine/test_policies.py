"""Trained policies: their files, their choices, and what they refuse."""

import pytest

from counseling.engine.dialogue import Dialogue
from counseling.engine.intentions import load_intentions
from counseling.engine.policies import ActorPolicy
from counseling.engine.protocol import load_protocol
from counseling.engine.weights import Weights
from counseling.language.hub import ModelError
from tests.scripted import policy_that_favours


def test_it_takes_its_favourite_unless_it_is_to_draw(embedder):
    weights, dialogues = policy_that_favours(5, by=2), [Dialogue(seed) for seed in range(60)]
    assert set(map(ActorPolicy(weights).choose, dialogues)) == {load_intentions()[5]}
    drawn = list(map(ActorPolicy(weights, sampled=True).choose, dialogues))
    assert 20 < drawn.count(load_intentions()[5]) < 45  # its chance is 55%


def test_it_refuses_another_protocol_or_embedder_but_not_other_wording(embedder):
    weights, protocol = policy_that_favours(0), load_protocol()

    def with_first_stage(**changes):
        stages = (protocol.stages[0].model_copy(update=changes), *protocol.stages[1:])
        return Dialogue(0, protocol=protocol.model_copy(update={"stages": stages}))

    assert ActorPolicy(weights).choose(with_first_stage(opening=protocol.closing))
    with pytest.raises(ModelError, match="trained for the protocol"):
        ActorPolicy(weights).choose(with_first_stage(cap=5))
    other = Weights(weights.data, weights.card.model_copy(update={"embedder": "other"}))
    with pytest.raises(ModelError, match=r"trained for the embedder other, not .*MiniLM"):
        ActorPolicy(other).choose(Dialogue(0))


def test_anything_but_a_whole_policy_is_refused():
    data = policy_that_favours(0).data
    for broken in (b"", b"not weights", data[:-4], data.replace(b'"card"', b'"cart"')):
        with pytest.raises(ModelError, match="x is not a policy"):
            Weights.read(broken, "x")
    with pytest.raises(ModelError, match="does not hold the weights"):
        policy_that_favours(0, by=float("nan"))
