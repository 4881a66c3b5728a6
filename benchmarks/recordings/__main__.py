"""Measures transcription: speakers, word errors, invented words, speed and memory.

"speedup" is the time of transformers' pipeline, which tells no speakers apart, over Sage's.
It needs `pip install piper-tts`, and the real voices of the public data's `audio`.
"""

import json
import sys
from argparse import ArgumentParser
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import av
import numpy as np

from benchmarks import public_data
from benchmarks.processes import in_own_process
from benchmarks.recordings import noises, sessions, transcribers
from benchmarks.recordings.scoring import right_speaker, word_errors
from review.speech.media import RATE, Sound
from review.speech.models import MEDIUM, Models

# Of one sex. The method was tuned on 367 with 533, 1688 with 2033, and the first meeting clip.
PAIRS = [(367, 3080), (533, 3080), (1688, 2414), (2033, 2414)]
EVERYONE = (367, 1688, 533, 2033, 3080, 2414)
SYNTHETIC_PAIR = ("john", "norman")
MEASURES = ("speakers", "errors", "invented", "speed", "memory")

Figures = dict[str, Any]


@dataclass(frozen=True)
class Benchmark:
    audio: Path
    model: str
    minutes: list[int]
    scratch: Path

    def speakers(self) -> Figures:
        """The share of words that go to the right speaker."""
        pairs = [self._right(sessions.spliced(self.audio, pair, 90)) for pair in PAIRS]
        others = [
            sessions.phone_call(),
            *sessions.meetings(self.audio),
            sessions.synthetic(*SYNTHETIC_PAIR),
            sessions.spliced(self.audio, EVERYONE, 120),
        ]
        return {
            "right_speaker": _share(*np.sum(pairs, axis=0)),
            "right_speaker_worst_pair": min(_share(*pair) for pair in pairs),
            "right_speaker_in": {other.name: _share(*self._right(other)) for other in others},
        }

    def errors(self) -> Figures:
        rates: Figures = {}
        for session in (sessions.phone_call(), sessions.synthetic(*SYNTHETIC_PAIR)):
            path, said = self._file(session.sound), " ".join(line.text for line in session.lines)
            rates[session.name] = {
                each.__name__: _share(*word_errors(said, each(path, self.model)))
                for each in (transcribers.sage, transcribers.faster_whisper)
            }
        return {"word_error_rate": rates}

    def invented(self) -> Figures:
        """Words in five minutes of each."""
        found = {}
        for noise in (noises.silence, noises.room, noises.crying):
            path = self._file(noise(300, np.random.default_rng(2)))
            found[noise.__name__] = len(transcribers.sage(path, self.model).split())
        return {"invented_words": found}

    def speed(self) -> Figures:
        """On two minutes of real voices with no silence to skip, loading included."""
        path = self._file(sessions.spliced(self.audio, EVERYONE, 120).sound, 120)
        runs = {
            each.__name__: in_own_process(transcribers.measured, each, path, self.model)
            for each in (transcribers.faster_whisper, transcribers.sage, transcribers.transformers)
        }
        seconds = runs["sage"]["seconds"]
        return {
            "two_minutes": runs,
            "time_over_faster_whisper": round(seconds / runs["faster_whisper"]["seconds"], 2),
            "speedup": round(runs["transformers"]["seconds"] / seconds, 2),
        }

    def memory(self) -> Figures:
        sound = sessions.synthetic(*SYNTHETIC_PAIR).sound
        peaks = {}
        for minutes in self.minutes:
            path = self._file(sound, 60 * minutes)
            run = in_own_process(transcribers.measured, transcribers.sage, path, self.model)
            print(minutes, run, file=sys.stderr)
            peaks[f"{minutes}_minutes"] = run["peak_gb"]
        return {"peak_gb": peaks}

    def _right(self, session: sessions.Session) -> tuple[int, int]:
        turns = transcribers.sage_turns(self._file(session.sound), self.model, session.speakers)
        right, words = right_speaker(session.lines, turns)
        print(f"{session.name}: {right} of {words} words", file=sys.stderr)
        return right, words

    def _file(self, sound: Sound, seconds: int = 0) -> Path:
        """A FLAC file of the sound, which is repeated or cut to `seconds` if they are given."""
        path, length = self.scratch / "session.flac", seconds * RATE or len(sound)
        with av.open(path, "w") as output:
            track = output.add_stream("flac", RATE, layout="mono")
            for done in range(0, length, len(sound)):
                part = sound[None, : length - done]
                frame = av.AudioFrame.from_ndarray(part, format="flt", layout="mono")
                frame.sample_rate = RATE
                output.mux(track.encode(frame))
            output.mux(track.encode())
        return path


def _share(part: int, whole: int) -> float:
    return round(float(part / whole), 3)


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.recordings", description=__doc__)
    parser.add_argument("--model", default=MEDIUM)
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=MEASURES)
    parser.add_argument("--minutes", nargs="+", type=int, default=[6, 60], help="for memory")
    options = parser.parse_args()
    voices = public_data.find("audio")
    Models(options.model).prepare()
    figures: Figures = {}
    with TemporaryDirectory() as scratch:
        benchmark = Benchmark(voices, options.model, options.minutes, Path(scratch))
        # Those that start processes come first, since a child's peak memory counts its parent's.
        for measure in sorted(options.only, key=MEASURES.index, reverse=True):
            figures |= (found := getattr(benchmark, measure)())
            print(found, file=sys.stderr)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
