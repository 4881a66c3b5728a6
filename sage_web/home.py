"""The folder that holds all of an installation's state."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from platformdirs import user_data_path


def open_home() -> Path:
    """`SAGE_HOME`, created if need be so that only its owner can read it."""
    home = Path(os.environ.get("SAGE_HOME") or user_data_path("sage")).expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def secret_key(home: Path) -> str:
    return lasting_secret(home / "secret-key")


def lasting_secret(path: Path) -> str:
    """The random text in this file, which is made the first time."""
    if not path.exists():
        # Linking a finished file is atomic, so processes that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            path.hardlink_to(draft.name)
    return path.read_text()


def replace_secret_key(home: Path, key: str) -> None:
    with written_whole(home / "secret-key") as file:
        file.write(key.encode())


@contextmanager
def written_whole(path: Path) -> Iterator[IO[bytes]]:
    """Writes a file that appears complete or not at all, and that only its owner can read."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
