"""A trained policy as a file: the actor's weights in safetensors, with its card in the header."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from safetensors import SafetensorError
from safetensors.numpy import load, save

from counseling.engine.datafiles import DATA, Record
from counseling.engine.protocol import Protocol, load_protocol
from counseling.language.embeddings import DEFAULT_EMBEDDER
from counseling.language.hub import ModelError

SHIPPED = DATA / "policy" / "policy.safetensors"  # where `sage ship_policy` puts chat's default
MAX_BYTES = 1_000_000  # a policy is an eighth of this
MAX_LABEL = 80

TALK_SIZE = 384  # the embedding of the recent talk, with which a state begins
STATE_SIZE, HIDDEN, INTENTIONS = TALK_SIZE + 11 + 1, 64, 7
_LAYERS = {"0": (HIDDEN, STATE_SIZE), "2": (HIDDEN, HIDDEN), "4": (INTENTIONS, HIDDEN)}
_SHAPES = {
    name: shape
    for layer, size in _LAYERS.items()
    for name, shape in ((f"{layer}.weight", size), (f"{layer}.bias", size[:1]))
}

Facts = dict[str, str | int | float | list[str | int] | None]


class Card(Record):
    """What a policy was trained for, how, and how its training ended."""

    label: Annotated[str, Field(min_length=1, max_length=MAX_LABEL)]
    protocol: str
    embedder: str
    window: Annotated[int, Field(ge=1)]
    settings: Facts = {}
    conditions: Facts = {}
    results: Facts = {}

    @classmethod
    def for_this_installation(cls, label: str, window: int, **facts: Any) -> Self:
        protocol = load_protocol().version
        return cls(
            label=label, protocol=protocol, embedder=DEFAULT_EMBEDDER, window=window, **facts
        )


@dataclass(frozen=True)
class Weights:
    data: bytes = field(repr=False)
    card: Card = field(compare=False)

    @classmethod
    def pack(cls, tensors: dict[str, NDArray[np.float32]], card: Card) -> Self:
        return cls.read(save(tensors, {"card": card.model_dump_json()}), card.label)

    @classmethod
    def constant(cls, logits: Sequence[float], card: Card) -> Self:
        """An actor that rates the intentions alike in every state."""
        tensors = {name: np.zeros(shape, np.float32) for name, shape in _SHAPES.items()}
        tensors["4.bias"][:] = logits
        return cls.pack(tensors, card)

    @classmethod
    def open(cls, path: Path) -> Self:
        try:
            with path.open("rb") as file:
                return cls.read(file.read(MAX_BYTES), str(path))
        except OSError as error:
            raise ModelError(f"{path}: {error.strerror}.") from None

    @classmethod
    def read(cls, data: bytes, source: str) -> Self:
        """Reads a policy file. Raises `ModelError`, naming the `source`, for anything else."""
        try:
            tensors = load(data)
            header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
            card = Card.model_validate_json(header["__metadata__"]["card"])
        except (SafetensorError, KeyError, TypeError, ValueError):
            raise ModelError(f"{source} is not a policy that Sage has trained.") from None
        shapes = {name: tensor.shape for name, tensor in tensors.items()}
        if shapes != _SHAPES or not all(np.isfinite(t).all() for t in tensors.values()):
            raise ModelError(f"{source} does not hold the weights of an actor.")
        return cls(data, card)

    @property
    def name(self) -> str:
        """Its label and a short hash, which tells apart two policies with one label."""
        return f"{self.card.label} ({hashlib.sha256(self.data).hexdigest()[:6]})"

    def check(self, protocol: Protocol | None = None) -> None:
        """Raises `ModelError` for another protocol or embedder, which would change the meaning."""
        for what, trained, here in (
            ("protocol", self.card.protocol, (protocol or load_protocol()).version),
            ("embedder", self.card.embedder, DEFAULT_EMBEDDER),
        ):
            if trained != here:
                raise ModelError(
                    f"The policy {self.name} was trained for the {what} {trained}, not {here}."
                )
