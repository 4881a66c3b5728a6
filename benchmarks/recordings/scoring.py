"""Compares a transcript with what is known of its session."""

import re
from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks.recordings.sessions import Line
from counseling.engine.utterances import Utterance


def word_errors(reference: str, heard: str) -> tuple[int, int]:
    """The fewest words to change, add or remove, and the reference's length.

    Only case and punctuation are ignored.
    """
    wanted, got = (re.findall(r"[\w']+", t.lower().replace("’", "'")) for t in (reference, heard))
    row = list(range(len(got) + 1))
    for word in wanted:
        above, row = row, [row[0] + 1]
        for index, other in enumerate(got):
            row.append(min(above[index] + (word != other), above[index + 1] + 1, row[index] + 1))
    return row[-1], len(wanted)


def right_speaker(lines: Sequence[Line], turns: Sequence[Utterance]) -> tuple[int, int]:
    """The words given to the right speaker, under the best pairing of voices, and all words.

    A word belongs to whoever speaks at its middle, or nearest to it. Where two speak at once,
    either is right.
    """
    speakers = sorted({line.speaker for line in lines})
    labels = sorted({turn.label for turn in turns})
    agreed = np.zeros((len(labels), len(speakers)), int)
    for turn in turns:
        for word in turn.words:
            middle = (word.start + word.end) / 2
            away = [max(line.start - middle, middle - line.end, 0) for line in lines]
            near = {line.speaker for line, d in zip(lines, away, strict=True) if d == min(away)}
            agreed[labels.index(turn.label)] += [speaker in near for speaker in speakers]
    right = agreed[linear_sum_assignment(agreed, maximize=True)].sum()
    return int(right), sum(len(turn.words) for turn in turns)
