"""Prints the risks in each message of a file."""

from collections.abc import Sequence
from typing import Any

from counseling.engine.scoring.risk import RiskScreen, Said
from counseling.management.lines import Message, ScoringCommand, Text


class Answer(Message):
    context: Text | None = None  # the counselor's turn before it


class Command(ScoringCommand[Answer]):
    help = 'Add "risks" to each {"text"} line. It is null where the text could not be screened.'
    shape = Answer

    def score(self, lines: Sequence[Answer], options: dict[str, Any]) -> list[dict[str, object]]:
        screen = RiskScreen()
        return [
            {
                "risks": None if risks is None else sorted(risks),
                "screened": risks is not None,
                "scorer": screen.version,
            }
            for risks in screen.screen([Said(line.text, line.context or "") for line in lines])
        ]
