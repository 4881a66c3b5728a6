"""The address at which a user may be mailed."""

from sage_web.accounts.models import User


def address_of(user: User) -> str:
    """A user's mail address, or nothing until they have followed a link that was sent to it."""
    return user.email if user.is_active else ""
