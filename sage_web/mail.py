"""Whether Sage can send mail, and how a message links back to it."""

from django.conf import settings
from django.http import HttpRequest


def mail_is_configured() -> bool:
    return bool(settings.EMAIL_HOST)


def mail_context(request: HttpRequest) -> dict[str, bool]:
    """Gives templates `mail_is_configured`."""
    return {"mail_is_configured": mail_is_configured()}


def absolute_url(path: str) -> str:
    """The address for a link in a message. It never trusts a request's Host header."""
    return f"{settings.SAGE_LINK_URL}{path}"
