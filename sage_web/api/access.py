"""Turns a request's token into the member that it acts as."""

from typing import cast

from django.core.cache import cache
from django.http import HttpRequest
from django.utils import timezone
from ninja.errors import HttpError
from ninja.security import HttpBearer
from ninja.throttling import BaseThrottle

from sage_web.accounts.models import Invitation, Membership
from sage_web.accounts.roles import Permission
from sage_web.api.models import Token
from sage_web.signin.gate import factor_ids

RATE = 600  # requests a minute, for each token


class TokenAuth(HttpBearer):
    """Authenticates by token alone. Cookies count for nothing, so no request can be forged."""

    def authenticate(self, request: HttpRequest, token: str) -> Token | None:
        tokens = Token.objects.filter(member__in=Membership.objects.active())
        tokens = tokens.select_related("member__user", "member__team")
        found = tokens.filter(secret_hash=Invitation.hash(token)).first()
        if found is None or found.has_expired:
            return None
        if found.member.team.requires_second_factor and not factor_ids(found.member.user):
            raise HttpError(403, "Your team requires a second factor. Sign in, and set one up.")
        if found.is_read_only and request.method != "GET":
            raise HttpError(403, "This token can only read.")
        if found.used_on != timezone.localdate():
            Token.objects.filter(pk=found.pk).update(used_on=timezone.localdate())
        return found


class TokenRate(BaseThrottle):
    """Counts a token's requests in each minute of the clock."""

    def allow_request(self, request: HttpRequest) -> bool:
        key = f"requests:{token_of(request).pk}:{timezone.now():%H%M}"
        count: int = cache.get(key, 0)
        cache.set(key, count + 1, 60)
        return count < RATE

    def wait(self) -> float:
        return 60 - timezone.now().second


def token_of(request: HttpRequest) -> Token:
    return cast(Token, vars(request)["auth"])


def actor(request: HttpRequest, *permissions: Permission) -> Membership:
    member = token_of(request).member
    for permission in permissions:
        member.require(permission)
    return member
