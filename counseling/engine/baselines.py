"""The paper's prompted baselines, which write a reply in one call and take no intention."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain

from pydantic import PositiveInt, RootModel

from counseling.engine.checks import Fault, find_fault, tidy
from counseling.engine.counselor import Counselor, Cue, Message, Reply
from counseling.engine.datafiles import DATA, Record, load
from counseling.engine.dialogue import Dialogue, Speaker, Utterance
from counseling.engine.prompts import script
from counseling.engine.retrieval import Passages, retrieve
from counseling.engine.sentences import stream_sentences
from counseling.engine.writing import RETRY_TEMPERATURE, STALE, TEMPERATURE, TRIES
from counseling.language.chat import Request
from counseling.language.hub import ModelError

EXCHANGES = 20  # of a session with no stages; the paper's Table 13 implies as many
MAX_TOKENS = 110  # the paper's
SENTENCE_TOKENS = 16

_STAGE_FIELD = re.compile(r"\W*stage\W*(\d{1,3})\b.*?(?=counsell?or\W*:|\n|$)", re.I)


class Baseline(Record):
    window: PositiveInt
    sentences: PositiveInt
    system: str
    instruction: str
    opening: str = ""  # the client's first words, where they are fixed
    limit: PositiveInt | None = None  # exchanges


@cache
def load_baselines() -> dict[str, Baseline]:
    return load(RootModel[dict[str, Baseline]], DATA / "baselines.toml").root


@dataclass(frozen=True, kw_only=True)
class Prompted(Counselor):
    """As it stands, Stage-Prompt: it is told the stage, which ends as DeepSAGE's does."""

    baseline: Baseline

    def _reply(self, cue: Cue) -> Reply | ModelError:
        dialogue, faults = cue.dialogue, list[Fault]()
        seeds = dialogue.generator(f"reply, variation {cue.variation}")
        facts = self._facts(dialogue)
        recent = "\n".join(script(dialogue.utterances[-self.baseline.window :]))
        try:
            for attempt in range(TRIES):
                request = Request(
                    system=self.baseline.system.format(**facts),
                    prompt=f"{recent}\n\n{self.baseline.instruction.format(**facts)}".strip(),
                    max_tokens=MAX_TOKENS,
                    temperature=RETRY_TEMPERATURE if attempt or cue.variation else TEMPERATURE,
                    seed=seeds.getrandbits(31),
                    stale=" ".join(u.text for u in dialogue.utterances[-STALE:]),
                    sentence_tokens=SENTENCE_TOKENS,
                    conversation=f"counselor {dialogue.name}",
                )
                with closing(self.model.stream(request)) as pieces:
                    stage, words = self._stage(dialogue, pieces)
                    text = " ".join(self._fit(dialogue, words, faults))
                if text:
                    return Reply(Utterance(Speaker.COUNSELOR, text, stage), tuple(faults))
        except ModelError as error:
            return error
        return ModelError(f"The model wrote nothing fit to show in {TRIES} tries.")

    def _facts(self, dialogue: Dialogue) -> dict[str, object]:
        stage, stages = dialogue.stage, dialogue.protocol.stages
        moves = () if dialogue.said(Speaker.COUNSELOR, stage.number) else stage.opening
        moves = dialogue.protocol.closing if dialogue.is_closing else moves
        return {
            **stage.model_dump(include={"number", "name", "goal"}),
            "suggestion": " ".join(move.freely.do for move in moves),
            "protocol": "\n".join(f"{s.number}. {s.name}: {s.goal}" for s in stages),
        }

    def _stage(self, dialogue: Dialogue, pieces: Iterator[str]) -> tuple[int | None, Iterator[str]]:
        """The reply's stage, and the rest of what the model writes."""
        return dialogue.stage.number, pieces

    def _fit(self, dialogue: Dialogue, pieces: Iterator[str], faults: list[Fault]) -> list[str]:
        """The sentences that pass. The others are left out, and their faults noted."""
        written: list[str] = []
        for sentence in map(tidy, stream_sentences(pieces)):
            if re.match(r"(?i)\W*client\W*:", sentence):
                break  # it has gone on to write the answer too
            if fault := self.checked and find_fault(sentence, dialogue, written):
                faults.append(fault)
            elif sentence:
                written.append(sentence)
            if len(written) == self.baseline.sentences:
                break
        return written


@dataclass(frozen=True, kw_only=True)
class SelfDirected(Prompted):
    """Full-Protocol: the model names its stage. Answers are scored, but a score ends nothing."""

    def begin(self, seed: int, name: str = "") -> Dialogue:
        return Dialogue(seed, name=name, limit=self.baseline.limit)

    def listen(self, messages: Sequence[Message]) -> list[Utterance]:
        return super().listen([replace(message, hold=True) for message in messages])

    def _stage(self, dialogue: Dialogue, pieces: Iterator[str]) -> tuple[int | None, Iterator[str]]:
        """It never goes back or skips a stage, and it stays where the model names none."""
        start = ""
        for piece in pieces:
            start += piece
            if "\n" in start.lstrip():
                break
        stage = dialogue.stage.number
        if named := _STAGE_FIELD.match(start):
            start = start[named.end() :]
            if dialogue.utterances and int(named[1]) > stage:
                stage = min(stage + 1, len(dialogue.protocol.stages))
        return stage, chain([start], pieces)


@dataclass(frozen=True, kw_only=True)
class Unstaged(Prompted):
    """Naive and LLM4CBT: no stages and no goals, for a set number of exchanges."""

    exchanges: int = EXCHANGES

    def begin(self, seed: int, name: str = "") -> Dialogue:
        dialogue, opening = Dialogue(seed, name=name, limit=self.exchanges), self.baseline.opening
        return dialogue.add(Utterance(Speaker.CLIENT, opening, None)) if opening else dialogue

    def listen(self, messages: Sequence[Message]) -> list[Utterance]:
        return [Utterance(Speaker.CLIENT, m.text, None, screening=m.screening) for m in messages]

    def _stage(self, dialogue: Dialogue, pieces: Iterator[str]) -> tuple[int | None, Iterator[str]]:
        return None, pieces


@dataclass(frozen=True, kw_only=True)
class Retrieving(Unstaged):
    """RAB: it is also shown the passages nearest to the client's latest words."""

    passages: Passages

    def _facts(self, dialogue: Dialogue) -> dict[str, object]:
        said = dialogue.said(Speaker.CLIENT)
        found = retrieve(self.passages, said[-1].text) if said else self.passages[:1]
        return {"passages": "\n".join(found)}
