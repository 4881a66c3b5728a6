"""Sage and its peers, each given a file and one Whisper model, and loading what it needs itself."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.processes import peak_gigabytes
from benchmarks.recordings.sessions import load
from counseling.engine.utterances import Utterance
from counseling.language.hub import model_path
from review.speech.media import RATE
from review.speech.models import Models
from review.speech.transcribing import Options, transcribe
from review.transcripts.errors import TranscriptError


def sage_turns(path: Path, model: str, speakers: int = 2) -> tuple[Utterance, ...]:
    with path.open("rb") as file:
        try:
            heard = transcribe([file], Options(speakers, models=Models(model)))
        except TranscriptError as error:
            if "No speech" in str(error):
                return ()
            raise
    return heard.transcript.turns


def sage(path: Path, model: str) -> str:
    return " ".join(turn.text for turn in sage_turns(path, model))


def faster_whisper(path: Path, model: str) -> str:
    """At its quickest with word times: the same 8-bit weights, greedy, on every core."""
    import psutil
    from faster_whisper import WhisperModel

    folder, cores = str(Models(model).whisper_folder()), psutil.cpu_count() or 1
    whisper = WhisperModel(folder, device="cpu", compute_type="int8", cpu_threads=cores)
    segments, _ = whisper.transcribe(load(path), beam_size=1, word_timestamps=True)
    return "".join(segment.text for segment in segments)


def transformers(path: Path, model: str) -> str:
    """The pipeline at its defaults. It refuses more than 30 seconds without timestamps."""
    from transformers import pipeline

    recognise = pipeline("automatic-speech-recognition", str(model_path(model)))
    heard: Any = recognise({"raw": load(path), "sampling_rate": RATE}, return_timestamps=True)
    return str(heard["text"])


def measured(transcriber: Callable[[Path, str], str], path: Path, model: str) -> dict[str, float]:
    started = time.perf_counter()
    words = len(transcriber(path, model).split())
    seconds = round(time.perf_counter() - started, 1)
    return {"seconds": seconds, "words": words, "peak_gb": peak_gigabytes()}
