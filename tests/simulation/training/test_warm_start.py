"""A warm start, from made-up exchanges whose best intentions are known."""

import random

import numpy as np

from counseling.engine.actor import Network
from counseling.engine.dialogue import Dialogue
from counseling.engine.intentions import load_intentions
from counseling.engine.policies import observe
from counseling.engine.utterances import Speaker, Transition, Utterance
from counseling.language.embeddings import Embedder
from simulation.training.settings import Settings
from simulation.training.warm_start import warm_start
from tests.scripted import FILLER


def exchange(stage, intention, goal, draws):
    turns = []
    for number in range(1, stage + 1):
        said = " ".join(draws.sample(FILLER, 5))
        turns += [
            Utterance(Speaker.COUNSELOR, said, number, load_intentions()[intention].name),
            Utterance(Speaker.CLIENT, said, number, goal=goal, transition=Transition.GOAL),
        ]
    return Dialogue(1, tuple(turns))


def odds_after_learning(lead):
    """By stage, in new sessions. Stages differ far more than `lead` makes intentions differ."""
    draws, actor, logged = random.Random(1), Network(), []
    for _ in range(280):
        stage, intention = draws.choice([2, 3]), draws.randrange(7)
        goal = stage / 5 + lead * (intention == stage) + draws.gauss(0, 0.1)
        logged.append(exchange(stage, intention, goal, draws))
    warm_start(actor, logged, Settings())
    fresh = {
        stage: [Dialogue(1, exchange(stage, 0, 1, draws).turns[:-2]) for _ in range(20)]
        for stage in (2, 3)
    }
    return {stage: actor.probabilities(observe(some, Embedder())) for stage, some in fresh.items()}


def test_it_learns_the_best_intention_of_each_stage(embedder):
    for stage, odds in odds_after_learning(lead=0.15).items():
        assert set(odds.argmax(1)) == {stage}


def test_it_stays_near_chance_where_intentions_make_no_difference(embedder):
    assert np.max(list(odds_after_learning(lead=0).values())) < 0.25
