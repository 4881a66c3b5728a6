"""Builds the messages that ask for a counselor's reply.

The system text and the session come first, and whatever changes from turn to turn is in a short
note at the very end.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from pydantic import PositiveInt

from counseling.engine.checks import Fault
from counseling.engine.datafiles import DATA, Record, load
from counseling.engine.dialogue import Dialogue
from counseling.engine.intentions import Intention
from counseling.engine.needs import Need
from counseling.engine.retrieval import Passages, load_passages, retrieve
from counseling.engine.transcript import (
    QUOTE_CHARACTERS,
    alternating,
    clip,
    split_off_recent,
    turns_for,
)
from counseling.engine.utterances import Speaker
from counseling.language.chat import Message


class Prompt(Record):
    """What a scheme's model is told. prompts.toml explains each field."""

    system: str
    note: str
    sentences: PositiveInt
    window: PositiveInt | None = None
    listens: bool = False


class Prompts(Record):
    arrival: str
    silence: str
    earlier: str
    note: str
    begun: str
    unasked: str
    stage: str
    over: str
    intention: str
    strategy: str
    task: str
    need_then_task: str
    ending: str
    needs: dict[Need, str]
    corrections: dict[Fault, str]
    prompts: dict[str, Prompt]


@cache
def load_prompts() -> Prompts:
    return load(Prompts, DATA / "prompts.toml")


@dataclass(frozen=True)
class Brief:
    """All that the model is told about one reply."""

    prompt: Prompt
    dialogue: Dialogue
    intention: Intention | None = None
    need: Need | None = None
    passages: Passages = ()  # to retrieve from, in place of Sage's own

    @property
    def wants_question(self) -> bool:
        return self.prompt.listens and not self.dialogue.is_closing

    def history(self) -> tuple[Message, ...]:
        """The system text and the session so far."""
        words, utterances = load_prompts(), self.dialogue.turns
        window = self.prompt.window
        quotes, recent = ([], utterances[-window:]) if window else split_off_recent(utterances)
        stages = (f"{s.number}. {s.name}: {s.goal}" for s in self.dialogue.protocol.stages)
        messages = [Message("system", self.prompt.system.format(protocol="\n".join(stages)))]
        if quotes:
            messages.append(Message("user", "\n- ".join([words.earlier, *quotes])))
        elif not recent or recent[0].speaker is Speaker.COUNSELOR:
            messages.append(Message("user", words.arrival))
        return alternating([*messages, *turns_for(Speaker.COUNSELOR, recent)])

    def messages(
        self, begun: Sequence[str] = (), fault: Fault | None = None
    ) -> tuple[Message, ...]:
        """Asks for the reply, or for the rest of one that has `begun`, mending a `fault`."""
        words, history = load_prompts(), list(self.history())
        if history[-1].role == "assistant":
            history.append(Message("user", words.silence))
        lines = [
            self._note().replace("\n\n", "\n"),  # where there is no intention
            words.begun.format(begun=" ".join(begun)) if begun else "",
            words.corrections[fault] if fault else "",
            words.unasked if begun and self.wants_question else "",
        ]
        note = words.note.format(note="\n".join(filter(None, lines)))
        return alternating([*history, Message("user", note)])

    def _note(self) -> str:
        stage, task = self.dialogue.stage, self._task()
        return self.prompt.note.format(
            number=stage.number,
            stage=stage.name,
            goal=stage.goal,
            standing=self._standing(),
            task=task,
            steps=self._steps(task),
            intention=self._intention(),
            passages=self._retrieved() if "{passages}" in self.prompt.note else "",
        )

    def _standing(self) -> str:
        """Says where the session stands. A bare goal reads as an order to speak for the client."""
        words, stage = load_prompts(), self.dialogue.stage
        goal = stage.goal[0].lower() + stage.goal[1:]
        return (
            words.over
            if self.dialogue.is_closing
            else words.stage.format(name=stage.name, goal=goal)
        )

    def _task(self) -> str:
        """The stage's work for this reply."""
        dialogue, stage = self.dialogue, self.dialogue.stage
        if dialogue.is_closing:
            return dialogue.protocol.closing
        replies = len(dialogue.said(Speaker.COUNSELOR, stage.number))
        if not replies:  # by turns, so that a run of seeds meets every opening
            return stage.openings[((dialogue.seed or 0) + stage.number) % len(stage.openings)]
        if self.need in (Need.REFUSAL, Need.RUPTURE):
            return stage.gently
        return stage.follow_ups[(replies - 1) % len(stage.follow_ups)]

    def _steps(self, task: str) -> str:
        """What the client's last words need, if anything, and then the task."""
        words = load_prompts()
        if self.need is None:
            return words.task.format(task=task)
        said = clip(" ".join(u.text for u in self.dialogue.unanswered), QUOTE_CHARACTERS)
        return words.need_then_task.format(
            need=words.needs[self.need].format(said=said),
            task=task,
            ending="" if self.dialogue.is_closing else words.ending,
        )

    def _intention(self) -> str:
        if self.intention is None:
            return ""
        examples, name = self.intention.examples, self.intention.name
        uses = sum(utterance.intention == name for utterance in self.dialogue.turns)
        example = examples[((self.dialogue.seed or 0) + uses) % len(examples)]
        words = load_prompts()
        line = words.intention if self.need else f"{words.intention} {words.strategy}"
        return line.format(**self.intention.model_dump(), example=example)

    def _retrieved(self) -> str:
        passages, said = self.passages or load_passages(), self.dialogue.said(Speaker.CLIENT)
        return "\n".join(retrieve(passages, said[-1].text) if said else passages[:1])
