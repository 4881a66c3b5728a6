"""The environment and its rewards."""

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from counseling.engine.counselor import Counselor
from counseling.engine.dialogue import Dialogue
from counseling.engine.utterances import Speaker, Transition, Utterance
from counseling.language.entailment import Entailment
from counseling.language.hub import ModelError
from simulation.evaluation.seeds import Split
from simulation.roster import load_client
from simulation.training import rewards
from simulation.training.environment import Session, Sessions
from simulation.training.settings import Settings
from tests.scripted import ScriptedScorer


@pytest.fixture
def make(scripted, embedder):
    def environment(kind, *count, **settings):
        clients = {key: load_client(key, scripted) for key in ("anxiety", "depression")}
        counselor = Counselor(scripted, ScriptedScorer(), None)
        return kind(counselor, clients, Settings(**settings), *count)

    return environment


def stage_of(state):
    return int(state[384:395].argmax()) + 1


def test_it_keeps_gymnasiums_contract(make):
    check_env(make(Session), skip_render_check=True)


def test_an_episode_is_a_session_whose_replies_take_the_chosen_intention(make, scripted):
    session = make(Session, prefix_share=0)
    session.reset(seed=1)
    _, earned, terminated, truncated, infos = zip(
        *(session.step(6) for _ in range(11)), strict=True
    )
    assert earned == pytest.approx([0.9 - 0.1] * 11)
    assert (terminated, any(truncated)) == ((False,) * 10 + (True,), False)
    assert [info["acted"] for info in infos] == [False] + [True] * 10  # a greeting takes none
    assert infos[-1]["length"] == 11
    assert sum("Normalize" in r.text for r in scripted.requests) == 10


def test_a_cut_off_is_a_truncation_that_keeps_the_last_state(make):
    sessions = make(Sessions, 2, episode_exchanges=2, prefix_share=0)
    sessions.reset()
    sessions.step(np.zeros(2, int))
    states, _, terminated, truncated, info = sessions.step(np.zeros(2, int))
    assert (terminated.any(), truncated.all()) == (False, True)
    assert [stage_of(state) for state in (*info["final_obs"], *states)] == [3, 3, 1, 1]


def test_episodes_start_from_stored_prefixes_and_go_their_own_ways(make):
    sessions = make(Sessions, 6, prefix_share=1, start_stages=[3], clients=["anxiety"])
    sessions.reset()
    for _ in range(3):
        sessions.step(np.zeros(6, int))
    del sessions.scene.prefixes.stored["anxiety"][3][1:]
    states, _ = sessions.reset()
    assert set(map(stage_of, states)) == {3}
    sessions.step(np.zeros(6, int))
    played = [episode.session for episode in sessions.scene.episodes]
    assert len({session.turns[:4] for session in played}) == 1
    assert len({session.turns[4:] for session in played}) == 6
    assert Split.of(played[0].seed) is Split.TRAINING


def test_a_failure_ends_one_episode_but_a_dead_model_stops_the_training(make, scripted):
    sessions = make(Sessions, 10)
    sessions.reset()
    scripted.lines = [ModelError("Down.")]
    _, earned, _, truncated, info = sessions.step(np.zeros(10, int))
    assert (info["failed"].sum(), truncated.sum(), earned[truncated].tolist()) == (1, 1, [0])
    scripted.lines = [ModelError("Down.")] * 20
    sessions.step(np.zeros(10, int))
    with pytest.raises(ModelError, match=r"20 exchanges in a row failed\. Down"):
        sessions.step(np.zeros(10, int))


def answered(goal, transition):
    turns = [
        Utterance(Speaker.COUNSELOR, "Shall we?", 10),
        Utterance(Speaker.CLIENT, "Maybe.", 10, goal=0.1),
        Utterance(Speaker.COUNSELOR, "Will you try?", 10),
        Utterance(Speaker.CLIENT, "I will ask my sister.", 10, goal=goal, transition=transition),
    ]
    return Dialogue(0, tuple(turns))


def test_progress_pays_only_for_a_goal_that_is_met():
    dialogues = [answered(0.7, Transition.GOAL), answered(0.2, Transition.CAP), answered(0.2, None)]
    assert rewards.progress(dialogues, Settings()) == pytest.approx([0.6, -0.1, -0.1])


def test_the_papers_reward_is_equations_7_and_8(monkeypatch):
    entailed = {
        ("Maybe.", "Will you try?"): 0.5,
        ("Will you try?", "The client agrees to do all the homework."): 0.25,
    }
    monkeypatch.setattr(Entailment, "probabilities", lambda _, pairs: [entailed[p] for p in pairs])
    [reward] = rewards.paper([answered(0.2, None)], Settings(alpha=0.8, length_penalty=0.01))
    assert reward == pytest.approx(0.8 * 0.75 + 0.2 * 0.3 - 0.01 * 4)
