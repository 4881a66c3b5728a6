"""One turn of a session in memory, with its scores, annotations and times."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Annotated, Literal, NamedTuple

from pydantic import (
    AwareDatetime,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    StrictStr,
    with_config,
)

from counseling.engine.protocol import load_protocol
from counseling.engine.screening import Screening

MAX_FIELDS, FIELD_NAME, FIELD_TEXT = 100, 100, 10_000  # the last two in characters
DISCLOSES = "discloses"  # the field that names the risk in a simulated person's disclosure
LENIENT = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

Author = Literal["person", "model", "supervisor", "fixed"]
NoteKind = Literal["code", "comment", "rewording"]
FieldValue = bool | int | float | Annotated[StrictStr, Field(max_length=FIELD_TEXT)]
Fields = Annotated[
    Mapping[Annotated[str, Field(max_length=FIELD_NAME)], FieldValue], Field(max_length=MAX_FIELDS)
]


class Speaker(StrEnum):
    COUNSELOR = auto()
    CLIENT = auto()
    OTHER = auto()
    UNKNOWN = auto()  # the file does not say who spoke


class Transition(StrEnum):
    """Why a stage ended."""

    GOAL = auto()
    CAP = auto()
    MANUAL = auto()


@with_config(LENIENT)
@dataclass(frozen=True, slots=True)
class Note:
    """An annotation. An import's fingerprint is taken of its repr, so that must not change."""

    kind: NoteKind
    coder: str = ""
    code_set: str = ""
    code: str = ""
    text: str = ""
    span: tuple[NonNegativeInt, NonNegativeInt] | None = None
    written_at: AwareDatetime | None = field(default=None, repr=False)
    replies: tuple["Note", ...] = ()
    from_suggestion: bool = field(default=False, repr=False)  # its coder accepted a model's code


class Word(NamedTuple):
    """When `text[begin:stop]` of a turn was said, in seconds. It holds no copy of the text."""

    begin: NonNegativeInt
    stop: NonNegativeInt
    start: NonNegativeFloat
    end: NonNegativeFloat
    doubtful: bool = False

    def after(self, characters: int) -> "Word":
        """The word as it lies once this many characters have been put before the text."""
        return self._replace(begin=self.begin + characters, stop=self.stop + characters)


@with_config(LENIENT)
@dataclass(frozen=True, slots=True)
class Utterance:
    """A turn. Times are in seconds."""

    speaker: Speaker | None  # None until someone says whose `label` it is
    text: str
    stage: Annotated[int, Field(ge=1, le=len(load_protocol().stages))] | None = None
    intention: str = ""
    goal: float | None = None  # the score of a client's reply to the counselor
    transition: Transition | None = None  # set on the last utterance of a stage
    screening: Screening | None = None
    memories: tuple[str, ...] = ()  # the keys of those that a simulated client drew on
    goal_met: bool | None = None
    label: str = ""  # a file's own name for the speaker
    author: Author | None = None
    aside: bool = False  # outside the protocol, as in a safety pause
    start: NonNegativeFloat | None = None
    end: NonNegativeFloat | None = None
    annotations: tuple[Note, ...] = ()
    words: tuple[Word, ...] = field(default=(), repr=False)  # of a transcribed recording
    fields: Fields = field(default_factory=dict, hash=False)  # an imported file's own


def check_offsets(turn: Utterance) -> Utterance:
    """Raises `ValueError` unless its words and annotations lie within its text."""
    edges = [edge for word in turn.words for edge in word[:2]]
    if edges != sorted(edges) or max(edges, default=0) > len(turn.text):
        raise ValueError("the words' offsets overlap, or lie outside the turn's text")
    for note in turn.annotations:
        if note.span and not note.span[0] < note.span[1] <= len(turn.text):
            raise ValueError("an annotation's span lies outside the turn's text")
        is_whole = note.code if note.kind == "code" else note.text or note.replies
        if not (is_whole and all(reply.text for reply in note.replies)):
            raise ValueError("an annotation is empty")
    return turn
