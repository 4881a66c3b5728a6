"""How allauth signs someone in, and when it asks them again who they are."""

import time
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from sage_web.accounts.models import User

SIGNED_IN_KEY = "signed_in_at"
TOO_MANY_CODES = "Too many wrong codes. Try again in a quarter of an hour."


class LoginAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    error_messages = DefaultAccountAdapter.error_messages | {
        "too_many_login_attempts": TOO_MANY_CODES,
        "rate_limited": TOO_MANY_CODES,
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        """Refuses allauth's sign-up, since only `join` makes accounts."""
        return False

    def pre_authenticate(self, request: HttpRequest, **credentials: str) -> None:
        """Counts nothing: django-axes counts wrong passwords."""

    def login(self, request: HttpRequest, user: User) -> None:
        super().login(request, user)
        request.session[SIGNED_IN_KEY] = time.time()

    def respond_user_inactive(self, request: HttpRequest, user: User) -> HttpResponse:
        messages.error(request, "This account has been closed.")
        return redirect("accounts:login")

    def is_reauthentication_required(self, **which: object) -> bool:
        """True before any change to how someone signs in, unless they have only just done so."""
        age: float = time.time() - self.request.session.get(SIGNED_IN_KEY, 0)
        return age > settings.ACCOUNT_REAUTHENTICATION_TIMEOUT

    def get_reauthentication_methods(self, user: User) -> list[dict[str, str]]:
        """The password, or for an account that has none, its single sign-on."""
        again = {"id": "sign_in_again", "description": "", "url": reverse("sign_in_again")}
        return super().get_reauthentication_methods(user) or [again]

    def add_message(self, *args: Any, **kwargs: Any) -> None:
        """Shows none of allauth's: `receivers` says what has changed, in Sage's words."""
