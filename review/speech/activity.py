"""Finds where there is speech, and which moments sound like the same voice.

Silero tells speech from crying, coughs and noise. pyannote takes any of those for a voice, but
it is better at faint words, and tells up to three voices apart within ten seconds.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime
from faster_whisper.vad import get_vad_model
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from review.speech.heard import FRAMES, Span
from review.speech.media import RATE, Sound

FRAME = RATE // FRAMES
SILERO_FRAME = 512
AFRESH = 96 * SILERO_FRAME
VIEW, VIEW_STEP = 10 * FRAMES, 5 * FRAMES  # what pyannote sees at once
# pyannote's classes are nobody, each of three voices, and each pair.
VOICES_OF_CLASS = np.array(
    [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32
)
POSSIBLE, CLEAR = 0.25, 0.95  # Silero's probabilities
SHORTEST = 0.12  # seconds
PAUSE = 0.2  # seconds; a shorter one is part of the speech
LONGEST = 10.0  # seconds; longer speech is cut where it is quietest


@dataclass(frozen=True)
class Activity:
    """Where a stretch of sound holds speech, frame by frame."""

    speech: NDArray[np.float32]  # Silero's probability
    loudness: NDArray[np.float32]
    voices: NDArray[np.float32]  # view, frame, voice: a probability, and 0 outside the view

    def spans(self) -> list[Span]:
        """Where somebody may be speaking, in order."""
        joined: list[Span] = []
        voiced = self.voices.sum(axis=2).max(axis=0, initial=0) > 0.5
        for start, end in runs(voiced | (self.speech > 0.5)):
            span = Span(start / FRAMES, end / FRAMES)
            if joined and span.start - joined[-1].end < PAUSE:
                span = Span(joined.pop().start, span.end)
            joined.append(span)
        possible = (s for s in joined if s.seconds >= SHORTEST and self.chance(s) > POSSIBLE)
        return [part for span in possible for part in self._cut(span)]

    def chance(self, span: Span) -> float:
        """The chance that there is speech somewhere in the span."""
        return float(self.speech[span.frames].max())

    def is_clear(self, span: Span) -> bool:
        """Whether it is speech beyond doubt, which a sob or a cough hardly ever seems."""
        clear = self.speech[span.frames] > CLEAR
        return bool(clear.sum() >= max(0.2 * FRAMES, 0.2 * len(clear)))

    def _cut(self, span: Span) -> list[Span]:
        if span.seconds <= LONGEST:
            return [span]
        return [part for half in self.halves(span) for part in self._cut(half)]

    def halves(self, span: Span) -> tuple[Span, Span]:
        """Cuts at the quietest moment away from the ends."""
        middle = Span(span.start + span.seconds / 4, span.end - span.seconds / 4).frames
        at = (middle.start + int(uniform_filter1d(self.loudness, 7)[middle].argmin())) / FRAMES
        return Span(span.start, at), Span(at, span.end)

    def likeness(self, spans: list[Span]) -> NDArray[np.float32]:
        """For each pair: 1 for one voice, -1 for two, and 0 where no view holds both."""
        shares = np.stack([self.voices[:, span.frames].mean(axis=1) for span in spans], axis=1)
        heard = shares.sum(axis=2).clip(0, 1)
        shares /= shares.sum(axis=2, keepdims=True) + 1e-6
        weights = heard[:, :, None] * heard[:, None, :]
        same = shares @ shares.transpose(0, 2, 1)
        likeness: NDArray[np.float32] = (weights * (2 * same - 1)).sum(axis=0)
        return np.asarray(likeness / weights.sum(axis=0).clip(0.5))


class Detector:
    def __init__(self, segmenter: Path, threads: int) -> None:
        onnxruntime.disable_telemetry_events()  # Windows builds can ignore the variable
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._segmenter = onnxruntime.InferenceSession(segmenter, options, ["CPUExecutionProvider"])
        self._silero = get_vad_model()

    def detect(self, sound: Sound) -> Activity:
        sound = np.pad(sound, (0, -len(sound) % FRAME + FRAME))
        loudness = sound.reshape(-1, FRAME).std(axis=1)
        speech = self._speech(_levelled(sound))
        last = max(len(speech) - VIEW, 0)
        starts = [*range(0, last, VIEW_STEP), last]
        starts = [start for start in starts if speech[start : start + VIEW].max() > POSSIBLE]
        voices = np.zeros((len(starts), len(speech), 3), np.float32)
        for view, start in zip(voices, starts, strict=True):
            seen = sound[start * FRAME : (start + VIEW) * FRAME]
            view[start : start + VIEW] = self._voices(seen)[: len(seen) // FRAME]
        return Activity(speech, loudness, voices)

    def _speech(self, sound: Sound) -> NDArray[np.float32]:
        """Each frame's chance of speech. Silero goes deaf in a long silence, so it restarts."""
        padded = np.pad(sound, (0, -len(sound) % SILERO_FRAME))
        parts = np.split(padded, range(AFRESH, len(padded), AFRESH))
        afresh = np.concatenate([self._silero(part.copy()).ravel() for part in parts])
        chances = np.maximum(afresh, self._silero(padded).ravel())
        return np.asarray(chances[np.arange(FRAME // 2, len(sound), FRAME) // SILERO_FRAME])

    def _voices(self, sound: Sound) -> NDArray[np.float32]:
        whole = np.pad(sound / max(np.abs(sound).max(), 1e-4), (0, VIEW * FRAME - len(sound)))
        [[logs]] = self._segmenter.run(None, {"input_values": whole[None, None]})
        nearest = np.linspace(-1, len(logs), VIEW).round().astype(int).clip(0, len(logs) - 1)
        return np.asarray(np.exp(logs[nearest]) @ VOICES_OF_CLASS)


def _levelled(sound: Sound) -> Sound:
    """Evens out the loudness over seconds, since Silero misses a quiet word."""
    frames = sound.reshape(-1, FRAME) - sound.mean()
    peaks = uniform_filter1d(maximum_filter1d(np.abs(frames).max(axis=1), 4 * FRAMES), FRAMES)
    return np.asarray(frames * (0.5 / peaks.clip(0.002))[:, None], np.float32).ravel()


def runs(flags: NDArray[np.bool_]) -> Iterator[tuple[int, int]]:
    """The start and end of each run of true flags."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return zip(edges[::2], edges[1::2], strict=True)
