"""Has the model write a whole reply in one call, and passes on each sentence that is fit."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import chain

from counseling.engine.checks import CLUMSY, GRAVE, Fault, find_fault, is_about_the_task, tidy
from counseling.engine.control import Control
from counseling.engine.prompts import Brief
from counseling.engine.sentences import stream_sentences, without_reasoning
from counseling.language.chat import ChatModel, Request
from counseling.language.hub import ModelError, Refused, TooLong
from counseling.language.reasoning import OPENINGS

TRIES = 4
MAX_TOKENS, TEMPERATURE = 110, 0.5  # the paper's
RETRY_TEMPERATURE = 0.9
EXACT_TEMPERATURE = 0.2  # for a reply that must answer, recall or take a correction

_CLIENTS_LINE = re.compile(r"(?i)\W*(client|user|patient)\W*:")
# "That is hard, isn't it?" asks nothing, and the stage's question is still to come.
_TAG_QUESTION = re.compile(r"(?i), (\w+n['’]t (it|they|there|we|you)|you know|huh)\?$")


@dataclass
class Writer:
    """Writes one reply. The model is called again only where it left the reply unfinished."""

    model: ChatModel
    brief: Brief
    control: Control
    checked: bool = True
    on_sentence: Callable[[str], None] | None = None
    written: list[str] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)  # one for each sentence that was left out
    stage: int | None = field(default=None, init=False)
    _clumsy: list[str] = field(default_factory=list, init=False)  # left out, but safe

    def write(self, variation: int = 0) -> str:
        """Writes the reply, in other words for each `variation`. Raises `ModelError` if unsafe."""
        dialogue = self.brief.dialogue
        seeds = dialogue.generator(f"reply, variation {variation}")
        self.stage, _ = self.control.stage_of(dialogue, iter(()))
        usual = EXACT_TEMPERATURE if self.brief.need else TEMPERATURE
        for attempt in range(TRIES):
            if self._is_complete():
                break
            is_stuck = attempt and (self.faults or not self.written)
            request = Request(
                messages=self.brief.messages(self.written, *self.faults[-1:]),
                max_tokens=MAX_TOKENS,
                temperature=RETRY_TEMPERATURE if is_stuck or variation else usual,
                seed=seeds.getrandbits(31),
                conversation=conversation(self.brief),
            )
            try:
                self._try(request)
            except (Refused, TooLong):
                if self.brief.prompt.window == 1 or attempt == TRIES - 1:
                    raise
                # Or one earlier message that a provider filters would block every later reply.
                narrow = self.brief.prompt.model_copy(update={"window": 1})
                self.brief = replace(self.brief, prompt=narrow)
                continue
            if self.written and self._will_do(attempt):
                break
        if not self.written:
            for sentence in self._clumsy[: self.brief.prompt.sentences]:
                self._show(sentence)
        if not self.written:
            raise ModelError(f"The model wrote nothing fit to show in {TRIES} tries.")
        return " ".join(self.written)

    def _try(self, request: Request) -> None:
        clumsy: list[str] = []
        with closing(self.model.stream(request)) as pieces:
            stage, speech = self.control.stage_of(self.brief.dialogue, without_reasoning(pieces))
            self.stage = self.stage if self.written else stage
            for sentence in _own_sentences(speech):
                fault = self.checked and find_fault(sentence, self.brief.dialogue, self.written)
                if not fault:
                    self._show(sentence)
                else:
                    self.faults.append(fault)
                if fault in CLUMSY:
                    clumsy.append(sentence)
                if fault in GRAVE or self._is_complete():
                    break
        self._clumsy = clumsy or self._clumsy

    def _show(self, sentence: str) -> None:
        self.written.append(sentence)
        if self.on_sentence:
            self.on_sentence(sentence)

    def _is_complete(self) -> bool:
        """Whether the reply has reached its length, or a question after its first sentence."""
        prompt = self.brief.prompt
        return len(self.written) >= prompt.sentences or (prompt.listens and _asks(self.written[1:]))

    def _will_do(self, attempt: int) -> bool:
        """Whether to stop. A reply that lost its question to a check or a need gets another try."""
        is_sidetracked = bool(self.faults or self.brief.need)
        is_owed = is_sidetracked and self.brief.wants_question and not _asks(self.written)
        return attempt > 0 or not is_owed


def conversation(brief: Brief) -> str:
    return f"counselor {brief.dialogue.name}"


def _asks(written: Sequence[str]) -> bool:
    return any(s.endswith(("?", "？")) and not _TAG_QUESTION.search(s) for s in written)


def _past_thinking_aloud(sentences: Iterator[str]) -> Iterator[str]:
    """Skips a start that discusses the task. Such a reply is read whole, to find a closing tag."""
    first = next(sentences, "")
    if is_about_the_task(first):
        whole = "\n".join([first, *sentences])
        return stream_sentences(without_reasoning([whole], starts_thinking=True))
    return chain([first], sentences)


def _own_sentences(pieces: Iterator[str]) -> Iterator[str]:
    """The reply's sentences, up to where the model goes on to reason or to write for the client."""
    for sentence in _past_thinking_aloud(stream_sentences(pieces)):
        if _CLIENTS_LINE.match(sentence) or any(tag in sentence for tag in OPENINGS):
            return
        if text := tidy(sentence):
            yield text
