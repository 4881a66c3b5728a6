"""Asks whether there is anything to learn, by trying every intention at the same points.

Each point is played several times. Within one of these branches the seven intentions share their
random draws, the client's among them, so what differs is the intention's doing.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from scipy import stats

from counseling.engine.counselor import Counselor
from counseling.engine.dialogue import Dialogue
from counseling.engine.intentions import Intention, load_intentions
from counseling.engine.policies import WINDOW
from counseling.engine.utterances import Speaker, Transition, Utterance
from counseling.engine.weights import Card, Weights
from counseling.language import model_thread
from counseling.language.embeddings import Embedder
from counseling.language.hub import Unreachable
from simulation.clients.playable import PlayableClient
from simulation.evaluation.conditions import Conditions
from simulation.evaluation.rollout import Rollout, exchange
from simulation.training.prefixes import Prefix
from simulation.training.rewards import REWARDS
from simulation.training.settings import Settings

BRANCHES = 2
SHUFFLES = 2000
CERTAIN = 100  # a lead in logits that leaves the other intentions no chance of being drawn

Floats = NDArray[np.float64]


class Try(BaseModel):
    reply: str
    answer: str
    goal: float
    met: bool
    rewards: dict[str, float]


class Point(BaseModel):
    stage: int
    tries: list[Try]  # by branch and then by intention; none if an exchange failed


def try_intentions(counselor: Counselor, client: PlayableClient, prefix: Prefix) -> Point:
    """Plays every branch at one point. Raises `Unreachable`, since an outage is no result."""
    played = exchange(
        [
            Rollout(
                counselor,
                client,
                Dialogue(prefix.seed, prefix.turns, f"{intention.name} {branch}", branch=branch),
                intention=intention,
            )
            for branch, intention in _branches()
        ]
    )
    if outage := next((rollout.error for rollout in played if rollout.is_cut_off), ""):
        raise Unreachable(outage)
    if any(rollout.error for rollout in played):
        return Point(stage=prefix.stage, tries=[])
    dialogues = [rollout.dialogue for rollout in played]
    rewards = {name: reward(dialogues, Settings()) for name, reward in REWARDS.items()}
    tries = [
        Try(
            reply=reply.text,
            answer=answer.text,
            goal=answer.goal or 0,
            met=answer.transition is Transition.GOAL,
            rewards={name: earned[index] for name, earned in rewards.items()},
        )
        for index, (*_, reply, answer) in enumerate(d.turns for d in dialogues)
    ]
    return Point(stage=prefix.stage, tries=tries)


def as_exchanges(prefix: Prefix, point: Point) -> list[Dialogue]:
    """Each try, as the prefix with its reply and answer added."""
    exchanges = []
    for (branch, intention), tried in zip(_branches(), point.tries, strict=False):
        ended = Transition.GOAL if tried.met else None
        reply = Utterance(Speaker.COUNSELOR, tried.reply, point.stage, intention.name)
        answer = Utterance(
            Speaker.CLIENT, tried.answer, point.stage, goal=tried.goal, transition=ended
        )
        exchanges.append(Dialogue(prefix.seed, (*prefix.turns, reply, answer), branch=branch))
    return exchanges


def _branches() -> list[tuple[int, Intention]]:
    return list(product(range(1, BRANCHES + 1), load_intentions()))


def findings(points: Sequence[Point]) -> dict[str, Any]:
    """Sums up how the intentions differed. docs/training.md says how to read each figure."""
    names = [intention.name for intention in load_intentions()]
    tries = [attempt for point in points for attempt in point.tries]
    failed = sum(not point.tries for point in points)
    counts = {"points": len(points) - failed, "failed_points": failed}
    if not tries:
        return counts
    shape = (-1, BRANCHES, len(names))
    goal = np.reshape([attempt.goal for attempt in tries], shape)
    met = np.reshape([float(attempt.met) for attempt in tries], shape)
    return counts | {
        "reply_distance": _distances([attempt.reply for attempt in tries], shape),
        "answer_distance": _distances([attempt.answer for attempt in tries], shape),
        "goal_rate": dict(zip(names, met.mean((0, 1)).tolist(), strict=True)),
        "goal_score": dict(zip(names, goal.mean((0, 1)).tolist(), strict=True)),
        "p_one_is_better": _shuffled(goal, lambda scores: scores.mean((0, 1)).var()),
        "p_best_depends_on_point": _shuffled(goal, lambda scores: scores.mean(1).var(1).mean()),
        "reward_follows_goal": {
            name: _correlation([attempt.rewards[name] for attempt in tries], met.ravel())
            for name in REWARDS
        },
    }


def best_intention(goal_scores: Mapping[str, float], conditions: Conditions) -> Weights:
    """A policy that always takes the intention that scored best: a yardstick for trained ones."""
    best = max(goal_scores, key=goal_scores.__getitem__)
    card = Card.for_this_installation(f"always {best}", WINDOW, conditions=conditions.summary)
    return Weights.constant([CERTAIN * (each.name == best) for each in load_intentions()], card)


def _distances(texts: Sequence[str], shape: tuple[int, ...]) -> dict[str, float]:
    """Mean cosine distances between the texts of a point's two branches, and a test of the gap."""
    rows = model_thread.call(Embedder().embed, texts)
    rows = rows.reshape(*shape, rows.shape[-1])
    distance = 1 - np.einsum("pie,pje->pij", rows[:, 0], rows[:, 1]).mean(0)
    same = np.eye(len(distance), dtype=bool)

    def agreement(order: Floats) -> float:
        arranged = np.take_along_axis(rows, order.astype(int)[..., None], 2)
        return float((arranged[:, 0] * arranged[:, 1]).sum())

    return {
        "same_intention": float(distance[same].mean()),
        "other_intention": float(distance[~same].mean()),
        "p": _shuffled(
            np.broadcast_to(np.arange(len(same), dtype=float), rows.shape[:3]), agreement
        ),
    }


def _shuffled(scores: Floats, spread: Callable[[Floats], float]) -> float:
    """A permutation test: how often intentions differ as much once their names are shuffled."""
    draws, seen = np.random.default_rng(0), spread(scores)
    as_much = sum(spread(draws.permuted(scores, axis=2)) >= seen - 1e-12 for _ in range(SHUFFLES))
    return float((as_much + 1) / (SHUFFLES + 1))


def _correlation(rewards: Sequence[float], met: Floats) -> float | None:
    varies = np.ptp(rewards) and np.ptp(met)
    return float(stats.pearsonr(rewards, met).statistic) if varies else None
