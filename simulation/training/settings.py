"""Everything that decides how a policy is trained, and the two presets."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from counseling.engine.datafiles import Record
from counseling.engine.policies import WINDOW
from counseling.engine.protocol import load_protocol
from counseling.engine.scoring.models import ScorerName
from simulation.evaluation.seeds import Seed

RewardName = Literal["progress", "paper"]
Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1, le=1_000_000)]
LaterStage = Annotated[int, Field(gt=1, le=len(load_protocol().stages))]


class PPOSettings(Record):
    """PPO's settings. The defaults suit a few thousand steps, which a local model affords."""

    seed: Seed = 1
    steps_per_update: Annotated[int, Field(ge=2, le=10_000)] = 128
    epochs: Annotated[int, Field(ge=1, le=100)] = 4
    minibatch: Count | None = 32  # None is the whole rollout
    actor_rate: Share = 1e-3
    critic_rate: Share = 1e-3
    discount: Share = 0.99
    trace: Share = 0.5  # GAE's λ; at 1 the returns are Monte Carlo
    standardize: Literal["advantages", "returns"] = "advantages"
    clip: Share = 0.2
    value_weight: Share = 0.5
    entropy_weight: Share = 0.01


class Settings(PPOSettings):
    clients: Annotated[tuple[str, ...], Field(min_length=1)] = ("anxiety", "depression")
    scorer: ScorerName = "calibrated"
    reward: RewardName = "progress"
    exchange_cost: Share = 0.1  # of the `progress` reward
    alpha: Share = 0.5  # of the `paper` reward, as is the next
    length_penalty: Share = 0.001
    window: Annotated[int, Field(ge=1, le=20)] = WINDOW

    # Training ends at whichever of these comes first.
    steps: Count | None = 3000
    episodes: Count | None = None

    episode_exchanges: Count | None = None  # after which an episode is cut off
    prefix_share: Share = 0.5  # of episodes, which start from a stored prefix
    start_stages: tuple[LaterStage, ...] = ()  # of those; none means any

    @model_validator(mode="after")
    def _has_an_end(self) -> Self:
        if not (self.steps or self.episodes):
            raise ValueError("give a number of steps or of episodes")
        return self


PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    # Tables 17 and 18 of the paper.
    "paper": {
        "seed": 2027,
        "steps_per_update": 1000,
        "minibatch": None,
        "actor_rate": 3e-4,
        "trace": 1,
        "standardize": "returns",
        "scorer": "paper",
        "reward": "paper",
        "length_penalty": 0.01,
        "window": 3,
        "steps": None,
        "episodes": 200,
        "episode_exchanges": 30,
        "prefix_share": 0,
    },
}
