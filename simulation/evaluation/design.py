"""An experiment's design: arms × clients × seeds."""

from collections.abc import Iterable
from itertools import combinations, product
from typing import Annotated, Any, NamedTuple, Self

from pydantic import Field, field_validator, model_validator

from counseling.engine.control import EXCHANGES
from counseling.engine.datafiles import Record
from counseling.engine.protocol import load_protocol
from counseling.engine.retrieval import Passages, load_passages
from counseling.engine.schemes import SchemeName, load_schemes
from counseling.engine.scoring.models import ScorerName
from simulation.evaluation.seeds import Seed, Split

MAX_SESSIONS = 500  # for each arm and client
MAX_TOTAL = 3000
MAX_EXCHANGES = 100


class PlayedBot(Record):
    """An outside chatbot, as it was when the experiment began. Its address and key are not kept."""

    name: Annotated[str, Field(min_length=1, max_length=40)]
    model: Annotated[str, Field(min_length=1, max_length=200)]
    system: str = ""


class Arm(Record):
    """A scheme, with one value of everything that the experiment sweeps."""

    label: str
    scheme: str  # or a bot's name
    model: str = ""  # empty is the installation's
    threshold: float | None = None
    policy: str = ""  # empty where there is none
    sampled: bool = False


class Cell(NamedTuple):
    """One session of the design."""

    arm: Arm
    client: str
    seed: int

    def __str__(self) -> str:
        return f"{self.arm.label}, {self.client}, {self.seed}"


class Design(Record):
    schemes: tuple[SchemeName, ...] = ()
    bots: tuple[PlayedBot, ...] = ()
    clients: Annotated[tuple[str, ...], Field(min_length=1)]
    sessions: Annotated[int, Field(ge=1, le=MAX_SESSIONS)] = 1
    seed: Seed = 1
    split: Split = Split.TEST
    scorer: ScorerName = "calibrated"

    # Several values of one of these make a sweep. α is swept by policies trained with each value.
    policies: tuple[str, ...] = ()
    thresholds: tuple[Annotated[float, Field(gt=0, le=1)], ...] = ()
    backbones: tuple[str, ...] = ()
    also_sampled: bool = False  # each policy once more, drawing its intentions

    exchanges: Annotated[int, Field(ge=1, le=MAX_EXCHANGES)] = EXCHANGES  # where no stages are
    passages: Passages = Field(default_factory=load_passages)
    unchecked: bool = False
    pause_on_risk: bool = False

    @field_validator("schemes", "bots", "clients", "policies", "thresholds", "backbones")
    @classmethod
    def _once_each(cls, values: Iterable[Any]) -> tuple[Any, ...]:
        return tuple(dict.fromkeys(values))

    @model_validator(mode="after")
    def _is_of_bounded_size(self) -> Self:
        if not self.arms:
            raise ValueError("Choose at least one scheme or bot.")
        if clash := {bot.name for bot in self.bots} & load_schemes().keys():
            raise ValueError(f"A bot cannot be called {min(clash)}, which is a scheme of Sage’s.")
        if (total := len(self.arms) * len(self.clients) * self.sessions) > MAX_TOTAL:
            raise ValueError(f"That makes {total} sessions, and the limit is {MAX_TOTAL}.")
        return self

    @property
    def summary(self) -> dict[str, Any]:
        shortened = {"passages": len(self.passages), "bots": [bot.name for bot in self.bots]}
        return self.model_dump(mode="json") | shortened

    @property
    def arms(self) -> list[Arm]:
        """The arms, with DeepSAGE's first if it is there, since the others are compared with it."""
        schemes = {name: its for name, its in load_schemes().items() if name in self.schemes}
        return [
            self._arm(scheme, model, threshold, policy, sampled)
            for scheme, model in product(schemes, self.backbones or [""])
            for threshold in (schemes[scheme].is_controlled and self.thresholds) or [None]
            for policy in (schemes[scheme].is_trained and self.policies) or [""]
            for sampled in ([False, True] if policy and self.also_sampled else [False])
        ] + [Arm(label=bot.name, scheme=bot.name) for bot in self.bots]

    def _arm(
        self, scheme: str, model: str, threshold: float | None, policy: str, sampled: bool
    ) -> Arm:
        parts = [
            scheme,
            len(self.backbones) > 1 and model,
            len(self.thresholds) > 1 and threshold and f"τ {threshold}",
            len(self.policies) > 1 and policy,
            sampled and "sampled",
        ]
        return Arm(
            label=", ".join(part for part in parts if isinstance(part, str) and part),
            scheme=scheme,
            model=model,
            threshold=threshold,
            policy=policy,
            sampled=sampled,
        )

    def length_of(self, arm: Arm) -> tuple[int, int]:
        """The exchanges of the arm's shortest possible session, and of its longest."""
        stages, scheme = load_protocol().stages, load_schemes().get(arm.scheme)
        if not (scheme and scheme.has_stages):
            return self.exchanges, self.exchanges
        return len(stages), scheme.control.limit() or sum(stage.cap for stage in stages)

    @property
    def cells(self) -> list[Cell]:
        """The sessions seed by seed, so what has finished of a stopped run is mostly paired."""
        seeds = [self.split.seed(self.seed + number) for number in range(self.sessions)]
        every = product(seeds, self.clients, self.arms)
        return [Cell(arm, client, seed) for seed, client, arm in every]

    @property
    def contrasts(self) -> list[tuple[Arm, Arm]]:
        """The first scheme against each other under like settings, and against its own sweep.

        Bots are also compared with each other.
        """
        first, *others = arms = self.arms
        leading = [arm for arm in arms if arm.scheme == first.scheme]
        against_others = [
            (lead, arm)
            for lead, arm in product(leading, others)
            if arm not in leading
            and arm.model in ("", lead.model)
            and arm.threshold in (None, lead.threshold)
        ]
        among_bots = combinations(arms[len(arms) - len(self.bots) :], 2)
        swept = [(first, arm) for arm in leading[1:]]
        return list(dict.fromkeys([*swept, *against_others, *among_bots]))
