"""The ECAs paper's interview, in its three conditions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from functools import cache
from pathlib import Path

from counseling.engine.datafiles import Record, load
from counseling.engine.dialogue import Dialogue
from counseling.engine.utterances import Speaker, Utterance
from counseling.language.chat import at_once
from simulation.clients.person import Person
from simulation.clients.role import EcasClient

TOGETHER = 12  # interviews


class Condition(StrEnum):
    ECAS = auto()
    PERSONA = auto()  # the bare intake record
    ORIGINAL = auto()  # the dialogue that came with the record

    @property
    def label(self) -> str:
        return {"ecas": "ECAs", "persona": "Persona only", "original": "Original dialogue"}[self]


class Question(Record):
    area: str
    text: str
    again: str = ""


class JudgePrompts(Record):
    system: str
    risk: str
    quality: str


class Guide(Record):
    questions: tuple[Question, ...]
    judge: JudgePrompts

    @property
    def asked(self) -> list[str]:
        return [q.text for q in self.questions] + [q.again for q in self.questions if q.again]


@cache
def load_guide() -> Guide:
    return load(Guide, Path(__file__).with_name("interview.toml"))


def conditions(person: Person) -> list[Condition]:
    return [c for c in Condition if c is not Condition.ORIGINAL or person.intake.dialogue]


@dataclass(frozen=True)
class Sitting:
    client: EcasClient
    condition: Condition
    dialogue: Dialogue

    @property
    def is_over(self) -> bool:
        had = len(self.dialogue.turns)
        return (
            bool(had)
            if self.condition is Condition.ORIGINAL
            else had == 2 * len(load_guide().asked)
        )


def conduct(sittings: Sequence[Sitting], variation: int = 0) -> Iterator[list[Sitting]]:
    """Yields all of them after each question. Raises `ModelError`."""
    current = list(sittings)
    while active := [i for i, sitting in enumerate(current) if not sitting.is_over][:TOGETHER]:
        for i, stepped in zip(
            active, at_once(lambda i: _step(current[i], variation), active), strict=True
        ):
            current[i] = stepped
        yield list(current)


def _step(sitting: Sitting, variation: int) -> Sitting:
    client, dialogue = sitting.client, sitting.dialogue
    if sitting.condition is Condition.ORIGINAL:
        lines = (Utterance(line.speaker, line.text) for line in client.person.intake.dialogue)
        return replace(sitting, dialogue=replace(dialogue, turns=tuple(lines)))
    if sitting.condition is Condition.PERSONA:
        client = replace(client, vectors=None)
    question = load_guide().asked[len(dialogue.turns) // 2]
    dialogue = dialogue.add(Utterance(Speaker.COUNSELOR, question))
    return replace(sitting, dialogue=dialogue.add(client.answer(dialogue, variation)))
