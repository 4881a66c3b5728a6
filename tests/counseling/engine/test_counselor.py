"""How the counselor moves through the stages."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from counseling.engine.counselor import Counselor, Cue, Message
from counseling.engine.dialogue import Dialogue
from counseling.engine.policies import RandomPolicy, observe
from counseling.engine.utterances import Speaker, Transition, Utterance
from counseling.language.embeddings import Embedder
from counseling.language.hub import ModelError
from tests.scripted import ScriptedModel, ScriptedScorer


def counselor_saying(*lines):
    return Counselor(ScriptedModel(*lines), ScriptedScorer(), RandomPolicy())


def converse(counselor, answer, seed=0):
    dialogue = Dialogue(seed)
    while True:
        dialogue = dialogue.add(counselor.reply([Cue(dialogue)])[0].utterance)
        if dialogue.is_over:
            return dialogue
        dialogue = dialogue.add(*counselor.listen([Message(dialogue, answer(dialogue))]))


def endings(dialogue):
    return [(u.stage, u.transition) for u in dialogue.turns if u.transition]


def test_a_client_who_meets_each_goal_is_through_in_eleven_exchanges():
    dialogue = converse(counselor_saying(), lambda _: "Yes, gladly.")
    assert endings(dialogue) == [(stage, Transition.GOAL) for stage in range(1, 12)]


def test_a_client_who_meets_none_is_moved_on_at_the_papers_caps():
    dialogue = converse(counselor_saying(), lambda _: "No.")
    tries = [len(dialogue.said(Speaker.CLIENT, stage)) for stage in range(1, 12)]
    assert tries == [2, 3, 3, 10, 10, 10, 10, 10, 3, 3, 3]
    assert {transition for _, transition in endings(dialogue)} == {Transition.CAP}


@settings(max_examples=8)
@given(st.randoms(use_true_random=False), st.integers(0, 1000))
def test_any_client_passes_each_stage_once_and_in_order(draws, seed):
    dialogue = converse(counselor_saying(), lambda _: draws.choice(["Yes.", "No."]), seed)
    assert [stage for stage, _ in endings(dialogue)] == list(range(1, 12))


def test_the_seed_fixes_the_session():
    first, again, other = (converse(counselor_saying(), lambda _: "Yes.", s) for s in (1, 1, 2))
    assert first == again
    assert [u.intention for u in first.turns] != [u.intention for u in other.turns]


def test_one_failure_leaves_the_other_sessions_their_replies():
    replies = counselor_saying(ModelError("down")).reply([Cue(Dialogue(s)) for s in range(3)])
    assert sum(isinstance(reply, ModelError) for reply in replies) == 1


MID_SESSION = Dialogue(
    0,
    (
        Utterance(Speaker.CLIENT, "Fine.", 2, goal=0.9, transition=Transition.GOAL),
        Utterance(Speaker.COUNSELOR, "How is your mood?", 3),
        Utterance(Speaker.CLIENT, "Hard to say.", 3, goal=0.2),
    ),
)


def test_the_state_is_the_papers_396_numbers():
    empty, state = observe([Dialogue(0), MID_SESSION], Embedder())
    assert empty.tolist() == [0] * 384 + [1] + [0] * 11
    assert np.linalg.norm(state[:384]) == pytest.approx(1, abs=1e-3)
    assert state[384:].tolist() == pytest.approx([0, 0, 1, *[0] * 8, 1 / 3])
