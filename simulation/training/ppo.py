"""Proximal policy optimization with separate actor and critic networks, as in Appendix O."""

from dataclasses import dataclass
from statistics import fmean

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.distributions import Categorical

from counseling.engine.actor import Network
from simulation.training.settings import PPOSettings

States = NDArray[np.float32]
Tensors = dict[str, Tensor]

TINY = 1e-8


@dataclass(frozen=True)
class Step:
    """One step of each of several environments. Every field has a row for each."""

    state: States
    action: NDArray[np.int64]
    reward: NDArray[np.float64]
    following: States  # the state that the action led to, even where an episode ended
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    acted: NDArray[np.bool_]  # false where the action had no say in what happened
    failed: NDArray[np.bool_]  # nothing happened, so there is nothing to learn


@dataclass(frozen=True)
class Diagnostics:
    entropy: float
    kl: float
    clip_fraction: float
    explained_variance: float | None


class Learner:
    def __init__(self, inputs: int, actions: int, settings: PPOSettings) -> None:
        self.settings = settings
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(settings.seed)
            self.actor, self.critic = Network(inputs, actions), Network(inputs, 1)
        self._networks = torch.nn.ModuleDict({"actor": self.actor, "critic": self.critic})
        self._optimizer = torch.optim.Adam(
            [
                {"params": self.actor.parameters(), "lr": settings.actor_rate},
                {"params": self.critic.parameters(), "lr": settings.critic_rate},
            ]
        )
        self._random = torch.Generator().manual_seed(settings.seed)
        self._scale = torch.tensor([0.0, 1.0])  # the mean and spread that the critic's output lacks
        self._rollout: Tensors = {}  # the fields of Step, by time and then by environment

    @property
    def waiting(self) -> int:
        """How many steps the next update would learn from."""
        return int((~self._rollout["failed"]).sum()) if self._rollout else 0

    def act(self, states: States) -> NDArray[np.int64]:
        odds = torch.tensor(self.actor.probabilities(states))
        return torch.multinomial(odds, 1, generator=self._random)[:, 0].numpy()

    def remember(self, step: Step) -> None:
        for name, rows in vars(step).items():
            new = torch.tensor(rows[None])
            self._rollout[name] = torch.cat([self._rollout.get(name, new[:0]), new])

    def update(self) -> Diagnostics:
        settings, rollout, self._rollout = self.settings, self._rollout, {}
        kept = ~rollout["failed"]
        states, actions, acted = (rollout[name][kept] for name in ("state", "action", "acted"))
        with torch.no_grad():
            values = self._values(states)
            returns = self._returns(rollout)[kept]
            explained = 1 - (returns - values).var(correction=0) / returns.var(correction=0)
            if settings.standardize == "returns":
                self._scale = torch.stack([returns.mean(), returns.std(correction=0) + TINY])
                targets = (returns - self._scale[0]) / self._scale[1]
                advantages = targets - self.critic(states)[:, 0]
            else:
                targets, advantages = returns, returns - values
                if acted.sum() > 1:
                    chosen = advantages[acted]
                    advantages = (advantages - chosen.mean()) / (chosen.std() + TINY)
            before = Categorical(logits=self.actor(states))

        clipped = []
        for _ in range(settings.epochs):
            order = torch.randperm(len(states), generator=self._random)
            for batch in order.chunk(-(-len(order) // (settings.minibatch or len(order)))):
                now = Categorical(logits=self.actor(states[batch]))
                taken = actions[batch, None]
                ratio = (now.logits - before.logits[batch]).gather(1, taken)[:, 0].exp()
                bounded = ratio.clamp(1 - settings.clip, 1 + settings.clip)
                gain = torch.min(ratio * advantages[batch], bounded * advantages[batch])
                gain = gain + settings.entropy_weight * _entropy(now)
                error = (self.critic(states[batch])[:, 0] - targets[batch]).square().mean()
                loss = settings.value_weight * error - _mean(gain, acted[batch])
                self._optimizer.zero_grad()
                torch.autograd.backward(loss)
                self._optimizer.step()
                clipped.append(float(_mean(ratio != bounded, acted[batch])))

        with torch.no_grad():
            after = Categorical(logits=self.actor(states))
            return Diagnostics(
                entropy=float(_mean(_entropy(after), acted)),
                kl=float(_mean(torch.distributions.kl_divergence(before, after), acted)),
                clip_fraction=fmean(clipped),
                explained_variance=float(explained) if explained.isfinite() else None,
            )

    def _values(self, states: Tensor) -> Tensor:
        values: Tensor = self.critic(states)[..., 0] * self._scale[1] + self._scale[0]
        return values

    def _returns(self, rollout: Tensors) -> Tensor:
        return lambda_returns(
            rollout,
            self._values(rollout["state"]),
            self._values(rollout["following"]),
            self.settings,
        )

    def tensors(self) -> Tensors:
        """All that `restore` needs to go on exactly from here, the unused steps included."""
        moments = {
            f"adam.{index}.{name}": tensor
            for index, state in self._optimizer.state_dict()["state"].items()
            for name, tensor in state.items()
        }
        return {
            **{f"networks.{name}": t for name, t in self._networks.state_dict().items()},
            **{f"rollout.{name}": t for name, t in self._rollout.items()},
            **moments,
            "random": self._random.get_state(),
            "scale": self._scale,
        }

    def restore(self, tensors: Tensors) -> None:
        self._networks.load_state_dict(_under("networks", tensors))
        self._rollout, self._scale = _under("rollout", tensors), tensors["scale"]
        self._random.set_state(tensors["random"])
        moments = _under("adam", tensors)
        indices = {name.partition(".")[0] for name in moments}
        state = {int(index): _under(index, moments) for index in indices}
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": state})


def lambda_returns(
    rollout: Tensors, values: Tensor, following: Tensor, settings: PPOSettings
) -> Tensor:
    """The λ-returns. The critic stands in for the rest of an episode that has not ended."""
    errors = rollout["reward"].float() + settings.discount * following * ~rollout["terminated"]
    errors = (errors - values) * ~rollout["failed"]
    goes_on = ~(rollout["terminated"] | rollout["truncated"])
    for time in reversed(range(len(errors) - 1)):
        errors[time] += settings.discount * settings.trace * goes_on[time] * errors[time + 1]
    return errors + values


def _entropy(choice: Categorical) -> Tensor:
    return -(choice.probs * choice.logits).sum(-1)


def _mean(values: Tensor, where: Tensor) -> Tensor:
    return (values * where).sum() / where.sum().clamp(min=1)


def _under(prefix: str, tensors: Tensors) -> Tensors:
    start = f"{prefix}."
    return {name.removeprefix(start): t for name, t in tensors.items() if name.startswith(start)}
