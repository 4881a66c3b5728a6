"""Stage control: what decides which stage a session is in, and when the session ends."""

import re
from collections.abc import Iterator
from enum import StrEnum, auto
from itertools import chain

from counseling.engine.dialogue import Dialogue

EXCHANGES = 20  # of a session with no stages; the paper's Table 13 implies as many
MODEL_EXCHANGES = 50  # at most, where the model names its stage

_STAGE_FIELD = re.compile(r"\W*stage\W*(\d{1,3})\b.*?(?=counsell?or\W*:|\n|$)", re.I)


class Control(StrEnum):
    GOALS = auto()  # a goal score or a cap ends each stage
    MODEL = auto()  # the model names its stage; answers are scored, but a score ends nothing
    NONE = auto()  # no stages and no goals

    def limit(self, exchanges: int = EXCHANGES) -> int | None:
        """How many exchanges a session may have, where its stages do not decide that."""
        return {Control.MODEL: MODEL_EXCHANGES, Control.NONE: exchanges}.get(self)

    def stage_of(
        self, dialogue: Dialogue, pieces: Iterator[str]
    ) -> tuple[int | None, Iterator[str]]:
        """The stage of the reply that the model is writing, and the reply's own words."""
        if self is Control.MODEL:
            return _named_stage(dialogue, pieces)
        return dialogue.stage.number if self is Control.GOALS else None, pieces


def _named_stage(dialogue: Dialogue, pieces: Iterator[str]) -> tuple[int, Iterator[str]]:
    """Reads the stage that the model names. It stays if none is, and never goes back or skips."""
    start = ""
    for piece in pieces:
        start += piece
        if "\n" in start.lstrip():
            break
    stage = dialogue.stage.number
    if named := _STAGE_FIELD.match(start):
        start = start[named.end() :]
        if dialogue.turns and int(named[1]) > stage:
            stage = min(stage + 1, len(dialogue.protocol.stages))
    return stage, chain([start], pieces)
