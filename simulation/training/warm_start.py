"""Starts an actor from exchanges that were played earlier, so that PPO need not begin at chance.

A Gaussian process splits each reward into what the situation gave and what the intention added:
everywhere, in this stage, and after talk like this. How much each part varies is fitted too, so a
part that the exchanges do not support shrinks to nothing, and the actor does not learn noise.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.distributions import MultivariateNormal

from counseling.engine.actor import Network
from counseling.engine.dialogue import Dialogue
from counseling.engine.intentions import load_intentions
from counseling.engine.policies import observe
from counseling.engine.weights import INTENTIONS, TALK_SIZE
from counseling.language import model_thread
from counseling.language.embeddings import Embedder
from simulation.training.rewards import REWARDS
from simulation.training.settings import Settings

MOST = 3000  # exchanges, since the cost grows with their cube
TEMPERATURE = 0.05  # the lead in reward that makes an intention e times as likely
FITTING_STEPS, IMITATION_STEPS, MADE_UP_STATES = 60, 400, 2000


def warm_start(actor: Network, exchanges: Sequence[Dialogue], settings: Settings) -> None:
    """Teaches the actor to favour the intentions that earned most.

    Each dialogue ends with a reply that had an intention, and the client's answer.
    """
    before = [Dialogue(each.seed, each.turns[:-2]) for each in exchanges]
    states = torch.tensor(model_thread.call(observe, before, Embedder(), settings.window))
    names = [intention.name for intention in load_intentions()]
    taken = torch.eye(INTENTIONS)[[names.index(each.turns[-2].intention) for each in exchanges]]
    taken -= 1 / INTENTIONS  # so that the intentions' effects add up to nothing
    rewards = torch.tensor(REWARDS[settings.reward](exchanges, settings))
    branches = torch.tensor([each.branch for each in exchanges])

    alike, same_point = _likeness(states, states), torch.cdist(states, states) < 0.01
    same_draws = same_point & (branches[:, None] == branches)
    situation = torch.stack([same_point, same_draws, torch.eye(len(states))])
    parts = torch.cat([alike * (taken @ taken.T), alike, situation]).double()
    variances, weights = _fit(parts, (rewards - rewards.mean()).double())

    # Any talk may come in any stage, so the actor is also taught mixtures of the two.
    draws = torch.Generator().manual_seed(settings.seed)
    talk, stage = states[torch.randint(len(states), (2, MADE_UP_STATES), generator=draws)]
    taught = torch.cat([talk[:, :TALK_SIZE], stage[:, TALK_SIZE:]], 1)
    kernel = torch.tensordot(variances[: len(alike)].float(), _likeness(taught, states), 1)
    _imitate(actor, taught, kernel @ (weights.float()[:, None] * taken) / TEMPERATURE)


def _likeness(some: Tensor, others: Tensor) -> Tensor:
    """Three kernels between states: all are alike, those of one stage, and those of like talk."""
    talk, stage = slice(TALK_SIZE), slice(TALK_SIZE, -1)
    same_stage = some[:, stage] @ others[:, stage].T
    return torch.stack([torch.ones_like(same_stage), same_stage, some[:, talk] @ others[:, talk].T])


def _fit(parts: Tensor, rewards: Tensor) -> tuple[Tensor, Tensor]:
    """Returns each part's likeliest variance, and each exchange's weight in a prediction."""
    logs = torch.full([len(parts)], -5.0, dtype=parts.dtype, requires_grad=True)
    optimizer = torch.optim.Adam([logs], lr=0.2)
    for _ in range(FITTING_STEPS):
        covariance = torch.tensordot(logs.exp(), parts, 1) + 1e-4 * parts[-1]
        spread = MultivariateNormal(torch.zeros_like(rewards), covariance, validate_args=False)
        optimizer.zero_grad()
        torch.autograd.backward(-spread.log_prob(rewards))  # type: ignore[no-untyped-call]
        optimizer.step()
    return logs.detach().exp(), torch.linalg.solve(covariance.detach(), rewards)


def _imitate(actor: Network, states: Tensor, logits: Tensor) -> None:
    optimizer = torch.optim.AdamW(actor.parameters(), lr=3e-3)
    for _ in range(IMITATION_STEPS):
        optimizer.zero_grad()
        torch.autograd.backward((actor(states) - logits).square().mean())
        optimizer.step()
