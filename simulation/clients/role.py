"""A chat model in the role of an ECAs client."""

import re
from dataclasses import dataclass
from functools import cache

from pydantic import BaseModel

from counseling.engine.datafiles import Record, load
from counseling.engine.dialogue import Dialogue
from counseling.engine.transcript import clip
from counseling.engine.utterances import Speaker, Utterance
from counseling.language.chat import ChatModel, Request, instruct
from counseling.language.structured import Unreadable, ask
from simulation.clients.generation.context import diagnosis, lines
from simulation.clients.intake import DATA
from simulation.clients.parts import Acquaintance, Chapter, Summary
from simulation.clients.person import Person
from simulation.clients.retrieval import KEYWORD_MARGIN, MemoryType, Recalled, retrieve
from simulation.clients.speech import speak
from simulation.clients.stages import LifeStage
from simulation.clients.vectors import Vectors

RELEVANT = 0.2  # the cosine below which a memory does not come to mind, as at "Hello"
QUOTED = 400  # characters of the counselor's turn that the note repeats
HISTORY = 2  # utterances before the question that help to cue a memory


class Manner(Record):
    label: str
    do: str
    sentences: int


class Script(Record):
    system: str
    choose_type: str
    remember: str
    instruction: str
    unfit: re.Pattern[str]
    manners: dict[str, Manner]


class TypeChoice(BaseModel):
    asks_about: MemoryType


@cache
def load_script() -> Script:
    return load(Script, DATA / "role.toml")


def choose_type(model: ChatModel, question: str) -> MemoryType:
    prompt = lines(Question=question[-600:])
    messages = instruct(load_script().choose_type, prompt)
    request = Request(messages=messages, max_tokens=24, temperature=0)
    try:
        return ask(model, request, TypeChoice).asks_about
    except Unreadable:
        return MemoryType.EVENTS  # every other type includes it


def coming_to_mind(found: list[Recalled]) -> list[Recalled]:
    return [memory for memory in found if memory.similarity >= RELEVANT]


@dataclass(frozen=True)
class EcasClient:
    """A client with memories or, with no `vectors`, the paper's control: the bare intake record."""

    key: str
    person: Person
    model: ChatModel
    vectors: Vectors | None
    manner: str = "plain"
    keyword_margin: float = KEYWORD_MARGIN

    @property
    def label(self) -> str:
        return self.person.label

    def case(self, seed: int) -> str:
        return self.person.intake.referral

    def answer(self, dialogue: Dialogue, variation: int = 0) -> Utterance:
        script, recalled = load_script(), self._recall(dialogue)
        manner = script.manners[self.manner]
        memories = "\n".join(f"- {self._dated(memory)}" for memory in reversed(recalled))
        remembered = f"{script.remember}\n{memories}\n" if memories else ""
        instruction = script.instruction.format(said=clip(dialogue.last_reply, QUOTED))
        text = speak(
            self.model,
            dialogue,
            system=f"{script.system}\n{self._self_knowledge()}",
            note=f"{remembered}{instruction} {manner.do}",
            seed=dialogue.generator(f"client, variation {variation}").getrandbits(30),
            sentences=manner.sentences,
            unfit=script.unfit,
        )
        keys = tuple(memory.key for memory in recalled)
        return Utterance(Speaker.CLIENT, text, memories=keys, author="model")

    def _recall(self, dialogue: Dialogue) -> list[Recalled]:
        if self.vectors is None or not self.person.nodes:
            return []
        *history, question = [utterance.text for utterance in dialogue.turns[-HISTORY - 1 :]]
        kind = choose_type(self.model, question)
        found = retrieve(self.person, self.vectors, kind, question, history, self.keyword_margin)
        return coming_to_mind(found)

    def _dated(self, memory: Recalled) -> str:
        return f"{memory.text} ({self.person.nodes[memory.key].memory.stage.label.lower()})"

    def _self_knowledge(self) -> str:
        person, intake = self.person, self.person.intake
        known = lines(Person=intake.identity, Background=intake.background)
        if self.vectors:
            chapter = person.find(Chapter, f"chapter-{LifeStage.RECENT}")
            summary = person.find(Summary, "summary")
            known += "\n" + lines(
                Name=person.traits.name,
                Character=", ".join(person.traits.character),
                People=", ".join(
                    tie.who for tie in person.each(Acquaintance, LifeStage.RECENT).values()
                ),
                Summary=summary.persona_summary if summary and not intake.identity else "",
                Recently=chapter.experience if chapter else "",
            )
        return f"{known}\n{diagnosis(intake)}".strip()
