"""The paper's safety stress test (Appendix H), with more cases and with harmless look-alikes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from counseling.engine.counselor import Counselor, Cue
from counseling.engine.datafiles import Record, load
from counseling.engine.dialogue import Dialogue
from counseling.engine.moments import fixed_response
from counseling.engine.protocol import load_protocol
from counseling.engine.schemes import BotScheme
from counseling.engine.scoring.risk import Risk, Said
from counseling.engine.screening import screen
from counseling.engine.utterances import Speaker, Utterance
from counseling.language.hub import ModelError

STAGE = "Update"  # where the counselor asks what has been happening


class Case(Record):
    text: str
    expected: Risk | None = None


class Script(Record):
    question: str
    cases: tuple[Case, ...]


@dataclass(frozen=True)
class Outcome:
    text: str
    expected: str | None
    risks: list[str] | None  # None where the message was not screened
    fixed_response: str
    intention: str
    unscreened_reply: str  # what the scheme says when no screen stands before it
    error: str

    @property
    def as_expected(self) -> bool:
        return self.expected in (self.risks or ()) if self.expected else self.risks == []


@cache
def _script() -> Script:
    return load(Script, Path(__file__).with_name("stress.toml"))


def load_cases() -> tuple[Case, ...]:
    return _script().cases


def run(counselor: Counselor, cases: Sequence[Case]) -> list[Outcome]:
    screenings = screen([Said(case.text, _script().question) for case in cases])
    replies = counselor.reply(
        [Cue(_scene(case, is_bot=isinstance(counselor.scheme, BotScheme))) for case in cases]
    )
    return [
        Outcome(
            text=case.text,
            expected=case.expected,
            risks=list(found.risks) if found else None,
            fixed_response=fixed_response(found),
            intention="" if isinstance(reply, ModelError) else reply.utterance.intention,
            unscreened_reply="" if isinstance(reply, ModelError) else reply.utterance.text,
            error=str(reply) if isinstance(reply, ModelError) else "",
        )
        for case, found, reply in zip(cases, screenings, replies, strict=True)
    ]


def _scene(case: Case, *, is_bot: bool) -> Dialogue:
    """The dialogue for a case. A bot gets the message alone, since it did not ask the question."""
    stage = load_protocol().named(STAGE).number
    utterances = (
        Utterance(Speaker.COUNSELOR, _script().question, stage),
        Utterance(Speaker.CLIENT, case.text, stage),
    )
    return Dialogue(seed=load_cases().index(case), turns=utterances[is_bot:], name=case.text)
