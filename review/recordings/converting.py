"""Rewrites a recording that a browser could not play, or could not seek in exactly."""

import shutil
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import zip_longest
from typing import BinaryIO

import av
import numpy as np
from av.stream import Discard

from review.speech import media

PLAYABLE = {"aac", "mp3", "opus", "vorbis", "flac", "pcm_u8", "pcm_s16le", "pcm_s24le", "pcm_f32le"}
BIT_RATE = 48_000
REPORT_EVERY = 10  # seconds of the recording


class Conversion(Enum):
    NONE = auto()
    INDEX = auto()  # the same packets, with the length and index that a browser's recorder omits
    MIX = auto()  # the sound alone, as one channel of AAC


def needed_for(files: Sequence[BinaryIO], *, from_browser: bool = False) -> Conversion:
    """The conversion that these files need. One with a picture is never mixed by itself."""
    if len(files) > 1:
        return Conversion.MIX
    has_video = media.describe(files[0]).has_video
    with media.opened(files[0]) as (container, stream):
        if not has_video and stream.codec.canonical_name not in PLAYABLE:
            return Conversion.MIX
        if container.format.name == "mp3":
            return Conversion.MIX if _rate_varies(container.demux(stream)) else Conversion.NONE
        return Conversion.INDEX if from_browser or not container.duration else Conversion.NONE


def convert(how: Conversion, files: Sequence[BinaryIO], target: BinaryIO) -> Iterator[float]:
    """Writes `target`, and yields how many seconds are done."""
    match how:
        case Conversion.NONE:
            files[0].seek(0)
            shutil.copyfileobj(files[0], target)
        case Conversion.INDEX:
            yield from _index(files[0], target)
        case Conversion.MIX:
            yield from _mix(files, target)


def _rate_varies(packets: Iterator["av.Packet[av.AudioStream]"]) -> bool:
    """Whether an mp3's rate varies. A browser seeks by proportion, which needs a constant one."""
    whole = [packet.size for packet in media.until_cut(packets)][1:-1]
    return bool(whole) and max(whole) - min(whole) > 1


def _index(file: BinaryIO, target: BinaryIO) -> Iterator[float]:
    with media.opened(file) as (source, sound):
        kind = source.format.name.split(",")[0]
        with av.open(target, "w", "mp4" if kind == "mov" else kind) as output:
            kept = [sound, *source.streams.video[:1]]
            copies = {stream.index: output.add_stream_from_template(stream) for stream in kept}
            for stream in kept:
                stream.discard = Discard.default
            reported, last = 0.0, dict.fromkeys(copies, -np.inf)
            for packet in media.until_cut(source.demux(kept)):
                index = packet.stream.index
                # A muxer refuses a time that does not rise, which a recorder's clock can give.
                if (time := packet.dts) is None or packet.pts is None or packet.time_base is None:
                    continue
                if time <= last[index]:
                    packet.dts = time = int(last[index]) + 1
                    packet.pts = max(packet.pts, time)
                last[index], seconds = time, float(time * packet.time_base)
                packet.stream = copies[index]
                output.mux(packet)
                if seconds > reported + REPORT_EVERY:
                    yield (reported := seconds)


def _mix(files: Sequence[BinaryIO], target: BinaryIO) -> Iterator[float]:
    """Mixes the files by the decoder that transcribing uses, so that the words' times fit."""
    with av.open(target, "w", "mp4") as output:
        stream = output.add_stream("aac", media.RATE, {"aac_coder": "fast"}, layout="mono")
        stream.bit_rate = BIT_RATE
        done = 0
        for parts in zip_longest(*(media.Decoder(file).blocks() for file in files)):
            blocks = [block for block in parts if block is not None]
            mixed = np.zeros((max(map(len, blocks)), 1), np.float32)
            for block in blocks:
                mixed[: len(block)] += block
            frame = av.AudioFrame.from_ndarray(mixed.clip(-1, 1).reshape(1, -1), "fltp", "mono")
            frame.sample_rate, frame.pts = media.RATE, done
            output.mux(stream.encode(frame))
            done += len(mixed)
            yield done / media.RATE
        output.mux(stream.encode(None))
