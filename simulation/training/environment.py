"""Gymnasium environments over the counselor that live chat uses. A step is one exchange."""

import random
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray
from pydantic import BaseModel

from counseling.engine.counselor import Counselor
from counseling.engine.dialogue import Dialogue
from counseling.engine.intentions import load_intentions
from counseling.engine.policies import observe
from counseling.engine.utterances import Transition
from counseling.engine.weights import STATE_SIZE
from counseling.language import model_thread
from counseling.language.embeddings import Embedder
from counseling.language.hub import ModelError
from simulation.clients.playable import PlayableClient
from simulation.evaluation.rollout import Rollout, exchange
from simulation.evaluation.seeds import MAX_SEED, Split
from simulation.training.prefixes import Prefix, Prefixes
from simulation.training.rewards import REWARDS
from simulation.training.settings import Settings

States = NDArray[np.float32]
Flags = NDArray[np.bool_]
Info = dict[str, Any]

MAX_FAILURES = 20  # exchanges in a row, after which the model is taken to be out of order


class Episode(BaseModel):
    number: int
    session: Prefix  # so far
    exchanges: int = 0
    earned: float = 0


class Scene(BaseModel):
    """All that changes as the environment is stepped, so that a checkpoint can hold it."""

    seed: int = 0
    begun: int = 0  # episodes
    episodes: list[Episode] = []
    prefixes: Prefixes = Prefixes()


class Sessions(VectorEnv[States, NDArray[np.int64], Any]):
    """Many sessions, whose generation and scoring are batched. One that ends begins anew at once.

    `info` has a row for each session under `final_obs`, the state before any reset; `acted`, false
    where the reply takes no intention, as in the greeting; `met`, whether the stage's goal was;
    `failed`, where a model wrote nothing usable, which cuts the episode off; `earned`, the
    episode's return so far; and `length`, the session's exchanges, those of its prefix included.
    """

    metadata = {"autoreset_mode": AutoresetMode.SAME_STEP}

    def __init__(
        self,
        counselor: Counselor,
        clients: Mapping[str, PlayableClient],
        settings: Settings,
        count: int,
    ) -> None:
        self._counselor, self._clients, self._settings = counselor, clients, settings
        self._failures = 0
        self.scene = Scene(seed=settings.seed)
        self.num_envs = count
        self.single_observation_space = gymnasium.spaces.Box(-1, 1, (STATE_SIZE,))
        self.single_action_space = gymnasium.spaces.Discrete(len(load_intentions()))
        self.observation_space = batch_space(self.single_observation_space, count)
        self.action_space = batch_space(self.single_action_space, count)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[States, Info]:
        """Begins anew. `options` may hold `prefixes`; only a new seed forgets the stored ones."""
        super().reset(seed=seed)
        if seed is not None:
            self.scene = Scene(seed=seed)
        for prefix in (options or {}).get("prefixes", ()):
            self.scene.prefixes.add(prefix)
        self.scene.episodes = [self._begin() for _ in range(self.num_envs)]
        return self.states(), {}

    def states(self) -> States:
        return self._observe(self.scene.episodes)

    def step(
        self, actions: NDArray[np.int64]
    ) -> tuple[States, NDArray[np.float64], Flags, Flags, Info]:
        episodes, settings = self.scene.episodes, self._settings
        played = exchange([self._rollout(*pair) for pair in zip(episodes, actions, strict=True)])
        self._check_model(played)
        failed = np.array([bool(rollout.error) for rollout in played])
        rewards = np.zeros(self.num_envs)
        answered = [rollout.dialogue for rollout in played if not rollout.error]
        rewards[~failed] = REWARDS[settings.reward](answered, settings)
        for episode, rollout, reward in zip(episodes, played, rewards, strict=True):
            if not rollout.error:
                self._advance(episode, rollout.dialogue, float(reward))

        terminated = np.array([rollout.dialogue.is_closing for rollout in played])
        at_limit = np.array([e.exchanges == settings.episode_exchanges for e in episodes])
        truncated = failed | (at_limit & ~terminated)
        last = [None if r.error else r.dialogue.turns[-2:] for r in played]
        states = self.states()
        info = {
            "final_obs": states.copy(),
            "acted": np.array([bool(pair and pair[0].intention) for pair in last]),
            "met": np.array([bool(p and p[1].transition is Transition.GOAL) for p in last]),
            "failed": failed,
            "earned": np.array([episode.earned for episode in episodes]),
            "length": np.array([len(episode.session.turns) // 2 for episode in episodes]),
        }
        if ended := np.flatnonzero(terminated | truncated).tolist():
            for index in ended:
                episodes[index] = self._begin()
            states[ended] = self._observe([episodes[index] for index in ended])
        return states, rewards, terminated, truncated, info

    def _begin(self) -> Episode:
        scene, settings = self.scene, self._settings
        scene.begun += 1
        draws = random.Random(f"{scene.seed}:{scene.begun}")
        client = draws.choice(settings.clients)
        start = Prefix(client=client, seed=Split.TRAINING.seed(draws.randrange(MAX_SEED)))
        if draws.random() < settings.prefix_share:
            start = scene.prefixes.draw(client, settings.start_stages, draws) or start
        return Episode(number=scene.begun, session=start)

    def _rollout(self, episode: Episode, action: int) -> Rollout:
        session, number = episode.session, episode.number
        return Rollout(
            self._counselor,
            self._clients[session.client],
            Dialogue(session.seed, session.turns, name=f"episode {number}", branch=number),
            intention=load_intentions()[action],
        )

    def _advance(self, episode: Episode, dialogue: Dialogue, reward: float) -> None:
        episode.session = episode.session.model_copy(update={"turns": dialogue.turns})
        episode.exchanges += 1
        episode.earned += reward
        if self._settings.prefix_share:
            self.scene.prefixes.add(episode.session)

    def _check_model(self, played: Sequence[Rollout]) -> None:
        self._failures = self._failures + len(played) if all(r.error for r in played) else 0
        if self._failures >= MAX_FAILURES:
            raise ModelError(f"{self._failures} exchanges in a row failed. {played[0].error}")

    def _observe(self, episodes: Sequence[Episode]) -> States:
        dialogues = [Dialogue(e.session.seed, e.session.turns) for e in episodes]
        return model_thread.call(observe, dialogues, Embedder(), self._settings.window)


class Session(gymnasium.Env[States, np.int64]):
    """One session, for a library that wants the plain interface."""

    def __init__(
        self, counselor: Counselor, clients: Mapping[str, PlayableClient], settings: Settings
    ):
        self._sessions = Sessions(counselor, clients, settings, 1)
        self.observation_space = self._sessions.single_observation_space
        self.action_space = self._sessions.single_action_space

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[States, Info]:
        super().reset(seed=seed)
        [state], info = self._sessions.reset(seed=seed, options=options)
        return state, info

    def step(self, action: np.int64) -> tuple[States, float, bool, bool, Info]:
        _, [reward], [terminated], [truncated], rows = self._sessions.step(np.array([action]))
        [state] = rows.pop("final_obs")
        info = {name: row.item() for name, row in rows.items()}
        return state, float(reward), bool(terminated), bool(truncated), info
