"""The review app's tables, a module for each part."""

from review.models import (
    annotations,
    corrections,
    imports,
    instruments,
    judging,
    marks,
    outcomes,
    recordings,
    risks,
    studies,
    suggestions,
    supervision,
    terms,
)

__all__ = [
    "annotations",
    "corrections",
    "imports",
    "instruments",
    "judging",
    "marks",
    "outcomes",
    "recordings",
    "risks",
    "studies",
    "suggestions",
    "supervision",
    "terms",
]
