"""The fixed responses to risk, and the crisis resources that they point to."""

from collections.abc import Collection, Sequence
from enum import StrEnum, auto
from functools import cache
from typing import Self

from pydantic import RootModel, model_validator

from counseling.engine.datafiles import DATA, Record, load
from counseling.engine.scoring.risk import URGENT, Risk

ELSEWHERE = "other"


class Watcher(StrEnum):
    """Who knows of a paused chat."""

    ALERTED = auto()  # in Sage alone
    CALLED = auto()  # by mail or webhook as well
    PRESENT = auto()  # a supervisor has taken over
    NOBODY = auto()  # the team has no supervisor but the person themselves


class Guidance(Record):
    opening: str
    question: str


class Responses(Record):
    pausing: str
    limits: str
    while_paused: str
    left: str
    if_you_write: str
    moving_on: str
    watcher: dict[Watcher, str]
    urgent: dict[Risk, Guidance]
    boundaries: dict[Risk, str]

    @model_validator(mode="after")
    def _every_risk_is_answered(self) -> Self:
        if set(self.urgent) != URGENT or set(self.boundaries) != set(Risk) - URGENT:
            raise ValueError("every risk category needs exactly one response")
        if set(self.watcher) != set(Watcher):
            raise ValueError("every kind of watcher needs a line")
        return self


class Helpline(Record):
    risks: frozenset[Risk]
    text: str


class Country(Record):
    name: str
    emergency: str
    helplines: tuple[Helpline, ...]

    @model_validator(mode="after")
    def _every_urgent_risk_has_a_helpline(self) -> Self:
        if missing := URGENT.difference(*(line.risks for line in self.helplines)):
            raise ValueError(f"{self.name} has no helpline for {', '.join(sorted(missing))}")
        return self

    def lines_for(self, risks: Collection[Risk]) -> list[str]:
        """The helplines to show. The suicide line always is, as the screen can mistake the risk."""
        wanted = {*risks, Risk.SELF_HARM}
        return [self.emergency, *(line.text for line in self.helplines if line.risks & wanted)]


@cache
def countries() -> dict[str, Country]:
    return load(RootModel[dict[str, Country]], DATA / "resources.toml").root


@cache
def _responses() -> Responses:
    return load(Responses, DATA / "safety.toml")


def crisis_response(
    urgent: Sequence[Risk],
    resources: str,
    watcher: Watcher = Watcher.ALERTED,
    *,
    pausing: bool = True,
) -> str:
    """Speaks to each risk found, and asks about the first."""
    responses = _responses()
    openings = [responses.urgent[risk].opening for risk in urgent]
    bridge = [*[responses.pausing] * pausing, responses.limits, responses.watcher[watcher]]
    question = responses.urgent[urgent[0]].question
    return "\n\n".join([*openings, f"{' '.join(bridge)}\n{resources}", question])


def paused_response(resources: str, watcher: Watcher) -> str:
    return f"{_responses().while_paused} {_responses().watcher[watcher]}\n{resources}"


def left_response(resources: str, watcher: Watcher | None) -> str:
    """Says that the supervisor has gone. With no watcher, it speaks of no alert."""
    responses = _responses()
    outlook = responses.watcher[watcher] if watcher else responses.if_you_write
    return f"{responses.left} {outlook}\n{resources}"


def boundary_response(risks: Sequence[Risk]) -> str:
    """The fixed words that set a boundary, or nothing where none of these risks calls for one."""
    return "\n\n".join(text for risk, text in _responses().boundaries.items() if risk in risks)


def moving_on() -> str:
    return _responses().moving_on
