"""Transcribes a recording, in steps that a job can store, stop after and resume from.

>>> with open("session.m4a", "rb") as file:
...     turns = transcribe([file], Options(speakers=2)).transcript.turns
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, BinaryIO

from pydantic import BaseModel

from counseling.engine.dialogue import Dialogue
from review.speech.heard import Phrase, Track
from review.speech.languages import LANGUAGES
from review.speech.media import DAMAGED, RATE
from review.speech.models import Models
from review.speech.turns import turns
from review.transcripts.errors import TranscriptError

if TYPE_CHECKING:
    from review.speech.tracks import Sources

MAX_SPEAKERS = 6
SURVEY_SHARE, HEARING_SHARE = 0.02, 0.97  # of the work
NOTABLE_LOSS = 1.0  # seconds


@dataclass(frozen=True)
class Options:
    speakers: int = 2
    language: str = ""  # a key of `LANGUAGES`, or empty to detect it
    models: Models = field(default_factory=Models)

    def __post_init__(self) -> None:
        _check_speakers(self.speakers)
        if self.language and self.language not in LANGUAGES:
            raise TranscriptError(f"“{self.language}” is not a language code such as en or es.")


@dataclass(frozen=True)
class Step:
    """One step of transcribing. `result` is words and voiceprints to store, or empty."""

    share: float
    result: str = ""


@dataclass(frozen=True)
class Transcription:
    transcript: Dialogue
    language: str


class _Result(BaseModel):
    """What a step heard, and all that the next one needs to know."""

    tracks: list[Track]
    track: int = 0
    until: int = 0  # a sample
    phrases: list[Phrase] = []
    language: str = ""  # if it was given
    votes: dict[str, int] = {}
    warnings: list[str] = []


def transcribe(
    files: Sequence[BinaryIO],
    options: Options,
    report: Callable[[float], None] = lambda share: None,
) -> Transcription:
    """Transcribes the files in one go, and calls `report` with the share that is done."""
    results = []
    for step in listen(files, options):
        results.append(step.result)
        report(step.share)
    return assemble(list(filter(None, results)), options.speakers)


def listen(files: Sequence[BinaryIO], options: Options, done: Sequence[str] = ()) -> Iterator[Step]:
    """Hears the files from where the results in `done` end.

    Several files are one for each speaker, and all begin at the same moment.
    """
    from review.speech.stretches import Hearer
    from review.speech.tracks import Sources

    if not 1 <= len(files) <= MAX_SPEAKERS:
        raise TranscriptError(f"A recording is one file, or up to {MAX_SPEAKERS}: one a speaker.")
    sources = Sources(files)
    last = _Result.model_validate_json(done[-1]) if done else (yield from _survey(sources))
    hearer = Hearer(options.models, options.language)
    hearer.whisper.votes.update(last.votes)
    for track in range(last.track, len(last.tracks)):
        start = last.until if track == last.track else 0
        for until, phrases in hearer.hear(sources.sound(last.tracks[track], start), start):
            result = _Result(
                tracks=last.tracks,
                track=track,
                until=until,
                phrases=phrases,
                language=hearer.whisper.language,
                votes=hearer.whisper.votes,
            )
            heard = track + min(until / RATE / max(sources.seconds, 0.1), 1)
            share = SURVEY_SHARE + HEARING_SHARE * heard / len(last.tracks)
            if any(decoder.lost > NOTABLE_LOSS for decoder in sources.decoders):
                result.warnings = ["Parts of the recording are damaged, and were left out."]
            yield Step(share, result.model_dump_json())
    ending = _Result(tracks=last.tracks, track=len(last.tracks), warnings=_cut_off(sources))
    yield Step(1, ending.model_dump_json())


def assemble(results: Sequence[str], speakers: int = 2) -> Transcription:
    """Makes the transcript from all the results of `listen`, in order. It needs no model."""
    _check_speakers(speakers)
    steps = [_Result.model_validate_json(result) for result in results]
    heard = [step for step in steps if step.phrases]
    if not heard:
        raise TranscriptError("No speech was found in the recording.")
    tracks: dict[int, list[Phrase]] = defaultdict(list)
    for step in heard:
        tracks[step.track] += step.phrases
    warnings = list(dict.fromkeys(warning for step in steps for warning in step.warnings))
    if len(tracks) > 1 and speakers > 1:
        warnings.append("The speakers were told apart by their channels or files.")
    language = heard[-1].language or Counter(heard[-1].votes).most_common(1)[0][0]
    if not heard[-1].language:
        warnings.append(f"The language was detected as {LANGUAGES[language]}.")
    utterances = turns(list(tracks.values()), speakers)
    return Transcription(Dialogue(turns=utterances, warnings=tuple(warnings)), language)


def _survey(sources: "Sources") -> Generator[Step, None, _Result]:
    survey = sources.survey()
    try:
        while True:
            yield Step(SURVEY_SHARE * next(survey))
    except StopIteration as stop:
        return _Result(tracks=stop.value)


def _cut_off(sources: "Sources") -> list[str]:
    reached = max(decoder.reached for decoder in sources.decoders)
    if reached and sum(decoder.lost for decoder in sources.decoders) > 0.9 * sources.seconds:
        raise TranscriptError(DAMAGED)
    if not 0 < reached < sources.seconds - 5:
        return []
    return [f"The sound ends after {reached / 60:.1f} of {sources.seconds / 60:.1f} minutes."]


def _check_speakers(count: int) -> None:
    if not 1 <= count <= MAX_SPEAKERS:
        raise TranscriptError(f"The number of speakers must be from 1 to {MAX_SPEAKERS}.")
