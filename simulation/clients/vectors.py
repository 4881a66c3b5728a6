"""Embeddings that are computed once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256

import numpy as np
from numpy.typing import NDArray

from counseling.language import model_thread
from counseling.language.embeddings import MULTILINGUAL_EMBEDDER, Embedder

ENGLISH = "sentence-transformers/all-mpnet-base-v2"  # the goal scorer has it in memory already

Vector = NDArray[np.float32]


def embedder_for(language: str) -> Embedder:
    return Embedder(ENGLISH if language == "English" else MULTILINGUAL_EMBEDDER)


@dataclass(frozen=True)
class Vectors:
    """Embeddings, kept by a digest of their text so that a corrected text gets a new one."""

    embedder: Embedder
    known: dict[str, Vector] = field(default_factory=dict)

    def of(self, texts: Sequence[str]) -> Vector:
        digests = [sha256(text.encode()).hexdigest() for text in texts]
        if new := {d: t for d, t in zip(digests, texts, strict=True) if d not in self.known}:
            self.known.update(zip(new, self.once(list(new.values())), strict=True))
        return np.stack([self.known[digest] for digest in digests])

    def once(self, texts: Sequence[str]) -> Vector:
        """Embeds texts that will not come again, without keeping them."""
        return model_thread.call(self.embedder.embed, texts)
