"""Finds the public data sets, which docs/scores.md lists and Sage does not ship."""

import os
from pathlib import Path

VARIABLE = "PUBLIC_DATA"


def is_at_hand() -> bool:
    return bool(os.environ.get(VARIABLE))


def find(name: str) -> Path:
    """A file or folder among them. Without it, the program ends with a message."""
    if not is_at_hand():
        raise SystemExit(f"Set {VARIABLE} to the folder of public data sets that holds {name}.")
    if not (path := Path(os.environ[VARIABLE], name)).exists():
        raise SystemExit(f"{path} does not exist.")
    return path
