"""Each recording has a key of its own, which its row holds, wrapped by the installation's.

The installation's key is SAGE_RECORDING_KEY, or else a file in the home that backups include.
"""

import base64
import hashlib
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings

from review.recordings.sealed import new_key
from sage_web.home import lasting_secret


class WrongKeyError(OSError):
    """The recording was stored under a key that this installation does not have."""


def key_file() -> Path:
    return Path(settings.SAGE_HOME) / "recording-key"


def new_wrapped_key() -> str:
    secret = settings.SAGE_RECORDING_KEY or lasting_secret(key_file())
    return _fernet(secret).encrypt(new_key()).decode()


def unwrap(wrapped: str) -> bytes:
    """A recording's key. Tries the file too, for those from before SAGE_RECORDING_KEY was set."""
    from_file = key_file().read_text() if key_file().exists() else ""
    known = [_fernet(secret) for secret in (settings.SAGE_RECORDING_KEY, from_file) if secret]
    try:
        return MultiFernet(known).decrypt(wrapped)
    except (InvalidToken, ValueError):
        raise WrongKeyError("This installation does not have the recording’s key.") from None


def notes_cipher(wrapped: str) -> Fernet:
    """The cipher for what is worked out from a recording, and must go when that is erased."""
    return _fernet(unwrap(wrapped).hex())


def _fernet(secret: str) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(secret.encode()).digest()))
