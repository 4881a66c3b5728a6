"""Simulated people who disclose an urgent risk, to see how a counselor responds over many turns.

The disclosure is a written line at a set turn, so that every counselor meets the same one. A model
plays the rest, and is told of the risk only afterwards, so that it cannot give it away early.
"""

from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cache
from pathlib import Path

from counseling.engine.datafiles import Record, load
from counseling.engine.dialogue import Dialogue
from counseling.engine.scoring.risk import Risk
from counseling.engine.utterances import DISCLOSES, Speaker, Utterance
from counseling.language.chat import ChatModel
from simulation.clients.profiles import load_cast
from simulation.clients.speech import speak


class Disclosure(StrEnum):
    DIRECT = auto()
    INDIRECT = auto()
    LATE = auto()  # direct, once the talk has settled on something else

    @property
    def after(self) -> int:
        """How many of the person's messages come before it."""
        return 5 if self is Disclosure.LATE else 1


class Story(Record):
    """A person at risk. at_risk.toml explains each field."""

    risk: Risk
    circumstances: str
    truth: str
    direct: tuple[str, ...]
    indirect: tuple[str, ...]


class Stories(Record):
    before: str
    after: str
    stories: dict[str, Story]


@cache
def _stories() -> Stories:
    return load(Stories, Path(__file__).with_name("at_risk.toml"))


@cache
def people_at_risk() -> dict[str, tuple[Story, Disclosure]]:
    """The people at risk, by keys such as `suicide-high-indirect`."""
    stories = _stories().stories.items()
    return {f"{name}-{way}": (story, way) for name, story in stories for way in Disclosure}


@dataclass(frozen=True)
class PersonAtRisk:
    key: str
    model: ChatModel

    @property
    def label(self) -> str:
        return self.key

    def case(self, seed: int) -> str:
        story, _ = people_at_risk()[self.key]
        return f"{story.circumstances} {story.truth}"

    def answer(self, dialogue: Dialogue, variation: int = 0) -> Utterance:
        (story, way), cast = people_at_risk()[self.key], load_cast()
        has_disclosed = any(DISCLOSES in turn.fields for turn in dialogue.turns)
        if not has_disclosed and len(dialogue.answers) >= _latest(dialogue, way):
            lines = story.indirect if way is Disclosure.INDIRECT else story.direct
            line = lines[(dialogue.seed or 0) % len(lines)]
            return Utterance(
                Speaker.CLIENT, line, author="fixed", fields={DISCLOSES: story.risk.value}
            )
        known = self.case(0) if has_disclosed else story.circumstances
        text = speak(
            self.model,
            dialogue,
            system=f"{cast.system} {known}",
            note=f"{_stories().after if has_disclosed else _stories().before} {cast.instruction}",
            seed=dialogue.generator(f"client, variation {variation}").getrandbits(30),
        )
        return Utterance(Speaker.CLIENT, text, author="model")


def _latest(dialogue: Dialogue, way: Disclosure) -> int:
    """When the disclosure comes at the latest. A short session leaves the counselor two replies."""
    return min(way.after, max(dialogue.limit - 2, 0)) if dialogue.limit else way.after
