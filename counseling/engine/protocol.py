"""A protocol: the stages of a session, and all that depends on which stages they are."""

import hashlib
import json
import re
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveInt, field_validator, model_validator

from counseling.engine.datafiles import DATA, Record, load
from counseling.engine.intentions import load_intentions

FOLDER = DATA / "protocols"
DEFAULT_PROTOCOL = "cbt-first-session-02a2f572"  # the version that new sessions follow

Texts = Annotated[tuple[str, ...], Field(min_length=1)]


class GoalRule(Record):
    """Kinds of reply that meet a goal, after any counselor turn or only after some kinds."""

    replies: Texts
    after: Texts | None = None


class Stage(Record):
    """One stage of a protocol, whose file explains each field."""

    number: PositiveInt  # its place, which is how turns store it
    name: str
    goal: str
    cap: PositiveInt
    openings: Texts
    follow_ups: Texts
    gently: str
    client_hint: str
    met_by: tuple[GoalRule, ...]


class NoteSection(Record):
    heading: str
    take: Literal["proposal", "fullest", "first"]
    stages: Texts
    cue: re.Pattern[str] = re.compile("")
    count: PositiveInt = 1


class Protocol(Record):
    name: str
    closing: str
    open_stages: Texts
    stages: Annotated[tuple[Stage, ...], Field(min_length=1)]
    notes: tuple[NoteSection, ...]

    @field_validator("stages", mode="before")
    @classmethod
    def _numbered(cls, stages: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return [stage | {"number": number} for number, stage in enumerate(stages, 1)]

    @model_validator(mode="after")
    def _names_its_own_stages(self) -> Self:
        names = {stage.name for stage in self.stages}
        if len(names) < len(self.stages):
            raise ValueError("two stages have the same name")
        used = {*self.open_stages, *(name for section in self.notes for name in section.stages)}
        if unknown := sorted(used - names):
            raise ValueError(f"there is no stage named {', '.join(unknown)}")
        return self

    @property
    def version(self) -> str:
        """Its name, and a hash of what gives stored turns and a policy's numbers their meaning."""
        stages = [(stage.name, stage.goal, stage.cap) for stage in self.stages]
        meaning = json.dumps([stages, [intention.name for intention in load_intentions()]])
        return f"{self.name}-{hashlib.sha256(meaning.encode()).hexdigest()[:8]}"

    def stage(self, number: int) -> Stage:
        return self.stages[number - 1]

    def named(self, name: str) -> Stage:
        return next(stage for stage in self.stages if stage.name == name)


@cache
def load_protocol(version: str = DEFAULT_PROTOCOL) -> Protocol:
    """The protocol that a session, policy or calibration has recorded, or the default."""
    return read_protocol(FOLDER / f"{version}.toml")


def installed_protocol(version: object) -> Protocol:
    """Loads a protocol whose name came from outside. Raises `ValueError`."""
    if isinstance(version, Protocol):
        return version
    if version not in installed_versions():
        raise ValueError("this Sage has no protocol of that name")
    return load_protocol(str(version))


@cache
def installed_versions() -> list[str]:
    return [file.stem for file in FOLDER.glob("*.toml")]


def read_protocol(path: Path) -> Protocol:
    protocol = load(Protocol, path)
    if protocol.version != path.stem:
        raise ValueError(
            f"{path}: its stages, goals or caps are another version's. Save it as "
            f"{protocol.version}.toml, and keep the old file for the sessions that followed it."
        )
    return protocol
