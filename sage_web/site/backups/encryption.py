"""An encrypted backup: a zip file that holds the ordinary backup as an age file, and its key.

pyrage takes a passphrase only for data that fits in memory. So the backup is streamed to a key
of its own, and the passphrase encrypts that key, in the form that `age --identity` reads.
"""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from typing import IO, cast
from zipfile import ZipFile

import pyrage
from pyrage.x25519 import Identity

from sage_web.site.backups.errors import BackupError, damage_explained

FORMAT = b"Sage backup, encrypted, format 1\n"  # releases before it say to upgrade
KEY, BACKUP = "key.age", "backup.zip.age"


def is_encrypted(path: Path) -> bool:
    with damage_explained(path), ZipFile(path) as envelope:
        return envelope.read("format") == FORMAT


@contextmanager
def encrypting(file: IO[bytes], passphrase: str) -> Iterator[IO[bytes]]:
    """Encrypts what the block writes, through a pipe."""
    key = Identity.generate()
    with ZipFile(file, "w") as envelope:
        envelope.writestr("format", FORMAT)
        envelope.writestr(KEY, pyrage.passphrase.encrypt(f"{key}\n".encode(), passphrase))
        with envelope.open(BACKUP, "w", force_zip64=True) as target, ThreadPoolExecutor() as pool:
            outlet, inlet = os.pipe()
            encrypted = pool.submit(_encrypt, outlet, target, key)
            try:
                with os.fdopen(inlet, "wb") as plain:
                    yield plain
            finally:
                encrypted.result()  # its error says why, where the pipe would only say "broken"


def _encrypt(outlet: int, target: IO[bytes], key: Identity) -> None:
    with os.fdopen(outlet, "rb") as plain:
        try:
            pyrage.encrypt_io(plain, cast(BufferedIOBase, target), [key.to_public()])
        except pyrage.EncryptError as error:
            raise BackupError(f"The backup could not be written. {error}") from None


def decrypt(path: Path, passphrase: str, plain: Path) -> None:
    """Writes the ordinary backup to `plain`. If this returns, none of it was cut or changed."""
    with damage_explained(path), ZipFile(path) as envelope:
        key = _unlock(envelope.read(KEY), passphrase)
        with envelope.open(BACKUP) as source, plain.open("wb") as target:
            try:
                pyrage.decrypt_io(cast(BufferedIOBase, source), target, [key])
            except OSError as error:
                if error.errno is None:  # from age, and not from the disk
                    raise pyrage.DecryptError from None
                raise


def _unlock(locked: bytes, passphrase: str) -> Identity:
    try:
        return Identity.from_str(pyrage.passphrase.decrypt(locked, passphrase).decode().strip())
    except pyrage.DecryptError as error:
        if str(error) == "Decryption failed":
            raise BackupError("That is not this backup’s passphrase.") from None
        if str(error).startswith("Excessive work"):  # age times this machine against the key's cost
            raise BackupError(
                "This machine is too slow or too busy to unlock the backup. Try again."
            ) from None
        raise
