"""An ECAs client, whole: the intake record, the profiles, the beliefs and the memories."""

from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Annotated, Literal, Self, TypeVar

from pydantic import Field

from counseling.engine.datafiles import Record
from simulation.clients.intake import Intake
from simulation.clients.parts import (
    Acquaintance,
    Memory,
    Part,
    Reaction,
    Traits,
    links,
    reaction_key,
)
from simulation.clients.stages import LifeStage

P = TypeVar("P", bound=Record)
Key = Annotated[str, Field(pattern=r"^[a-z0-9_-]{1,60}$")]
Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Size = Literal["brief", "paper"]

# The paper's α, β and w, for which it gives no values. The past outweighs the recent stage.
WEIGHTS = dict(zip(LifeStage, (3.0, 3.0, 2.0, 2.0, 5.0), strict=True))


class Recipe(Record):
    size: Size = "brief"
    seed: int = Field(1, ge=0, lt=2**31)
    language: str = Field("English", max_length=40)
    weights: dict[LifeStage, Weight] = WEIGHTS  # share the events out among the stages


class Making(Record):
    """Where the parts came from, and how the writing of them has gone."""

    source: Literal["generated", "published"] = "generated"
    models: tuple[str, ...] = ()
    calls: int = 0
    rejected: dict[str, int] = {}  # answers that were asked for again, by their fault
    failed: dict[str, str] = {}  # the last fault of each part that could not be written
    rounds: int = 0  # of trying again, each with fresh seeds
    replacing: dict[Key, Part] = {}  # taken out, until all of them have been written again
    corrected: tuple[str, ...] = ()  # the parts that a person has edited


@dataclass(frozen=True)
class Node:
    key: str
    memory: Memory
    reaction: Reaction | None

    @property
    def reaction_key(self) -> str:
        return reaction_key(self.key)


@dataclass(frozen=True)
class Network:
    """A client's ties in one stage of life, with Equation 4's density and familiarity."""

    ties: dict[str, Acquaintance]

    @property
    def density(self) -> int:
        return sum(tie.count for tie in self.ties.values())

    @property
    def familiarity(self) -> float | None:
        scores = [score for tie in self.ties.values() for score in tie.familiarity]
        return fmean(scores) if scores else None


class Person(Record):
    format: Literal["sage-client-1"] = "sage-client-1"
    intake: Intake
    recipe: Recipe = Recipe()
    making: Making = Making()
    parts: dict[Key, Part] = {}

    @property
    def label(self) -> str:
        return f"{self.traits.name} ({self.intake.id})" if self.traits.name else self.intake.id

    @property
    def traits(self) -> Traits:
        return self.find(Traits, "traits") or Traits()

    def find(self, kind: type[P], key: str) -> P | None:
        part = self.parts.get(key)
        return part if isinstance(part, kind) else None

    def each(self, kind: type[P], stage: LifeStage | None = None) -> dict[str, P]:
        """The parts of one kind, in the order of the life."""
        stages = {key: getattr(part, "stage", LifeStage.RECENT) for key, part in self.parts.items()}
        order = sorted(stages, key=lambda key: (list(LifeStage).index(stages[key]), key))
        found = {key: self.find(kind, key) for key in order if stage in (None, stages[key])}
        return {key: part for key, part in found.items() if part}

    @cached_property
    def nodes(self) -> dict[str, Node]:
        return {
            key: Node(key, memory, self.find(Reaction, reaction_key(key)))
            for key, memory in self.each(Memory).items()
        }

    def network(self, stage: LifeStage) -> Network:
        return Network(self.each(Acquaintance, stage))

    def broken_links(self) -> list[str]:
        """The parts that point to one which is not there."""
        return [key for key, part in self.parts.items() if set(links(part)) - set(self.parts)]

    def changed(self, **fields: object) -> Self:
        """A copy with changes. A plain `model_copy` would keep the cached nodes."""
        copy = self.model_copy(update=fields)
        vars(copy).pop("nodes", None)
        return copy

    def with_part(self, key: str, part: Part) -> Self:
        return self.changed(parts=self.parts | {key: part})

    def noting(self, **making: object) -> Self:
        """A copy with changes to the fields of `making`."""
        return self.changed(making=self.making.model_copy(update=making))
