"""Hears a track a stretch at a time, so that memory does not grow with its length."""

from collections.abc import Iterator

import numpy as np
import torch

from counseling.language.hub import ModelError
from review.speech.activity import Activity, Detector
from review.speech.heard import Phrase, Said, Span, extent
from review.speech.hearing import MARGIN, Listener, windows
from review.speech.media import RATE, Sound
from review.speech.models import Models
from review.speech.phrases import cut
from review.speech.voiceprints import Encoder
from review.speech.whisper import Whisper

STRETCH = 180 * RATE
MOST_THREADS = 8  # more make Whisper no faster
LINKS = 12  # earlier phrases that each is compared with


class Hearer:
    """Holds the loaded models."""

    def __init__(self, models: Models, language: str) -> None:
        threads = min(torch.get_num_threads(), MOST_THREADS)
        folder, segmenter = models.whisper_folder(), models.segmenter_file()
        encoder = models.encoder_file()
        try:
            self.whisper = Whisper(folder, threads, language)
            self._detector = Detector(segmenter, threads)
            self._encoder = Encoder(encoder)
        except Exception as error:  # each of the three runtimes has its own kinds
            raise ModelError(f"A speech model could not be loaded. {error}") from error

    def hear(self, blocks: Iterator[Sound], start: int) -> Iterator[tuple[int, list[Phrase]]]:
        """Transcribes `blocks`, which begin at sample `start` of the track, window by window.

        Yields the sample up to which the track has now been heard, and the window's phrases.
        """
        sound, more = np.zeros(0, np.float32), True
        while more:
            while len(sound) < STRETCH and (more := (block := next(blocks, None)) is not None):
                sound = np.concatenate([sound, block])
            activity = self._detector.detect(sound)
            spans = activity.spans()
            groups, end = _settled(spans, len(sound) / RATE) if more else (windows(spans), None)
            listener = Listener(self.whisper, sound, activity, spans)
            stop = len(sound) if end is None else round(end * RATE)
            earlier: list[Span] = []
            for index, group in enumerate(groups, 1):
                parts = cut(listener.words(group), activity)
                phrases = self._phrases(parts, earlier, sound, activity, start / RATE)
                earlier = [*earlier, *map(extent, parts)][-LINKS:]
                until = stop if index == len(groups) else _between(group[-1], groups[index][0])
                yield start + until, phrases
            if stop and not groups:
                yield start + stop, []
            sound, start = sound[stop:], start + stop

    def _phrases(
        self,
        parts: list[list[Said]],
        earlier: list[Span],
        sound: Sound,
        activity: Activity,
        offset: float,
    ) -> list[Phrase]:
        if not parts:
            return []
        spans = [extent(words) for words in parts]
        prints = self._encoder.voiceprints([sound[span.samples] for span in spans])
        likeness = activity.likeness(earlier + spans).astype(float).round(2)
        return [
            Phrase(
                words=[_moved(word, offset) for word in words],
                voiceprint=voiceprint,
                likeness=likeness[index, :index][::-1][:LINKS].tolist(),
            )
            for index, (words, voiceprint) in enumerate(
                zip(parts, prints, strict=True), len(earlier)
            )
        ]


def _settled(spans: list[Span], seconds: float) -> tuple[list[list[Span]], float]:
    """The windows to hear now, and where the next stretch begins.

    The last window waits for the speech that would fill it, unless it began long ago. Then only
    the speech that may go on past the end waits.
    """
    groups = windows(spans)
    if groups and groups[-1][0].start > seconds / 2:
        waiting = groups[-1]
    else:
        waiting = [span for span in spans if span.end > seconds - 2]
    settled = spans[: len(spans) - len(waiting)]
    if not waiting:
        return groups, seconds - 1
    gap = waiting[0].start - settled[-1].end if settled else np.inf
    return windows(settled), waiting[0].start - min(gap / 2, 4 * MARGIN)


def _between(before: Span, after: Span) -> int:
    return round((before.end + after.start) / 2 * RATE)


def _moved(word: Said, seconds: float) -> Said:
    times = (round(word.start + seconds, 2), round(word.end + seconds, 2))
    return Said(word.text, *times, round(word.probability, 2))
