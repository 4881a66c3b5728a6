"""The psychoeducation passages that the retrieval baseline draws on."""

import re
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from counseling.engine.datafiles import DATA
from counseling.language import model_thread
from counseling.language.embeddings import Embedder
from counseling.textfiles import decode

RETRIEVED = 3
MAX_BYTES = 1_000_000
MAX_PASSAGES, MAX_CHARACTERS = 1000, 1500  # the embedder reads little more of one

Passages = tuple[str, ...]


def read_passages(data: bytes) -> Passages:
    """Splits a file into paragraphs, or lines if it has no blank one. Raises `ValueError`."""
    if len(data) > MAX_BYTES:
        raise ValueError("It is larger than 1 MB.")
    try:
        text = "\n".join(decode(data).splitlines()).strip()
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text or text.startswith(("{\\rtf", "%PDF")):
        raise ValueError("It is not plain text. Save it as a .txt file.")
    parts = re.split(r"\n\s*\n", text)
    found = [" ".join(part.split()) for part in (parts if len(parts) > 1 else text.splitlines())]
    if not RETRIEVED <= len(found) <= MAX_PASSAGES:
        raise ValueError(
            f"It needs {RETRIEVED} to {MAX_PASSAGES} passages with a blank line between them, "
            f"and has {len(found)}."
        )
    for number, passage in enumerate(found, 1):
        if len(passage) > MAX_CHARACTERS:
            raise ValueError(f"Passage {number} is longer than {MAX_CHARACTERS} characters.")
    return tuple(found)


@cache
def load_passages() -> Passages:
    return read_passages((DATA / "passages.txt").read_bytes())


def retrieve(passages: Passages, query: str) -> list[str]:
    """The passages nearest in meaning to the query, the nearest first."""
    nearness = model_thread.call(lambda: _embedded(passages) @ Embedder().embed([query])[0])
    return [passages[index] for index in np.argsort(-nearness, kind="stable")[:RETRIEVED]]


@lru_cache(maxsize=4)
def _embedded(passages: Passages) -> NDArray[np.float32]:
    return Embedder().embed(passages)
