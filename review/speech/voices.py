"""Sorts phrases by who said them.

Voiceprints hold a speaker together across a whole session, but say little of a short phrase.
pyannote reaches only ten seconds, but can tell short phrases apart. It often takes two similar
voices for one, so it is believed only where it hears a difference.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from review.speech.heard import Phrase

Matrix = NDArray[np.float64]

FULL_PHRASE = 2.0  # seconds; a longer phrase says no more of its voice
SHARPNESS = 8.0  # log odds for each unit of cosine, for a full phrase
LINK = 1.0  # log odds against the voice of a neighbour that is plainly another
STARTS, ROUNDS = 10, 12


def sort_voices(phrases: Sequence[Phrase], count: int) -> NDArray[np.int_]:
    """A number below `count` for each phrase."""
    from sklearn.cluster import KMeans

    count = min(count, len({phrase.voiceprint for phrase in phrases}))
    if count == 1:
        return np.zeros(len(phrases), int)
    weights = np.array([phrase.span.seconds / FULL_PHRASE for phrase in phrases]).clip(0.05, 1)
    links = _links(phrases)
    prints = _unit(np.array([np.frombuffer(each.voiceprint, np.uint8) for each in phrases], float))
    prints = _unit(prints - np.average(prints, axis=0, weights=weights))
    starts = (
        KMeans(count, n_init=1, random_state=seed).fit(prints, sample_weight=weights**2).labels_
        for seed in range(STARTS)
    )
    sortings = [_settled(np.eye(count)[start], prints, weights, links) for start in starts]
    return max(sortings, key=lambda sorting: sorting[0])[1]


def _links(phrases: Sequence[Phrase]) -> sparse.csr_array:
    """How unlike each two neighbouring phrases are, from 0 to -1."""
    pairs = [
        (index, index - back, min(likeness, 0))
        for index, phrase in enumerate(phrases)
        for back, likeness in enumerate(phrase.likeness, 1)
    ]
    table = np.array(pairs).reshape(-1, 3).T
    links = sparse.coo_array((table[2], table[:2].astype(int)), (len(phrases), len(phrases)))
    return sparse.csr_array(links + links.T)


def _settled(
    shares: Matrix, prints: Matrix, weights: Matrix, links: sparse.csr_array
) -> tuple[float, NDArray[np.int_]]:
    """Moves phrases to the voices that fit them best. Gives the whole fit, and the voices."""
    for _ in range(ROUNDS):
        centres = _unit((shares * weights[:, None]).T @ prints)
        own = SHARPNESS * weights[:, None] * (prints @ centres.T)
        support = LINK * (links @ shares)  # how much its neighbours speak against each voice
        odds = np.exp(own + support - (own + support).max(axis=1, keepdims=True))
        shares = (shares + odds / odds.sum(axis=1, keepdims=True)) / 2
    return float((shares * (own + support / 2)).sum()), shares.argmax(axis=1)


def _unit(rows: Matrix) -> Matrix:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9))
