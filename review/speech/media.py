"""Opens a sound or video file and decodes its sound, in memory and a few seconds at a time."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any, BinaryIO, TypeVar

import av
import numpy as np
from av.container import InputContainer
from av.stream import Discard, Disposition
from numpy.typing import NDArray

from review.transcripts.errors import TranscriptError

Sound = NDArray[np.float32]
_Packet = TypeVar("_Packet", bound="av.Packet[Any]")

RATE = 16_000  # samples a second, as every model here expects
MAX_SECONDS = 4 * 3600
MAX_CHANNELS = 8
SUFFIXES = (".mp3", ".m4a", ".wav", ".ogg", ".oga", ".opus", ".flac", ".mp4", ".mov", ".webm")

# By FFmpeg's name. It reads no others, since playlists and the like name more files to open.
SUBTYPES = {
    "mp3": "mpeg",
    "mov": "mp4",
    "wav": "wav",
    "ogg": "ogg",
    "flac": "flac",
    "matroska": "webm",
}
AUDIBLE = 10 ** (-72 / 20)  # the dither of 16-bit silence stays below this
GAP = 0.2  # seconds by which a packet's time may waver before it counts as a jump
BLOCK = 10 * RATE
DAMAGED = "The file is damaged, or is not an mp3, m4a, wav, ogg, flac, mp4, mov or webm recording."


@dataclass(frozen=True, slots=True)
class Media:
    seconds: float
    has_video: bool
    channels: int
    media_type: str  # for a Content-Type header


def probe(file: BinaryIO) -> Media:
    """Describes a recording. Refuses one that is damaged, silent or too long."""
    media = describe(file)
    decoded = False
    for block in Decoder(file, media.channels).blocks():
        if np.ptp(block, axis=0).max() > 2 * AUDIBLE:
            return media
        decoded = True
    if not decoded:
        raise TranscriptError(DAMAGED)
    raise TranscriptError("The recording is silent. Check that the microphone was on.")


def describe(file: BinaryIO) -> Media:
    """Describes a file as `probe` does, without decoding any sound."""
    with opened(file) as (container, stream):
        kind = container.format.name.split(",")[0]
        has_video = any(
            not video.disposition & Disposition.attached_pic for video in container.streams.video
        )
        if stream.channels > MAX_CHANNELS:
            raise TranscriptError(f"The recording has more than {MAX_CHANNELS} channels.")
        # A browser's recording states no length, and an mp3's may be a guess from its first frame.
        if container.duration and kind != "mp3":
            seconds = container.duration / av.time_base
        else:
            seconds = max((end for _, _, end in _packets(container, stream)), default=0.0)
        _check_length(seconds)
        media_type = f"{'video' if has_video else 'audio'}/{SUBTYPES[kind]}"
        return Media(round(seconds, 3), has_video, stream.channels, media_type)


class Decoder:
    """Decodes a file's first sound track, to one channel or to as many as it has.

    Silence stands in for what is missing or damaged, so that times stay those of a player.
    With `jump`, it reaches a late start by the file's index. That is quick, but it can miss in
    recordings that were joined end to end.
    """

    def __init__(self, file: BinaryIO, channels: int = 1, *, jump: bool = False) -> None:
        self._file, self._channels, self._jump = file, channels, jump
        self.lost = 0.0  # seconds that could not be decoded
        self.reached = 0.0  # the end of the last packet read

    def blocks(self, start: int = 0) -> Iterator[Sound]:
        """Samples by channels, from sample `start`. Each block but the last is `BLOCK` long."""
        held: list[Sound] = []
        count = 0
        for piece in self._pieces(start):
            held.append(piece)
            count += len(piece)
            while count >= BLOCK:
                whole = np.concatenate(held)
                yield _finite(whole[:BLOCK])
                held, count = [whole[BLOCK:]], count - BLOCK
        if count:
            yield _finite(np.concatenate(held))

    def _pieces(self, start: int) -> Iterator[Sound]:
        position, heard_until, first = start, 0.0, True
        for time, seconds, sound in self._resampled(start / RATE - 1):
            if first or time - heard_until > GAP:
                ahead = round(time * RATE) - position
                for done in range(0, ahead, BLOCK):
                    yield np.zeros((min(BLOCK, ahead - done), self._channels), np.float32)
                position, heard_until, first = position + ahead, time, False
            heard_until += seconds
            yield sound[max(start - position, 0) :]
            position += len(sound)

    def _resampled(self, start: float) -> Iterator[tuple[float, float, Sound]]:
        """Each frame's time, its length and its samples."""
        shape, resampler = None, av.AudioResampler()
        for time, frame in self._frames(start):
            if shape != (shape := (frame.format.name, frame.layout.name, frame.sample_rate)):
                resampler = av.AudioResampler("flt", frame.layout, RATE)
            frame.pts = None
            for resampled in resampler.resample(frame):
                sound = resampled.to_ndarray().reshape(resampled.samples, -1)
                if sound.shape[1] != self._channels:
                    sound = sound.mean(axis=1, keepdims=True).repeat(self._channels, axis=1)
                yield time, len(sound) / RATE, sound.astype(np.float32, copy=False)

    def _frames(self, start: float) -> Iterator[tuple[float, av.AudioFrame]]:
        with opened(self._file) as (container, stream):
            if self._jump and start > 0 and container.format.name != "mp3":  # it has no index
                with suppress(av.FFmpegError):
                    container.seek(int(start * av.time_base) + (container.start_time or 0))
            for packet, time, self.reached in _packets(container, stream):
                if self.reached < start:
                    continue
                try:
                    frames = stream.decode(packet)
                except av.FFmpegError:
                    self.lost += self.reached - time
                    continue
                for frame in frames:
                    yield max(time, 0), frame
                    time += frame.samples / frame.sample_rate


def _finite(sound: Sound) -> Sound:
    """The samples, with silence for those that are not numbers."""
    return np.nan_to_num(sound, posinf=0, neginf=0).clip(-8, 8)


@contextmanager
def opened(file: BinaryIO) -> Iterator[tuple[InputContainer, av.AudioStream]]:
    """A recording and its first sound track. Its other streams are set to be discarded."""
    file.seek(0)
    # Without its name, so that the content alone decides the format.
    nameless = SimpleNamespace(read=file.read, seek=partial(_lenient_seek, file), tell=file.tell)
    options = {"format_whitelist": ",".join(SUBTYPES), "protocol_whitelist": "none"}
    try:
        container = av.open(nameless, "r", container_options=options, metadata_errors="ignore")
    except av.FFmpegError as error:
        raise TranscriptError(DAMAGED) from error
    with container:
        if not container.streams.audio:
            raise TranscriptError("The recording has no sound track.")
        readable = (s for s in container.streams.audio if s.codec_context and s.channels)
        if (stream := next(readable, None)) is None:
            raise TranscriptError(DAMAGED)
        for other in container.streams:
            if other.index != stream.index:
                other.discard = Discard.all
        yield container, stream


def _lenient_seek(file: BinaryIO, offset: int, whence: int) -> int:
    """Lets a seek fail quietly, as one may in a damaged file. FFmpeg cannot take an exception."""
    try:
        return file.seek(offset, whence)
    except (OSError, ValueError, OverflowError):
        return -1


def _packets(
    container: InputContainer, stream: av.AudioStream
) -> Iterator[tuple["av.Packet[av.AudioStream]", float, float]]:
    """Each packet with its start and end, up to the end of the file or where it was cut off."""
    unit = float(stream.time_base or 0)
    offset, end = -(container.start_time or 0) / av.time_base, 0.0
    for packet in until_cut(container.demux(stream)):
        start = end if packet.pts is None else packet.pts * unit + offset
        if start < end - 1:  # recordings that were joined end to end each count from zero
            offset, start = offset + end - start, end
        end = start + (packet.duration or 0) * unit
        _check_length(end)
        yield packet, start, end


def until_cut(packets: Iterator[_Packet]) -> Iterator[_Packet]:
    """The packets up to a cut, since a closed tab leaves a file that ends in the middle of one."""
    with suppress(av.FFmpegError):
        yield from (packet for packet in packets if packet.size)


def _check_length(seconds: float) -> None:
    if seconds > MAX_SECONDS + 1:
        raise TranscriptError(
            f"The recording is longer than {MAX_SECONDS // 3600} hours. Split it into sessions."
        )
