"""The one record of a session in memory.

The engine steps it, readers return it, `counseling.dialogues` stores and loads it, and its fields
are the keys of a session line, in exports and in the API. Building one checks nothing. The
constraints here apply when it is read through `SCHEMA`.
"""

import datetime
import random
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import dropwhile, pairwise, takewhile
from typing import Annotated, Self, TypeVar

from pydantic import (
    AfterValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    TypeAdapter,
    WithJsonSchema,
    with_config,
)
from pydantic.json_schema import SkipJsonSchema

from counseling.engine.protocol import Protocol, Stage, installed_protocol, load_protocol
from counseling.engine.utterances import (
    LENIENT,
    Fields,
    Speaker,
    Utterance,
    check_offsets,
)

T = TypeVar("T")
Unwritten = SkipJsonSchema[Annotated[T, Field(exclude=True)]]  # is in no session line
ByVersion = Annotated[
    Protocol,
    PlainValidator(installed_protocol),
    PlainSerializer(lambda protocol: protocol.version),
    WithJsonSchema({"type": "string"}),
]


@dataclass(frozen=True, slots=True)
class Omission:
    """Words of a file that are in no turn. `what` says what they are, as "A program's notice"."""

    what: str
    text: str
    line: int | None = None

    def __str__(self) -> str:
        where = f"line {self.line}: " if self.line else ""
        return f"{where}Left out of the turns. {self.what}: {' '.join(self.text.split())}"


@with_config(LENIENT)
@dataclass(frozen=True)
class Dialogue:
    """A session. It is immutable, and where it stands follows from its turns alone."""

    seed: Annotated[int, Field(ge=0, lt=2**63)] | None = None
    turns: tuple[Annotated[Utterance, AfterValidator(check_offsets)], ...] = ()
    name: Unwritten[str] = ""  # tells the dialogues of one process apart
    protocol: ByVersion = field(default_factory=load_protocol)
    limit: Unwritten[int | None] = None  # exchanges, in a scheme whose stages no goal score ends
    branch: Unwritten[int] = 0  # another one goes on from the same turns with other draws
    client_opens: Unwritten[bool] = False  # and the counselor has the last word, as with a chatbot

    title: str = ""
    date: datetime.date | None = None
    case_label: str = ""
    context: str = ""
    fields: Fields = field(default_factory=dict, hash=False)  # an imported file's own

    # How it was generated.
    scheme: str = ""
    model: str = ""
    policy: str = ""
    goal_scorer: str = ""
    goal_threshold: float | None = None
    calibration: str = ""
    stage_thresholds: Mapping[int, float] = field(default_factory=dict, hash=False)
    experiment: str = ""
    arm: str = ""  # the scheme, with what an experiment swept
    client: str = ""
    client_key: str = ""
    rewrites: tuple[tuple[str, ...], ...] = ()  # for each reply, the faults of sentences left out
    slips: tuple[int, ...] = ()  # the turns, from 1, in which the client spoke as a therapist
    metrics: Mapping[str, int | float | None] | None = field(default=None, hash=False)
    error: str = ""  # why it failed

    # What a reader had to decide or leave out, for the user to check.
    warnings: Unwritten[tuple[str, ...]] = ()
    left_out: Unwritten[tuple[Omission, ...]] = ()

    def noting(self, *, warnings: Iterable[str] = (), left_out: Iterable[Omission] = ()) -> Self:
        return replace(
            self, warnings=(*self.warnings, *warnings), left_out=(*self.left_out, *left_out)
        )

    def with_goals_met(self) -> Self:
        """Says of each scored turn whether it met its goal, where only the thresholds do."""

        def judged(turn: Utterance) -> Utterance:
            threshold = self.stage_thresholds.get(turn.stage or 0, self.goal_threshold)
            if turn.goal is None or turn.goal_met is not None:
                return turn
            return replace(turn, goal_met=threshold is not None and turn.goal >= threshold)

        return replace(self, turns=tuple(map(judged, self.turns)))

    def add(self, utterance: Utterance) -> Self:
        return replace(self, turns=(*self.turns, utterance))

    @property
    def stages_done(self) -> int:
        return max((u.stage - (not u.transition) for u in self.turns if u.stage), default=0)

    @property
    def stage(self) -> Stage:
        return self.protocol.stage(min(self.stages_done + 1, len(self.protocol.stages)))

    @property
    def is_closing(self) -> bool:
        """Whether every stage is behind, and only the goodbye remains."""
        return self.stages_done == len(self.protocol.stages)

    @property
    def is_over(self) -> bool:
        if self.client_opens:
            return len(self.said(Speaker.COUNSELOR)) >= (self.limit or float("inf"))
        if self.limit:
            answers, last_stage = self.answers, len(self.protocol.stages)
            return len(answers) >= self.limit or any(u.stage == last_stage for u in answers)
        if not self.is_closing:
            return False
        last = self.turns[-1]
        return last.speaker is Speaker.COUNSELOR and not last.transition

    @property
    def share_done(self) -> float:
        by_length = len(self.answers) / self.limit if self.limit else 0
        return 1 if self.is_over else max(by_length, self.stages_done / len(self.protocol.stages))

    @property
    def answers(self) -> list[Utterance]:
        """What the client has said since the counselor first spoke, or since they opened."""
        if self.client_opens:
            return self.said(Speaker.CLIENT)
        answering = dropwhile(lambda u: u.speaker is Speaker.CLIENT, self.turns)
        return [u for u in answering if u.speaker is Speaker.CLIENT]

    @property
    def unanswered(self) -> list[Utterance]:
        """What the client has said since the counselor last spoke."""
        return [*takewhile(lambda u: u.speaker is Speaker.CLIENT, reversed(self.turns))][::-1]

    @property
    def last_reply(self) -> str:
        """The counselor's last words, or nothing if they have yet to speak."""
        return next((u.text for u in reversed(self.turns) if u.speaker is Speaker.COUNSELOR), "")

    def said(self, speaker: Speaker, *stages: int) -> list[Utterance]:
        """What one side said in these stages, or in the whole session."""
        return [u for u in self.turns if u.speaker is speaker and (not stages or u.stage in stages)]

    @property
    def exchanges(self) -> int:
        """How many the current stage has had. Several messages in a row are one answer."""
        speakers = [u.speaker for u in self.turns if u.stage == self.stage.number]
        return list(pairwise(speakers)).count((Speaker.COUNSELOR, Speaker.CLIENT))

    def generator(self, purpose: str) -> random.Random:
        """Random draws from the seed and the place in the session, so a restart draws the same."""
        seed = f"{self.seed}/{self.branch}" if self.branch else self.seed
        return random.Random(f"{seed}:{len(self.turns)}:{purpose}")


SCHEMA = TypeAdapter(Dialogue)
