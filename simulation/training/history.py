"""What a training run reports of itself. Reading it needs no torch."""

from pydantic import BaseModel

from simulation.evaluation.usage import Usage
from simulation.training.settings import Settings


class Update(BaseModel):
    """The steps since the update before. None means that there was nothing to measure."""

    steps: int  # since the start
    mean_reward: float
    mean_return: float | None  # of the episodes that ended
    goal_rate: float  # the share of exchanges that met their stage's goal
    session_length: float | None  # exchanges, of the sessions that reached their end
    entropy: float
    kl: float
    clip_fraction: float
    explained_variance: float | None


class History(BaseModel):
    steps: int = 0
    episodes: int = 0  # that have ended, and not by failing
    failures: int = 0  # exchanges in which a model wrote nothing usable
    logged: int = 0  # exchanges of other runs, from which the actor was warm-started
    usage: Usage = Usage()
    updates: list[Update] = []

    def share_done(self, settings: Settings) -> float:
        ends = [(self.steps, settings.steps), (self.episodes, settings.episodes)]
        return min(max(done / end for done, end in ends if end), 1)

    def __str__(self) -> str:
        return f"{self.steps} steps, {self.episodes} episodes, {len(self.updates)} updates"
