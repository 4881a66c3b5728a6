"""The pretrained models that the scorers need."""

from typing import Literal

from counseling.language.embeddings import DEFAULT_EMBEDDER, MULTILINGUAL_EMBEDDER
from counseling.language.entailment import DEFAULT_ENTAILMENT

ScorerName = Literal["calibrated", "paper"]

ENCODER = "sentence-transformers/all-mpnet-base-v2"


def required_models(scorer_name: ScorerName = "calibrated") -> tuple[str, ...]:
    """The hub names behind the risk screen, the distress scorer and this goal scorer."""
    shared = (MULTILINGUAL_EMBEDDER, DEFAULT_ENTAILMENT, ENCODER)
    return (*shared, DEFAULT_EMBEDDER) if scorer_name == "paper" else shared
