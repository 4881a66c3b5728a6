"""A training run that can be stopped after any step, and taken up again from its checkpoint."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from statistics import fmean

import numpy as np
import torch
from pydantic import BaseModel
from safetensors.torch import load, save

from counseling.engine.counselor import Counselor
from counseling.engine.dialogue import Dialogue
from counseling.engine.weights import INTENTIONS, STATE_SIZE, Card, Weights
from simulation.clients.playable import PlayableClient
from simulation.evaluation.conditions import Conditions
from simulation.evaluation.usage import Meter
from simulation.training.environment import Scene, Sessions
from simulation.training.history import History, Update
from simulation.training.ppo import Learner, Step
from simulation.training.prefixes import Prefix
from simulation.training.settings import Settings
from simulation.training.warm_start import MOST, warm_start

CHECKPOINT_SECONDS = 20  # the most work, beyond one step, that a crash can cost


class Tally(BaseModel):
    """What has happened since the last update."""

    rewards: list[float] = []
    met: list[bool] = []
    returns: list[float] = []
    lengths: list[int] = []


class Notes(BaseModel):
    """The part of a checkpoint that is not tensors."""

    history: History
    tally: Tally
    scene: Scene


class Trainer:
    def __init__(
        self,
        settings: Settings,
        counselor: Counselor,
        clients: Mapping[str, PlayableClient],
        meter: Meter,
        together: int,
        checkpoint: bytes = b"",
        prefixes: Sequence[Prefix] = (),
    ) -> None:
        """Starts a run, or goes on from a checkpoint with its own sessions and prefixes."""
        self._settings, self._meter = settings, meter
        self._learner = Learner(STATE_SIZE, INTENTIONS, settings)
        if checkpoint:
            tensors = load(checkpoint)
            notes = Notes.model_validate_json(tensors.pop("notes").numpy().tobytes())
            self._learner.restore(tensors)
            self.history, self._tally = notes.history, notes.tally
            self._sessions = Sessions(counselor, clients, settings, len(notes.scene.episodes))
            self._sessions.scene = notes.scene
            self._states = self._sessions.states()
        else:
            self.history, self._tally = History(), Tally()
            self._sessions = Sessions(counselor, clients, settings, together)
            self._states, _ = self._sessions.reset(options={"prefixes": prefixes})

    def learn_from(self, exchanges: Sequence[Dialogue]) -> None:
        """Warm-starts the actor from exchanges that other runs played."""
        self.history.logged = len(latest := exchanges[-MOST:])
        warm_start(self._learner.actor, latest, self._settings)

    @property
    def is_done(self) -> bool:
        return self.history.share_done(self._settings) == 1

    def run(self, until: float) -> Iterator[bytes | None]:
        """Yields after each step, with a checkpoint when one is due. `until` is monotonic time."""
        saved, stopping = time.monotonic(), self.is_done
        while not stopping:
            updated = self.step()
            now = time.monotonic()
            stopping = self.is_done or now >= until
            due = updated or stopping or now - saved > CHECKPOINT_SECONDS
            saved = now if due else saved
            yield self.checkpoint() if due else None

    def step(self) -> bool:
        """Plays one exchange in every session, and says whether it then made an update."""
        before, actions = self._states, self._learner.act(self._states)
        self._states, rewards, terminated, truncated, info = self._sessions.step(actions)
        failed, following = info["failed"], info["final_obs"]
        self._learner.remember(
            Step(before, actions, rewards, following, terminated, truncated, info["acted"], failed)
        )
        history, tally, ended = self.history, self._tally, (terminated | truncated) & ~failed
        history.steps += int(np.sum(~failed))
        history.failures += int(np.sum(failed))
        history.episodes += int(np.sum(ended))
        history.usage += self._meter.take(exchanges=int(np.sum(~failed)))
        tally.rewards += rewards[~failed].tolist()
        tally.met += info["met"][~failed].tolist()
        tally.returns += info["earned"][ended].tolist()
        tally.lengths += info["length"][terminated].tolist()

        waiting = self._learner.waiting
        # A last, short rollout is worth an update only if it is not mostly noise.
        least = self._settings.steps_per_update / (2 if self.is_done else 1)
        if due := waiting >= least or (self.is_done and not history.updates):
            self._update()
        return due

    def _update(self) -> None:
        tally, self._tally = self._tally, Tally()
        self.history.updates.append(
            Update(
                steps=self.history.steps,
                mean_reward=fmean(tally.rewards),
                mean_return=fmean(tally.returns) if tally.returns else None,
                goal_rate=fmean(tally.met),
                session_length=fmean(tally.lengths) if tally.lengths else None,
                **asdict(self._learner.update()),
            )
        )

    def checkpoint(self) -> bytes:
        """The whole run as one safetensors file, so that it is written whole or not at all."""
        notes = Notes(history=self.history, tally=self._tally, scene=self._sessions.scene)
        text = torch.frombuffer(bytearray(notes.model_dump_json(), "utf-8"), dtype=torch.uint8)
        return save(self._learner.tensors() | {"notes": text})

    def policy(self, label: str, conditions: Conditions) -> Weights:
        history = self.history
        results = history.model_dump(include={"steps", "episodes", "failures"})
        if history.logged:
            results["logged_exchanges"] = history.logged
        if history.updates:
            results |= history.updates[-1].model_dump(exclude={"steps"})
        card = Card.for_this_installation(
            label,
            self._settings.window,
            settings=self._settings.model_dump(mode="json"),
            conditions=conditions.summary,
            results=results,
        )
        tensors = self._learner.actor.state_dict()
        return Weights.pack({name: tensor.numpy() for name, tensor in tensors.items()}, card)
