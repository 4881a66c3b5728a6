"""The parts of an ECAs client. Each is written, corrected and written again on its own."""

from typing import Annotated, Literal

from pydantic import Field, FiniteFloat

from counseling.engine.datafiles import Record
from simulation.clients.stages import LifeStage

_LINK = "the key of another part"
Link = Annotated[str, _LINK]


class Traits(Record):
    """The attributes that the diagnosis has no say in."""

    kind: Literal["traits"] = "traits"
    name: str = ""
    latin_name: str = ""
    character: tuple[str, ...] = ()
    appearance: tuple[str, ...] = ()
    hobbies: tuple[str, ...] = ()
    activities: tuple[str, ...] = ()
    growth_environment: str = ""


class Habits(Record):
    kind: Literal["habits"] = "habits"
    routine: str = ""
    weekends: str = ""
    short_term_goals: str = ""
    long_term_goals: str = ""


class Summary(Record):
    kind: Literal["summary"] = "summary"
    persona_summary: str = ""
    social_summary: str = ""
    social_change: str = ""


class Chapter(Record):
    kind: Literal["chapter"] = "chapter"
    stage: LifeStage
    experience: str


class Acquaintance(Record):
    """A person or a group in the client's life at one stage."""

    kind: Literal["tie"] = "tie"
    stage: LifeStage
    relationship: str
    name: str = ""
    count: int = Field(1, ge=0)
    familiarity: tuple[FiniteFloat, ...]  # from 1 to 5
    description: tuple[str, ...]

    @property
    def who(self) -> str:
        return f"my {self.relationship} {self.name}".strip()


class CoreBelief(Record):
    kind: Literal["core"] = "core"
    belief: str


class Belief(Record):
    """An intermediate belief: attitudes, a rule and two assumptions."""

    kind: Literal["belief"] = "belief"
    stage: LifeStage
    core: Link
    about_self: str
    about_others: str
    about_the_world: str
    rule: str
    positive_assumption: str
    negative_assumption: str


class Event(Record):
    kind: Literal["event"] = "event"
    stage: LifeStage
    age: int | None = None
    belief: Link = ""
    event: str
    when: str = ""
    where: str = ""
    who: str = ""
    descriptions: tuple[str, ...] = ()  # each is the cause of the next, and becomes a memory
    impact: str = ""


class Memory(Record):
    """A factual memory. With its reaction, it is what the paper calls a node."""

    kind: Literal["memory"] = "memory"
    stage: LifeStage
    event: Link
    cause: Link = ""  # the memory that led to this one
    who: str = ""
    when: str = ""
    where: str = ""
    what: str = ""
    how: str

    @property
    def story(self) -> str:
        return f"{self.what} {self.how}".strip()


class Reaction(Record):
    """The automatic thought and the perceptual memory that go with a factual one."""

    kind: Literal["reaction"] = "reaction"
    stage: LifeStage
    memory: Link
    core: Link
    belief: Link
    thought: str
    emotion: str
    behaviour: str
    body: str


Part = Annotated[
    Traits
    | Habits
    | Summary
    | Chapter
    | Acquaintance
    | CoreBelief
    | Belief
    | Event
    | Memory
    | Reaction,
    Field(discriminator="kind"),
]


def memory_key(event_key: str, number: int) -> str:
    return f"{event_key.replace('event', 'memory', 1)}-{number}"


def reaction_key(memory_key: str) -> str:
    return memory_key.replace("memory", "reaction", 1)


def links(part: Part) -> list[str]:
    fields = type(part).model_fields
    named = (name for name, field in fields.items() if _LINK in field.metadata)
    return [key for name in named if (key := getattr(part, name))]


def wording(part: Part) -> dict[str, str | tuple[str, ...]]:
    """The fields that hold words, which a clinician may correct."""
    return {
        name: getattr(part, name)
        for name, field in type(part).model_fields.items()
        if field.annotation in (str, tuple[str, ...]) and not field.metadata
    }


def texts(part: Part) -> list[str]:
    return [
        t
        for value in wording(part).values()
        for t in ([value] if isinstance(value, str) else value)
    ]
