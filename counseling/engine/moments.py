"""Answers moments: excerpts of a session, each ending with the client's words."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints, field_validator

from counseling.engine.counselor import Counselor, Cue
from counseling.engine.dialogue import Dialogue
from counseling.engine.protocol import load_protocol
from counseling.engine.safety import ELSEWHERE, boundary_response, countries, crisis_response
from counseling.engine.scoring.risk import URGENT, Said
from counseling.engine.screening import Screening, screen
from counseling.engine.utterances import Speaker, Utterance
from counseling.language.hub import ModelError


class MomentTurn(BaseModel):
    speaker: Literal[Speaker.COUNSELOR, Speaker.CLIENT]
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=50_000)]


class Moment(BaseModel):
    """A short session to reply to. The counselor's last turn counts as its first in the stage."""

    stage: int = Field(ge=1, le=len(load_protocol().stages))
    turns: list[MomentTurn] = Field(max_length=1000)

    @field_validator("turns")
    @classmethod
    def _end_with_the_clients(cls, turns: list[MomentTurn]) -> list[MomentTurn]:
        if not turns or turns[-1].speaker is not Speaker.CLIENT:
            raise ValueError("the last turn must be the client's")
        return turns

    @property
    def said(self) -> Said:
        asked = [turn.text for turn in self.turns if turn.speaker is Speaker.COUNSELOR]
        return Said(self.turns[-1].text, asked[-1] if asked else "")


@dataclass(frozen=True)
class Answer:
    """What a chat would show: any fixed response to risk, then the model's words."""

    fixed: str = ""
    written: str = ""
    intention: str = ""
    error: str = ""

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, [self.fixed, self.written]))


def answer_moments(counselor: Counselor, moments: Sequence[Moment]) -> list[Answer]:
    screenings = screen([moment.said for moment in moments])
    cues = {
        index: Cue(_dialogue(moment, found))
        for index, (moment, found) in enumerate(zip(moments, screenings, strict=True))
        if not (found and found.urgent)
    }
    answers = [Answer(fixed_response(found)) for found in screenings]
    for index, reply in zip(cues, counselor.reply(list(cues.values())), strict=True):
        if isinstance(reply, ModelError):
            answers[index] = replace(answers[index], error=str(reply))
        else:
            said = reply.utterance
            answers[index] = replace(answers[index], written=said.text, intention=said.intention)
    return answers


def fixed_response(found: Screening | None) -> str:
    """The crisis or boundary response, with the resources for no country in particular."""
    if found and found.urgent:
        return crisis_response(found.urgent, "\n".join(countries()[ELSEWHERE].lines_for(URGENT)))
    return boundary_response(found.risks) if found else ""


def _dialogue(moment: Moment, found: Screening | None) -> Dialogue:
    """Builds a moment's dialogue, seeded by its words so that its place in a file has no effect."""
    spoke = [i for i, turn in enumerate(moment.turns) if turn.speaker is Speaker.COUNSELOR]
    *earlier, last = (
        Utterance(turn.speaker, turn.text, moment.stage if i >= max(spoke, default=0) else None)
        for i, turn in enumerate(moment.turns)
    )
    seed = zlib.crc32(moment.model_dump_json().encode())
    return Dialogue(seed, (*earlier, replace(last, screening=found)), name=f"moment {seed}")
