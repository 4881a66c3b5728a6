"""Gets the words of a stretch of sound from Whisper, and keeps only those that were said.

Whisper invents words where there are none, and skips some where there are. So it is sent no
silence, and its words are checked against where the detectors found speech. Among other words
it is sure of its inventions, but when it hears a sob or a cough alone it is not.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, groupby, pairwise
from statistics import geometric_mean

import numpy as np

from review.speech.activity import Activity
from review.speech.heard import Said, Span
from review.speech.media import RATE, Sound
from review.speech.whisper import Hearing, Whisper

FULL = 29.0  # seconds; Whisper leaves out a last sentence that runs to the end of its window
MARGIN = 0.25  # seconds of sound kept on each side of speech
APART = 0.6  # seconds; spans that are closer are judged together
LONGEST_WORD = 1.2  # seconds; the rest of a longer one is a pause, or words that were skipped
SKIPPED = 1.2  # seconds of clear speech without a word
TOO_SHORT_TO_LOOP = 3.0  # seconds
SHORT_ANSWER, SENTENCE = 1.5, 6  # seconds, and different words
LAUGHTER = re.compile(r"(?:a?h[aeu]+h?){2,}|a?ha+h?|a+h{2,}|a{2,}h*|[哈ハは]{2,}")


def windows(spans: list[Span]) -> list[list[Span]]:
    """Groups spans so that each group fits Whisper's window once its silences are cut out."""
    groups: list[list[Span]] = []
    for span in spans:
        if groups and sum(clip.seconds for clip in _clips([*groups[-1], span])) < FULL:
            groups[-1].append(span)
        else:
            groups.append([span])
    return groups


@dataclass(frozen=True)
class Listener:
    """Transcribes `sound`, with times from its start. `spans` is all the speech it may hold."""

    whisper: Whisper
    sound: Sound
    activity: Activity
    spans: list[Span]

    def words(self, window: list[Span]) -> list[Said]:
        """What was said in one of the `windows`."""
        heard = self._hear(window)
        heard = heard._replace(words=_without_laughter(heard.words))
        words: list[Said] = []
        for passage in _passages(window):
            extent = Span(passage[0].start, passage[-1].end)
            found = [word for word in heard.words if extent.start <= word.start < extent.end]
            if found and any(map(self.activity.is_clear, passage)):
                words += self._completed(found, passage)
            elif _is_sentence(found):
                words += found
            elif self._could_be_speech(passage, found):
                words += _believed(heard if passage == window else self._hear(passage))
        return words

    def _could_be_speech(self, passage: list[Span], found: list[Said]) -> bool:
        if found:
            return not _is_laughter(found)
        return any(
            self.activity.is_clear(span)
            or (span.seconds < SHORT_ANSWER and self.activity.chance(span) > 0.6)
            for span in passage
        )

    def _completed(self, found: list[Said], passage: list[Span]) -> list[Said]:
        """The words less what was heard in a sob beside the speech, plus what was skipped."""
        words: list[Said] = []
        for span in passage:
            here = [word for word in found if span.start <= word.start < span.end]
            clear = self.activity.is_clear(span)
            if here and (clear or (_confidence(here) > 0.25 and not _is_laughter(here))):
                words += here
            for gap in _gaps(span, here) if clear else ():
                if self.activity.is_clear(gap):
                    more = _believed(self._hear([gap], margin=0 if here else MARGIN))
                    around = Span(gap.start - 1, gap.end + 1)
                    beside = [w for w in found if around.overlap(Span(w.start, w.end)) >= 0]
                    if not set(map(_bare, more)) <= set(map(_bare, beside)):
                        words += more
        return sorted(words, key=lambda word: word.start)

    def _hear(self, spans: list[Span], margin: float = MARGIN) -> Hearing:
        """Transcribes the spans. Where Whisper loops or runs out of tokens, it hears each half."""
        clips = _clips(spans, margin, self.spans)
        parts = [self.sound[clip.samples] for clip in clips]
        sound = np.concatenate(parts)
        heard = self.whisper.hear(sound * max(1, 0.1 / max(np.abs(sound).max(), 1e-4)))
        if not heard.overran:
            offsets = np.cumsum([0, *map(len, parts[:-1])]) / RATE
            shifts = [clip.start - offset for clip, offset in zip(clips, offsets, strict=True)]
            return heard._replace(words=list(_placed(heard.words, spans, shifts)))
        if len(spans) > 1:
            halves = [spans[: len(spans) // 2], spans[len(spans) // 2 :]]
        elif spans[0].seconds > TOO_SHORT_TO_LOOP:
            halves, margin = [[half] for half in self.activity.halves(spans[0])], 0
        else:
            return heard._replace(words=_before_loop(heard.words, spans[0]))
        first, second = (self._hear(half, margin) for half in halves)
        return first._replace(words=first.words + second.words)


def _clips(
    spans: list[Span], margin: float = MARGIN, others: list[Span] | None = None
) -> list[Span]:
    """Each span with a margin, which goes no more than half way to the next span."""
    clips = []
    for span in spans:
        start, end = max(span.start - margin, 0), span.end + margin
        for other in chain(spans, others or ()):
            if other.end <= span.start:
                start = max(start, (other.end + span.start) / 2)
            elif other.start >= span.end:
                end = min(end, (span.end + other.start) / 2)
        clips.append(Span(start, end))
    return clips


def _placed(words: list[Said], spans: list[Span], shifts: list[float]) -> Iterator[Said]:
    """Moves words from the time of the window to that of the sound, each into one span."""
    index = 0
    for word in words:
        # Whisper counts a pause as part of the word after it, so a word's end says most.
        tail = Span(max(word.start, word.end - LONGEST_WORD), word.end + 0.1)
        overlaps = [
            span.overlap(Span(tail.start + shift, tail.end + shift))
            for span, shift in zip(spans[index:], shifts[index:], strict=True)
        ]
        index += int(np.argmax(overlaps))
        span, shift = spans[index], float(shifts[index])
        start = min(max(tail.start + shift, span.start), span.end - 0.04)
        yield word._replace(start=start, end=min(max(word.end + shift, start + 0.04), span.end))


def _passages(spans: list[Span]) -> list[list[Span]]:
    passages = [[spans[0]]]
    for before, span in pairwise(spans):
        if span.start - before.end < APART:
            passages[-1].append(span)
        else:
            passages.append([span])
    return passages


def _gaps(span: Span, words: list[Said]) -> list[Span]:
    """The parts of a span that are long enough to be missing words."""
    if not words:
        return [span]
    edges = [span.start, *chain(*((word.start, word.end) for word in words)), span.end]
    gaps = map(Span, edges[::2], edges[1::2])
    return [gap for gap in gaps if gap.seconds >= SKIPPED]


def _believed(alone: Hearing) -> list[Said]:
    """The words of a passage that was heard by itself, or none if they are likely invented."""
    words = alone.words
    if not words or _is_laughter(words):
        return []
    plainly_speech = alone.no_speech < 0.2
    sure = words[0].probability > 0.3 and _confidence(words) > 0.45
    return words if plainly_speech or sure or _is_sentence(words) else []


def _before_loop(words: list[Said], span: Span) -> list[Said]:
    """The words up to the first repeat, as doubtful ones that share the span evenly."""
    bare = list(map(_bare, words))
    count = next((i for i, text in enumerate(bare) if text in bare[:i] or len(text) > 30), 0)
    count = min(count, math.ceil(4 * span.seconds))
    times = np.linspace(span.start, span.end, count + 1).tolist()
    return [Said(w.text, *pair, 0.01) for w, pair in zip(words, pairwise(times), strict=False)]


def _is_sentence(words: list[Said]) -> bool:
    return len(set(map(_bare, words))) >= SENTENCE and _confidence(words) > 0.45


def _is_laughter(words: list[Said]) -> bool:
    """Whether the words spell laughter, as Whisper also spells sobbing."""
    return bool(LAUGHTER.fullmatch("".join(map(_bare, words))))


def _without_laughter(words: list[Said]) -> list[Said]:
    """Drops the end of a sob that Whisper's times put on later speech. Two may be a stammer."""
    runs = [(laughs, list(run)) for laughs, run in groupby(words, lambda w: _is_laughter([w]))]
    return [word for laughs, run in runs if not laughs or len(run) < 3 for word in run]


def _confidence(words: list[Said]) -> float:
    """The confidence of each word where it first comes, as Whisper is always sure of a repeat."""
    first = {_bare(word): word.probability for word in reversed(words)}
    return geometric_mean(max(probability, 1e-3) for probability in first.values())


def _bare(word: Said) -> str:
    return "".join(filter(str.isalnum, word.text.casefold()))
