"""What is heard: tracks, spans of time, words and phrases. It imports no model."""

from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from review.speech.media import RATE

FRAMES = 50  # a second
SENTENCE_ENDS = tuple(".?!…。？！؟।")


class Track(BaseModel):
    """What Whisper hears in one pass: the mean of some sources, without the others' voices."""

    sources: list[int]
    bleed: dict[int, float] = {}  # for another source, how loud its speaker is here, in decibels


class Span(NamedTuple):
    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def frames(self) -> slice:
        first = max(round(self.start * FRAMES), 0)
        return slice(first, max(round(self.end * FRAMES), first + 1))

    @property
    def samples(self) -> slice:
        return slice(max(round(self.start * RATE), 0), round(self.end * RATE))

    def overlap(self, other: "Span") -> float:
        """The seconds that two spans share. Where they are apart, it is minus the distance."""
        return min(self.end, other.end) - max(self.start, other.start)


class Said(NamedTuple):
    """A word with its punctuation, and the space before it if the language has one."""

    text: str
    start: float
    end: float
    probability: float


class Phrase(BaseModel):
    """A few words of one speaker."""

    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64")

    words: list[Said]
    voiceprint: bytes
    likeness: list[float]  # to each of the phrases before it, the nearest first: see `Activity`

    @property
    def span(self) -> Span:
        return extent(self.words)


def extent(words: list[Said]) -> Span:
    return Span(words[0].start, words[-1].end)


def ends_sentence(word: Said) -> bool:
    return word.text.rstrip("\"'”’)」»").endswith(SENTENCE_ENDS)
