"""Sentence embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from counseling.language.hub import model_path

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

DEFAULT_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
BATCH_SIZE = 8  # each is padded to its longest text, which costs a processor more than it saves


@dataclass(frozen=True)
class Embedder:
    """A sentence-transformers model, loaded on first use and shared by the process."""

    name: str = DEFAULT_EMBEDDER

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One row of unit length per text. The model reads only the start of a very long text."""
        model = _load(self.name)
        if not texts:
            return np.empty((0, model.get_embedding_dimension() or 0), dtype=np.float32)
        rows = model.encode(
            list(texts), batch_size=BATCH_SIZE, normalize_embeddings=True, show_progress_bar=False
        )
        return np.asarray(rows, dtype=np.float32)


@cache
def _load(name: str) -> "SentenceTransformer":
    from sentence_transformers import SentenceTransformer

    from counseling.language.encoders import speed_up

    return speed_up(SentenceTransformer(str(model_path(name))))
