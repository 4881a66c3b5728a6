"""The small trained models that turn an encoding into scores, and their files."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from counseling.engine.scoring.features import Rows

FOLDER = Path(__file__).parent / "weights"


@dataclass(frozen=True)
class Head:
    """A linear classifier over scaled encodings."""

    labels: tuple[str, ...]
    center: Rows
    scale: Rows
    weight: Rows
    bias: Rows

    def __call__(self, rows: Rows) -> Rows:
        """A row of scores for each encoding, in the order of the labels."""
        return (rows - self.center) * self.scale @ self.weight.T + self.bias

    def save(self, file: Path) -> None:
        tensors = {
            name: np.ascontiguousarray(value)
            for name, value in vars(self).items()
            if isinstance(value, np.ndarray)
        }
        save_file(tensors, file, metadata={"labels": json.dumps(self.labels)})


@cache
def load_head(name: str) -> Head:
    with safe_open(FOLDER / f"{name}.safetensors", "numpy") as file:
        tensors = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118 (not a dict)
        return Head(tuple(json.loads(file.metadata()["labels"])), **tensors)


@cache
def fingerprint(*names: str, settings: str = "") -> str:
    """A short hash of these heads and the settings they work under, to tell stored scores apart."""
    contents = b"".join((FOLDER / f"{name}.safetensors").read_bytes() for name in names)
    return hashlib.sha256(contents + settings.encode()).hexdigest()[:8]
