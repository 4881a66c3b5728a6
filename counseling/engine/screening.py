"""The risk and distress in what a client says, read before the counselor answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from counseling.engine.scoring.distress import DistressScorer
from counseling.engine.scoring.languages import is_english
from counseling.engine.scoring.risk import URGENT, Risk, RiskScreen, Said, gravest_first
from counseling.language import model_thread


@dataclass(frozen=True)
class Screening:
    risks: tuple[Risk, ...]  # the gravest first
    distress: Annotated[float, Field(ge=0, le=1)] | None  # None unless the text is English
    risk_scorer: Annotated[str, Field(max_length=100)]
    distress_scorer: Annotated[str, Field(max_length=100)]

    @property
    def urgent(self) -> tuple[Risk, ...]:
        return tuple(risk for risk in self.risks if risk in URGENT)


def screen(messages: Sequence[Said]) -> list[Screening | None]:
    """Screens each message. None stands for a language that the screen cannot read."""
    return model_thread.call_on_each(_screen, messages, urgent=True)


def screen_versions() -> tuple[str, str]:
    """The versions of the risk screen and the distress scorer. It loads no model."""
    return RiskScreen().version, DistressScorer().version


def _screen(messages: Sequence[Said]) -> list[Screening | None]:
    texts = [said.text for said in messages if is_english(said.text)]
    levels = dict(zip(texts, DistressScorer().score(texts), strict=True))
    return [
        None
        if found is None
        else Screening(tuple(gravest_first(found)), levels.get(text), *screen_versions())
        for found, (text, _) in zip(RiskScreen().screen(messages), messages, strict=True)
    ]
