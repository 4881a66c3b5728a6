"""Turns a session into a row of numbers for each turn, which is all that a coder sees of it.

The encoders stay frozen, so one reading serves every code set, and learning takes seconds more.
"""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from counseling.engine.scoring.features import Rows
from counseling.engine.utterances import Utterance
from counseling.language import model_thread
from counseling.language.embeddings import MULTILINGUAL_EMBEDDER
from counseling.language.entailment import DEFAULT_ENTAILMENT

if TYPE_CHECKING:
    from torch import Tensor

LAYERS = (6, 8, 10)
CONTEXT, OPENING, ENDING = 120, 133, 267  # characters: of the turn before, and of a long turn
BATCH = 48  # turns, between which the risk screen gets its turn
WORD_BUCKETS = 4096

# The width of each block of a row, and its length once standardized. None leaves it as it is.
BLOCKS = (
    *((768, 1.0) for _ in LAYERS),  # the turn, read after the one before it
    (768, 0.55),  # the turn before
    (768, 0.55),  # the turn after
    (384, 0.85),  # its meaning, in any of 50 languages
    (7, 1.0),  # lengths, place, a question mark, likeness to its neighbours
    (WORD_BUCKETS, None),  # its words and word pairs, hashed
)


def encode(turns: Sequence[Utterance]) -> Rows:
    """A row of features for each turn of a session that has some."""
    from sklearn.feature_extraction.text import HashingVectorizer

    texts = [turn.text for turn in turns]
    before = ["", *(text[-CONTEXT:] for text in texts)]
    pairs = list(zip(before, map(_clipped, texts), strict=False))
    order = np.argsort([len(context + text) for context, text in pairs], kind="stable")
    batches = [[pairs[n] for n in order[at : at + BATCH]] for at in range(0, len(pairs), BATCH)]
    read = np.vstack([model_thread.call(_read, batch) for batch in batches])[order.argsort()]
    *states, meaning = np.split(read, 768 * np.arange(1, len(LAYERS) + 1), axis=1)
    meaning /= np.linalg.norm(meaning, axis=1, keepdims=True)
    lengths = np.log1p([len(text) for text in texts])
    shape = [
        *(shifted(lengths, by) for by in (-1, 0, 1)),
        *((meaning * shifted(meaning, by)).sum(axis=1) for by in (-1, 1)),
        np.linspace(0, 1, len(texts)),
        np.array(["?" in text or "？" in text for text in texts]),
    ]
    hashing = HashingVectorizer(
        n_features=WORD_BUCKETS, ngram_range=(1, 2), token_pattern=r"[\u3400-\u9fff?!.]|[\w']+"
    )
    words = hashing.transform(f"_start {text} _end".replace("’", "'") for text in texts)
    around = [shifted(states[1], by) for by in (-1, 1)]
    blocks = [*states, *around, meaning, np.transpose(shape), words.toarray()]
    return np.hstack(blocks, dtype=np.float32)


def shifted(rows: Any, by: int) -> Any:
    """In each row's place, the one that lies `by` after it, or the nearest that there is."""
    return rows[(np.arange(len(rows)) + by).clip(0, len(rows) - 1)]


def _clipped(text: str) -> str:
    return text if len(text) <= OPENING + ENDING else f"{text[:OPENING]} … {text[-ENDING:]}"


def _read(pairs: Sequence[tuple[str, str]]) -> Rows:
    from counseling.language import encoders  # loads torch

    meaning = partial(encoders.mean_state, encoders.load_encoder(MULTILINGUAL_EMBEDDER)[1])
    states = encoders.run(DEFAULT_ENTAILMENT, pairs, _states_of_the_second)
    return np.hstack([states, encoders.run(MULTILINGUAL_EMBEDDER, [p[1] for p in pairs], meaning)])


def _states_of_the_second(tokens: dict[str, "Tensor"]) -> "Tensor":
    import torch

    from counseling.language.encoders import shared_layers

    model = shared_layers(DEFAULT_ENTAILMENT, max(LAYERS))
    layers = model(**tokens, output_hidden_states=True).hidden_states
    own = (tokens["token_type_ids"] * tokens["attention_mask"])[..., None]
    return torch.hstack([(layers[n] * own).sum(1) / own.sum(1).clamp(min=1) for n in LAYERS])
