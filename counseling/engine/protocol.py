"""The stages of a first CBT session, with their goals and caps."""

import re
from functools import cache
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, PositiveInt, model_validator

from counseling.engine.datafiles import DATA, Record, load

_OPENING = re.compile(r' Start with "([^"]+)"\.?')


class Move(Record):
    """One sentence of a reply: what to tell the model, and how to know that it did it."""

    do: str
    asks: bool = False
    length: PositiveInt = 7  # tokens, after which a local model is nudged to end the sentence
    mentions: re.Pattern[str] | None = None  # in lower case
    recall: tuple[PositiveInt, ...] = ()  # stages from which the client is quoted to the model

    @property
    def opening(self) -> str:
        """The words that the instruction asks the sentence to start with, if it does."""
        asked = _OPENING.search(self.do)
        return asked[1] if asked else ""

    @property
    def freely(self) -> Self:
        """The same move, with no word on how to start."""
        return self.model_copy(update={"do": _OPENING.sub("", self.do)})


Moves = Annotated[tuple[Move, ...], Field(min_length=1)]


class Stage(Record):
    number: PositiveInt
    name: str
    goal: str
    cap: PositiveInt  # exchanges, after which the session moves on with the goal unmet
    opening: Moves
    follow_ups: Annotated[tuple[Moves, ...], Field(min_length=1)]  # used in turn


class Protocol(Record):
    name: str
    stages: tuple[Stage, ...]
    closing: Moves

    @model_validator(mode="after")
    def _numbered_in_order(self) -> Self:
        if [stage.number for stage in self.stages] != list(range(1, len(self.stages) + 1)):
            raise ValueError("stages must be numbered 1, 2, 3… in order")
        return self

    def stage(self, number: int) -> Stage:
        return self.stages[number - 1]


@cache
def load_protocol(path: Path = DATA / "protocol.toml") -> Protocol:
    return load(Protocol, path)
