"""The JSON of speech recognizers: segments or single words, with times and perhaps speakers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from pydantic import AliasChoices, AliasPath, Field, NonNegativeFloat

from counseling.engine.dialogue import Dialogue
from counseling.engine.utterances import Utterance
from review.transcripts import times
from review.transcripts.joining import join, join_by_speaker
from review.transcripts.records import Shape, check
from review.transcripts.words import ends_a_sentence

_PAUSE = 2.0  # seconds of silence that end a sentence which has no full stop


def _any_of(*names: str | AliasPath, default: object = ...) -> Any:
    return Field(default, validation_alias=AliasChoices(*names))


class _Part(Shape):
    """A segment or a word, under the names that the recognizers give to its fields."""

    text: str = _any_of(
        "text", "transcript", "punctuated_word", "word", AliasPath("alternatives", 0, "content")
    )
    start: NonNegativeFloat | None = _any_of(
        "start", "start_time", AliasPath("timestamp", 0), AliasPath("offsets", "from"), default=None
    )
    end: NonNegativeFloat | None = _any_of(
        "end", "end_time", AliasPath("timestamp", 1), AliasPath("offsets", "to"), default=None
    )
    speaker: str | None = _any_of("speaker", "speaker_label", "speaker_id", default=None)
    channel: str | None = _any_of("channel", "channel_label", default=None)
    type: str | None = None


class _Segments(Shape):
    """Whisper, WhisperX, whisper.cpp and transformers' pipeline."""

    segments: list[_Part] = _any_of("segments", "transcription", "chunks")


class _Words(Shape):
    """AssemblyAI, which has utterances only if it told speakers apart, and its like."""

    utterances: list[_Part] | None = None
    words: list[_Part] | None = None


class _Channel(Shape):
    words: list[_Part] = _any_of(AliasPath("alternatives", 0, "words"), "items", default=[])
    channel_label: str | None = None


class _Timed(Shape):
    start_time: float
    speaker_label: str | None = None


class _Stretch(_Timed):
    items: list[_Timed] = []


class _Results(Shape):
    """Deepgram's `utterances` and `channels`; Amazon's `items`, and who spoke in which stretch."""

    utterances: list[_Part] | None = None
    channels: list[_Channel] = _any_of(
        "channels", AliasPath("channel_labels", "channels"), default=[]
    )
    items: list[_Part] = []
    stretches: list[_Stretch] = _any_of(AliasPath("speaker_labels", "segments"), default=[])
    audio_segments: list[_Part] = []
    transcripts: list[_Part] = []


class _Job(Shape):
    results: _Results


def _segments(record: Any) -> Dialogue:
    pieces = _pieces(check(_Segments, record).segments)
    return _transcript(times.from_milliseconds(pieces) if "transcription" in record else pieces)


def _words(record: Any) -> Dialogue:
    found = check(_Words, record)
    pieces = _pieces(found.utterances or _punctuated(found.words or []))
    # No word takes 20 seconds to say, and none takes as little as 20 milliseconds.
    length = sum((piece.end or 0) - (piece.start or 0) for piece in pieces)
    if length > 20 * sum(len(piece.text.split()) for piece in pieces):
        pieces = times.from_milliseconds(pieces)
    return _transcript(pieces if found.utterances else _sentences(pieces))


def _job(record: Any) -> Dialogue:
    results = check(_Job, record).results
    if results.utterances:
        return _transcript(_pieces(results.utterances))
    speakers = {
        item.start_time: stretch.speaker_label
        for stretch in results.stretches
        for item in stretch.items
    }
    words = [
        word.model_copy(update={"channel": channel.channel_label or str(number)})
        for number, channel in enumerate(results.channels)
        for word in channel.words
    ]
    if not (words := words or results.items):
        return _transcript(_pieces(results.audio_segments or results.transcripts))
    for word in words:
        word.speaker = word.speaker or speakers.get(word.start)  # type: ignore[arg-type]
    return _transcript(_sentences(_pieces(_punctuated(words))))


def _pieces(parts: Sequence[_Part]) -> list[Utterance]:
    """The parts as utterances. Where each speaker has a channel, the channel is the label."""
    has_channels = len({part.channel for part in parts} - {None}) > 1
    voices = {(part.channel, part.speaker) for part in parts if part.speaker and part.channel}
    is_clear = len({speaker for _, speaker in voices}) == len(voices)
    is_one_each = len({channel for channel, _ in voices}) == len(voices)

    def label(part: _Part) -> str:
        speaker = "" if part.speaker == "?" else (part.speaker or "").removesuffix(".0")
        if not has_channels or (speaker and is_clear):
            return speaker
        return part.channel or "" if is_one_each else f"{part.channel}-{speaker}"

    return [
        Utterance(None, p.text.strip(), label=label(p), start=p.start, end=p.end) for p in parts
    ]


def _punctuated(parts: Iterable[_Part]) -> list[_Part]:
    """Joins marks to words, as Amazon makes an item of each mark, and others of each space."""
    words: list[_Part] = []
    for part in parts:
        if part.type == "punctuation" and words:
            words[-1].text += part.text
        elif part.text.strip():
            words.append(part)
    return words


def _sentences(words: Iterable[Utterance]) -> Iterator[Utterance]:
    """Words as sentences, so that two channels can be interleaved and unnamed speech assigned."""
    sentence: list[Utterance] = []
    for piece in words:
        if sentence and _starts_anew(sentence[-1], piece):
            yield join(sentence)
            sentence = []
        sentence.append(piece)
    if sentence:
        yield join(sentence)


def _starts_anew(above: Utterance, word: Utterance) -> bool:
    is_after_pause = (word.start or 0) - (above.end or word.start or 0) > _PAUSE
    return word.label != above.label or ends_a_sentence(above.text) or is_after_pause


def _transcript(pieces: Iterable[Utterance]) -> Dialogue:
    spoken = [piece for piece in pieces if piece.text]
    if all(piece.start is not None for piece in spoken):
        spoken.sort(key=lambda piece: piece.start or 0)
    return Dialogue(turns=join_by_speaker(spoken))


# By the key that tells them apart.
READERS: dict[str, Callable[[object], Dialogue]] = {
    "segments": _segments,
    "transcription": _segments,
    "chunks": _segments,
    "results": _job,
    "utterances": _words,
    "words": _words,
}
