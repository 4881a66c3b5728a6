"""A coder: a logistic regression for each speaker, learned from coded turns."""

import io
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple, Self

import numpy as np

from counseling.engine.scoring.features import Rows
from counseling.engine.scoring.heads import Head
from counseling.engine.utterances import Speaker, Utterance
from review.coders.features import BLOCKS, shifted

NO_CODE = ""
FREEDOM = 0.4  # scikit-learn's C
BALANCE = 0.75  # at 1, each code weighs the same in all, however rare it is
NEIGHBOURS = 0.15  # the say of the speaker's turns before and after


class Guess(NamedTuple):
    code: str
    confidence: float


class Reading(NamedTuple):
    """A session's turns, and their rows from `features.encode`."""

    turns: Sequence[Utterance]
    rows: Rows

    def places_of(self, speaker: Speaker) -> list[int]:
        return [place for place, turn in enumerate(self.turns) if turn.speaker is speaker]


@dataclass(frozen=True)
class Coder:
    heads: Mapping[Speaker, Head]

    def guess(self, session: Reading) -> dict[int, Guess]:
        """Guesses a code by each turn's place, for the speakers that it has learned to code."""
        found = {}
        for speaker, head in self.heads.items():
            if places := session.places_of(speaker):
                own = head(session.rows[places])
                logits = own + NEIGHBOURS * (shifted(own, -1) + shifted(own, 1))
                odds = np.exp(logits - logits.max(axis=1, keepdims=True))
                for place, row in zip(places, odds, strict=True):
                    found[place] = Guess(head.labels[row.argmax()], float(1 / row.sum()))
        return found

    def to_bytes(self) -> bytes:
        arrays = {
            f"{speaker} {name}": np.asarray(value)
            for speaker, head in self.heads.items()
            for name, value in vars(head).items()
        }
        np.savez_compressed(file := io.BytesIO(), allow_pickle=False, **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        heads = {}
        with np.load(io.BytesIO(data), allow_pickle=False) as stored:
            for speaker in (each for each in Speaker if f"{each} labels" in stored):
                labels, *weights = (stored[f"{speaker} {part.name}"] for part in fields(Head))
                heads[speaker] = Head(tuple(labels.tolist()), *weights)
        return cls(heads)


def codes_of(turn: Utterance, code_set: str) -> list[str]:
    """A turn's codes, once for each time that a coder gave one."""
    return [note.code for note in turn.annotations if note.code and note.code_set == code_set]


def learn(sessions: Sequence[Reading], code_set: str) -> Coder:
    """Fits a coder. It has no head for a speaker whose turns all have the same code, or none."""
    heads = {}
    for speaker in Speaker:
        examples = list(_examples(sessions, speaker, code_set))
        if len({code for _, code, _ in examples}) > 1:
            heads[speaker] = _fit(*zip(*examples, strict=True))
    return Coder(heads)


def is_exhaustive(sessions: Sequence[Reading], speaker: Speaker, code_set: str) -> bool:
    """Whether every turn should get a code, to judge by the three most fully coded sessions.

    A turn without one has then not been got to. Otherwise its coder found that none applies.
    """
    coded = [[bool(codes_of(s.turns[n], code_set)) for n in s.places_of(speaker)] for s in sessions]
    shares = [np.mean(turns) for turns in coded if any(turns)]
    return not shares or bool(np.median(sorted(shares)[-3:]) >= 0.7)


def _examples(
    sessions: Sequence[Reading], speaker: Speaker, code_set: str
) -> Iterator[tuple[Rows, str, float]]:
    """Yields each coded turn's row, code and weight. A turn's codes share its weight."""
    uncoded = [] if is_exhaustive(sessions, speaker, code_set) else [NO_CODE]
    for session in sessions:
        for place in session.places_of(speaker):
            votes = Counter(codes_of(session.turns[place], code_set) or uncoded)
            yield from ((session.rows[place], c, n / votes.total()) for c, n in votes.items())


def _fit(examples: Sequence[Rows], codes: Sequence[str], shares: Sequence[float]) -> Head:
    from sklearn.linear_model import LogisticRegression

    rows, scales = np.array(examples), []
    center = rows.mean(axis=0)
    rows -= center
    blocks = np.split(rows, np.cumsum([width for width, _ in BLOCKS])[:-1], axis=1)
    for block, (width, length) in zip(blocks, BLOCKS, strict=True):
        spread = block.std(axis=0)
        floor = 0.1 * spread.mean() + 1e-4  # for a column that these few examples leave constant
        scales.append(length / width**0.5 / spread.clip(floor) if length else np.ones(width))
    scale = np.hstack(scales, dtype=np.float32)
    rows *= scale
    labels, numbers = np.unique(codes, return_inverse=True)
    weights = shares / np.bincount(numbers, shares)[numbers] ** BALANCE
    model = LogisticRegression(C=FREEDOM, max_iter=500, tol=1e-3)
    model.fit(rows, numbers, sample_weight=weights * sum(shares) / weights.sum())
    weight, bias = model.coef_, model.intercept_
    if len(labels) == 2:  # for which scikit-learn gives one row
        weight, bias = np.vstack([-weight, weight]) / 2, np.hstack([-bias, bias]) / 2
    return Head(tuple(labels.tolist()), center, scale, weight.astype("f4"), bias.astype("f4"))
