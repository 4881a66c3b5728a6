"""The therapeutic intentions among which a policy chooses."""

from functools import cache
from typing import Annotated

from pydantic import Field

from counseling.engine.datafiles import DATA, Record, load


class Intention(Record):
    name: str
    purpose: str
    strategy: str
    constraint: str
    examples: Annotated[tuple[str, ...], Field(min_length=1)]


class Intentions(Record):
    intentions: tuple[Intention, ...]


@cache
def load_intentions() -> tuple[Intention, ...]:
    """The seven intentions, in the order of the actor network's outputs."""
    return load(Intentions, DATA / "intentions.toml").intentions


def intention_named(name: str) -> Intention | None:
    return next((intention for intention in load_intentions() if intention.name == name), None)
