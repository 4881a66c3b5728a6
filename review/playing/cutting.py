"""Cuts a stretch of sound out of a recording, as a WAV file that is never stored."""

import struct
from dataclasses import dataclass

import numpy as np

from review.models.recordings import Recording
from review.playing.timing import Stretch
from review.recordings import store
from review.speech.media import RATE, Decoder

SAMPLE = np.dtype("<i2")
HEADER_SIZE = 44


@dataclass(frozen=True)
class Cut:
    """A stretch as a WAV file of mono samples: no picture, tags or trace of the source's format.

    A WAV file's bytes are in step with its time, so any of them can be made without the rest.
    """

    recording: Recording
    stretch: Stretch

    @property
    def size(self) -> int:
        return HEADER_SIZE + round(self.stretch.seconds * RATE) * SAMPLE.itemsize

    def read(self, part: range) -> bytes:
        start, stop = (max(byte - HEADER_SIZE, 0) for byte in (part.start, part.stop))
        first, odd = divmod(start, SAMPLE.itemsize)
        sound = self._sound(first, odd + stop - start)[odd:] if stop else b""
        return self._header()[part.start : part.stop] + sound

    def _header(self) -> bytes:
        width = SAMPLE.itemsize
        return (
            struct.pack("<4sI4s", b"RIFF", self.size - 8, b"WAVE")
            + struct.pack("<4sIHHIIHH", b"fmt ", 16, 1, 1, RATE, RATE * width, width, 8 * width)
            + struct.pack("<4sI", b"data", self.size - HEADER_SIZE)
        )

    def _sound(self, first: int, size: int) -> bytes:
        """`size` bytes from the cut's sample `first`, with silence past the recording's end."""
        sound = bytearray()
        # Ogg files may be chained, and a jump could then land outside the stretch.
        jump = not self.recording.content_type.endswith("/ogg")
        with store.opened(self.recording) as file:
            for block in Decoder(file, jump=jump).blocks(round(self.stretch.start * RATE) + first):
                sound += (block.clip(-1, 1) * np.iinfo(SAMPLE).max).astype(SAMPLE).tobytes()
                if len(sound) >= size:
                    break
        return bytes(sound[:size]).ljust(size, b"\0")
