"""Follows what allauth does to an account: notes it in the login, the audit log and the page."""

from allauth.mfa import signals as mfa
from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.signals import social_account_added
from django.contrib import messages
from django.http import HttpRequest

from sage_web.accounts.models import User
from sage_web.signin.actions import report
from sage_web.signin.gate import PASSED_KEY, factor_ids

Type = Authenticator.Type

ADDED = {
    Type.TOTP: ("account.add_app", "Your authenticator app is set up."),
    Type.WEBAUTHN: ("account.add_passkey", "Your passkey is set up."),
}
REMOVED = {
    Type.TOTP: ("account.remove_app", "The authenticator app was removed."),
    Type.WEBAUTHN: ("account.remove_passkey", "The passkey was removed."),
}


def connect() -> None:
    mfa.authenticator_used.connect(_used)
    mfa.authenticator_added.connect(_added)
    mfa.authenticator_removed.connect(_removed)
    mfa.authenticator_reset.connect(_codes_renewed)
    social_account_added.connect(_connected)


def _used(request: HttpRequest, user: User, authenticator: Authenticator, **_: object) -> None:
    request.session[PASSED_KEY] = [authenticator.pk]
    if authenticator.type == Type.RECOVERY_CODES:
        authenticator.refresh_from_db()
        left = len(authenticator.wrap().get_unused_codes())
        report(user, "account.use_code")
        messages.warning(request, f"That recovery code is now spent. You have {left} left.")


def _added(request: HttpRequest, user: User, authenticator: Authenticator, **_: object) -> None:
    if authenticator.type in ADDED:
        request.session.cycle_key()  # a copy of the old cookie has passed nothing
        _changed(request, user, *ADDED[authenticator.type])


def _removed(request: HttpRequest, user: User, authenticator: Authenticator, **_: object) -> None:
    if authenticator.type in REMOVED:
        _changed(request, user, *REMOVED[authenticator.type])


def _codes_renewed(request: HttpRequest, user: User, **_: object) -> None:
    _changed(request, user, "account.renew_codes", "Your earlier codes no longer work.")


def _changed(request: HttpRequest, user: User, action: str, message: str) -> None:
    """Notes a change of factors. This login stays good; one that passed a removed factor ends."""
    request.session[PASSED_KEY] = factor_ids(user)
    report(user, action)
    messages.success(request, message)


def _connected(request: HttpRequest, sociallogin: SocialLogin, **_: object) -> None:
    report(sociallogin.user, "account.connect")
    messages.success(request, f"You can now sign in with {sociallogin.provider.name}.")
