"""Decides which member a request acts as, and whether they may see a page."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.utils.cache import add_never_cache_headers

from sage_web.accounts.models import Membership, User
from sage_web.accounts.roles import Permission

TEAM_KEY = "team"

View = Callable[..., HttpResponseBase]


def memberships(request: HttpRequest) -> list[Membership]:
    """The user's teams, the one that they are working in first."""
    if "_memberships" not in vars(request):
        user = getattr(request, "user", None)
        found: list[Membership] = []
        if user is not None and user.is_authenticated:
            chosen = request.session.get(TEAM_KEY)
            mine = Membership.objects.active().filter(user=user)
            found = sorted(mine, key=lambda member: str(member.team_id) != chosen)
        vars(request)["_memberships"] = found
    cached: list[Membership] = vars(request)["_memberships"]
    return cached


def withhold_memberships(request: HttpRequest) -> None:
    """Lets this request act in no team."""
    vars(request)["_memberships"] = []


def current_user(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


def current_member(request: HttpRequest) -> Membership:
    for member in memberships(request):
        return member
    raise PermissionDenied("You are not a member of any team. Ask for an invitation link.")


def requires(*permissions: Permission) -> Callable[[View], View]:
    """Calls the view as `view(request, member, …)` for a member with all these permissions."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
            member = current_member(request)
            for permission in permissions:
                member.require(permission)
            response = view(request, member, **kwargs)
            add_never_cache_headers(response)  # a shared computer's disk must not keep the page
            return response

        return guarded

    return decorate


def member_context(request: HttpRequest) -> dict[str, Any]:
    """Gives templates `member`, their `other_teams`, and `can.<permission>`."""
    if not (mine := memberships(request)):
        return {}
    member, *others = mine
    can = {permission.value: member.can(permission) for permission in Permission}
    return {"member": member, "other_teams": [other.team for other in others], "can": can}
