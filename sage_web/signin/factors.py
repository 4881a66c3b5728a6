"""How allauth stores and words second factors."""

import base64
import logging

from allauth.mfa.adapter import DefaultMFAAdapter
from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from sage_web.accounts.models import User

logger = logging.getLogger(__name__)


class UnreadableSecretError(Exception):
    """An authenticator's secret was stored under another secret key."""


class FactorAdapter(DefaultMFAAdapter):  # type: ignore[misc]
    error_messages = DefaultMFAAdapter.error_messages | {
        "incorrect_code": "That code is wrong, too old, or has been used. Try the next one.",
    }

    def encrypt(self, text: str) -> str:
        return _cipher().encrypt(text.encode()).decode()

    def decrypt(self, encrypted_text: str) -> str:
        try:
            return _cipher().decrypt(encrypted_text).decode()
        except InvalidToken:
            logger.error("A second factor was set up under another SAGE_SECRET_KEY.")
            raise UnreadableSecretError from None

    def get_totp_label(self, user: User) -> str:
        return user.username

    def generate_authenticator_name(self, user: User, type: str) -> str:
        return "Passkey"


def _cipher() -> Fernet:
    """The cipher made from the secret key, which lies outside the database and is backed up."""
    key = salted_hmac("second factors", "", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))
