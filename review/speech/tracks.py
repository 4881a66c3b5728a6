"""Decides whether each speaker has a channel or a file of their own, and gives the sound to hear.

A source is a channel of one file, or the whole of one file among several.
"""

from collections.abc import Generator, Iterator, Sequence
from itertools import zip_longest
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from review.speech.heard import Track
from review.speech.media import BLOCK, RATE, Decoder, Sound, describe

FRAME = RATE // 20
ABOVE_NOISE = 12  # decibels at which a source counts as sounding
SEPARATE = 7  # decibels by which a voice must be louder in its own source than in the others
ABOVE_BLEED = 5  # decibels
LEAST_SECONDS, LEAST_SHARE = 1.0, 0.01  # of the sound, for a source to have a speaker
ECHO = 5  # frames for which a voice may linger in another source
QUIET = -80.0  # decibels

Levels = NDArray[np.float64]  # in decibels, frames by sources


class Sources:
    def __init__(self, files: Sequence[BinaryIO]) -> None:
        media = [describe(file) for file in files]
        self.seconds = max(each.seconds for each in media)
        self.count = media[0].channels if len(files) == 1 else len(files)
        self.decoders = [Decoder(file, self.count // len(files)) for file in files]

    def survey(self) -> Generator[float, None, list[Track]]:
        """Yields the share of the recording that it has read, and returns the tracks."""
        if self.count == 1:
            return [Track(sources=[0])]
        levels, mixed = [np.full((1, self.count), QUIET)], 0.0
        for index, block in enumerate(self._blocks(0)):
            levels.append(_levels(block))
            mixed += float(np.sum(10 ** (_levels(block.mean(axis=1, keepdims=True)) / 10)))
            if index % 30 == 29:
                yield min(index * BLOCK / RATE / max(self.seconds, 1), 1)
        return _tracks(np.concatenate(levels), mixed)

    def sound(self, track: Track, start: int) -> Iterator[Sound]:
        """A track's sound in blocks, from sample `start`."""
        for block in self._blocks(start):
            sound = block[:, track.sources].mean(axis=1)
            yield sound * _gate(block, track) if track.bleed else sound

    def _blocks(self, start: int) -> Iterator[Sound]:
        nothing = np.zeros((0, 1), np.float32)
        for parts in zip_longest(*(d.blocks(start) for d in self.decoders), fillvalue=nothing):
            length = max(map(len, parts))
            yield np.hstack([np.pad(part, ((0, length - len(part)), (0, 0))) for part in parts])


def _levels(block: Sound) -> Levels:
    padded = np.pad(block, ((0, -len(block) % FRAME), (0, 0)))
    power = np.ascontiguousarray(padded.T).reshape(block.shape[1], -1, FRAME).var(axis=2).T
    return np.asarray(10 * np.log10(power + 10 ** (QUIET / 10)), float)


def _tracks(levels: Levels, mixed_power: float) -> list[Track]:
    sounding = levels > np.quantile(levels, 0.05, axis=0) + ABOVE_NOISE
    live = np.flatnonzero(sounding.sum(axis=0) >= LEAST_SECONDS * RATE / FRAME).tolist()
    if len(live) > 1 and (bleed := _bleed(levels[:, live], sounding[:, live])) is not None:
        return [
            Track(sources=[own], bleed={o: bleed[i, j] for j, o in enumerate(live) if o != own})
            for i, own in enumerate(live)
        ]
    powers = np.sum(10 ** (levels / 10), axis=0)
    if mixed_power < 0.1 * powers.max() / len(powers) ** 2:  # a miswired pair cancels out
        return [Track(sources=[int(powers.argmax())])]
    return [Track(sources=list(range(len(powers))))]


def _bleed(levels: Levels, sounding: NDArray[np.bool_]) -> Levels | None:
    """How loud each source's speaker is in each other source, or None if they share speakers."""
    peaks = np.array([np.quantile(levels[on, i], 0.95) for i, on in enumerate(sounding.T)])
    relative = levels - peaks  # so that the microphones' gains do not count
    leader = np.where(sounding, relative, -np.inf).argmax(axis=1)
    loud = (sounding & (relative > -15)).any(axis=1)
    least = max(LEAST_SECONDS * RATE / FRAME / 2, LEAST_SHARE * loud.sum())
    bleed = np.zeros((len(peaks), len(peaks)))
    for source in range(len(peaks)):
        own = levels[loud & (leader == source)]
        if len(own) < least:
            return None
        bleed[:, source] = np.median(own - own[:, [source]], axis=0)
    apart = -(bleed + bleed.T)[np.triu_indices(len(peaks), 1)] / 2
    return bleed if apart.min() >= SEPARATE else None


def _gate(block: Sound, track: Track) -> Sound:
    """For each sample, 0 where the track holds only another speaker's bleed, and else 1."""
    levels = _levels(block)
    own = levels[:, track.sources[0]]
    others = np.max([levels[:, other] + bleed for other, bleed in track.bleed.items()], axis=0)
    lingering = maximum_filter1d(others, ECHO + 2, origin=ECHO // 2)
    free = own > lingering + ABOVE_BLEED
    # The edges of a word get a margin. A silence gets none, or it would let the next voice in.
    speaking = free | maximum_filter1d(free & (own > np.quantile(own, 0.05) + ABOVE_NOISE), 7)
    gains = uniform_filter1d(speaking.astype(np.float32).repeat(FRAME), FRAME // 4)
    return np.asarray(gains[: len(block)])
