"""A user's own account, and a team's rule about second factors."""

from contextlib import suppress
from ipaddress import ip_address

from allauth.mfa.models import Authenticator
from allauth.socialaccount.adapter import get_adapter
from allauth.socialaccount.models import SocialAccount
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.shortcuts import get_object_or_404, redirect, render

from sage_web.accounts.access import current_user, requires
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.forms import refusal_shown
from sage_web.signin import actions


def account(request: HttpRequest) -> HttpResponse:
    user = current_user(request)
    connected = {each.provider: each for each in SocialAccount.objects.filter(user=user)}
    providers = get_adapter(request).list_providers(request)
    context = {
        "has_second_factor": Authenticator.objects.filter(user=user).exists(),
        "providers": [(each, connected.get(each.app.provider_id)) for each in providers],
    }
    return render(request, "signin/account.html", context)


def second_factor(request: HttpRequest) -> HttpResponse:
    user = current_user(request)
    factors = Authenticator.objects.filter(user=user).order_by("pk")
    context = {
        "app": factors.filter(type=Authenticator.Type.TOTP).first(),
        "passkeys": factors.filter(type=Authenticator.Type.WEBAUTHN),
        "can_use_passkeys": _has_host_name(request),
        "required_by": user.memberships.active().filter(team__requires_second_factor=True).first(),
    }
    return render(request, "signin/second_factor.html", context)


def _has_host_name(request: HttpRequest) -> bool:
    """Whether the address is a name, since a browser refuses a passkey for a numeric one."""
    with suppress(ValueError):
        ip_address(split_domain_port(request.get_host())[0].strip("[]"))
        return False
    return True


def disconnect(request: HttpRequest, account_id: int) -> HttpResponse:
    user = current_user(request)
    with refusal_shown(request):
        actions.disconnect(
            user=user, account=get_object_or_404(SocialAccount, user=user, pk=account_id)
        )
        messages.success(request, "Disconnected. Sign in with your password from now on.")
    return redirect("account")


@requires(Permission.MANAGE_TEAM)
def team_rule(request: HttpRequest, member: Membership) -> HttpResponse:
    if (choice := request.POST.get("required")) in ("yes", "no"):
        with refusal_shown(request):
            actions.require_second_factor(actor=member, required=choice == "yes")
        return redirect("team_second_factor")
    protected = Authenticator.objects.values("user")
    lacking = list(member.team.members.active().exclude(user__in=protected))
    return render(request, "signin/team_rule.html", {"lacking": lacking})
