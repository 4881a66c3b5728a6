"""Cuts words into phrases so short that each has one speaker."""

from itertools import pairwise

import numpy as np

from review.speech.activity import Activity
from review.speech.heard import Said, Span, ends_sentence, extent

CLAUSE_ENDS = tuple(",;:，、—،")
LONGEST = 3.0  # seconds
CONTEXT = 0.5  # seconds on each side of a gap that are compared


def cut(words: list[Said], activity: Activity) -> list[list[Said]]:
    """Cuts wherever the speaker may change. Too many cuts do less harm than too few."""
    if not words:
        return []
    marks = np.array([_mark(before, after) for before, after in pairwise(words)])
    changes = np.array([_change(before, after, activity) for before, after in pairwise(words)])
    scores = marks + changes

    def parts(first: int, stop: int) -> list[list[Said]]:
        if stop - first > 1:
            gaps = np.arange(first, stop - 1)
            whole = extent(words[first:stop])
            off_centre = [abs(words[g].end - (whole.start + whole.end) / 2) for g in gaps]
            best = int(gaps[np.argmax(scores[gaps] - 0.2 * np.array(off_centre) / whole.seconds)])
            likely = marks[best] >= 1 or changes[best] > 0.5
            if likely or whole.seconds > LONGEST:
                # The change is accounted for, so the gaps beside it are not cut for it too.
                beside = gaps[[abs(words[g].end - words[best].end) < CONTEXT for g in gaps]]
                changes[beside], scores[beside] = 0, marks[beside]
                return parts(first, best + 1) + parts(best + 1, stop)
        return [words[first:stop]]

    return parts(0, len(words))


def _mark(before: Said, after: Said) -> float:
    """Rates a gap as a place to cut: 1 or more where a pause or a full stop is reason enough."""
    punctuation = 1 if ends_sentence(before) else 0.3 * before.text.endswith(CLAUSE_ENDS)
    return punctuation + min(max(after.start - before.end, 0) / 0.25, 1.2)


def _change(before: Said, after: Said, activity: Activity) -> float:
    sides = [Span(before.end - CONTEXT, before.end), Span(after.start, after.start + CONTEXT)]
    return float(1 - activity.likeness(sides)[0, 1]) / 2
