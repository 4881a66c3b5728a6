"""The generation prompts, and the shape of the answer to each."""

from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, create_model

from counseling.engine.datafiles import Record, load
from simulation.clients.intake import DATA
from simulation.clients.stages import LifeStage

LONGEST = 260  # characters in a sentence; the grammar cuts it there, and the checks notice
_MARKS = r"\"“”\\\n.!?{}\[\]<>*_:;()"
_ENDINGS = {
    "sentence": rf"[^{_MARKS}]{{3,{LONGEST}}}\.",
    "clause": rf"[^{_MARKS},–—]{{3,{LONGEST}}}\.",  # with no comma to hang a moral on
    "phrase": r"[a-zA-Z' -]{2,60}",
    "name": r"[a-z]{2,11}",
    "lead": "",
}


class Slot(Record):
    """One key of an answer. In English, a grammar makes the value begin with `lead`."""

    say: str
    form: Literal["sentence", "clause", "phrase", "name", "lead", "number"] = "sentence"
    lead: str = "[A-Z]"
    count: int | None = None  # a list of this many
    choices: tuple[int, ...] = ()


class Task(Record):
    do: str
    slots: dict[str, Slot]


class Role(Record):
    relationship: str
    stages: tuple[LifeStage, ...]
    pronoun: Literal["He", "She", "They", "He|She"] = "He|She"  # "They" are a group
    lifelong: bool = False  # the same person in each stage
    oldest: int = 200  # the client's greatest age at the start of a stage that has this tie


class Theme(Record):
    about: str
    lead: str = ""  # in place of the slot's own, where a small model would stray


class Prompts(Record):
    system: str
    corrections: dict[str, str]
    depression: tuple[str, str, str, str]  # by severity
    suicide: tuple[str, str, str, str]
    core_themes: tuple[str, ...]
    belief_areas: tuple[str, ...]
    roles: tuple[Role, ...]
    assessed: tuple[Theme, ...]  # what the recent stage covers first
    suicide_theme: Theme
    themes: dict[LifeStage, tuple[str, ...]]
    tasks: dict[str, Task]


@cache
def load_prompts() -> Prompts:
    return load(Prompts, DATA / "generation.toml")


def answer_shape(slots: dict[str, Slot], *, english: bool) -> type[BaseModel]:
    """The schema of an answer. Its patterns only steer: an answer that ignores them still reads."""
    fields: dict[str, Any] = {}
    for key, slot in slots.items():
        value: Any
        if slot.form == "number":
            value = Literal[slot.choices]
        else:
            pattern = {"pattern": f"^({slot.lead}){_ENDINGS[slot.form]}$"} if english else {}
            value = Annotated[str, Field(min_length=1, json_schema_extra=dict(pattern))]
        if slot.count:
            value = Annotated[list[value], Field(min_length=slot.count, max_length=slot.count)]
        fields[key] = (value, Field(description=slot.say))
    return create_model("Answer", **fields)
