"""Encrypts secrets for the database: API keys, webhook addresses, and links that await mailing.

The key is a file of its own in `SAGE_HOME`. Backups leave it out, so none gives a secret away.
"""

import base64
import hashlib
import json

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings

from sage_web.home import lasting_secret

SECRET_FILE = "endpoint-secret"


def seal(secret: str, use: str) -> str:
    """Encrypts a secret for one `use`, such as the address to which an API key may be sent."""
    return _fernet().encrypt(json.dumps({use: secret}).encode()).decode() if secret else ""


def unseal(sealed: str, use: str) -> str | None:
    """The secret, or None if it was sealed for another use or by another installation."""
    if not sealed:
        return ""
    try:
        secret: str | None = json.loads(_fernet().decrypt(sealed)).get(use)
    except InvalidToken:
        return None
    return secret


def _fernet() -> Fernet:
    secret = lasting_secret(settings.SAGE_HOME / SECRET_FILE)
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(secret.encode()).digest()))
