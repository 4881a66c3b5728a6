"""Single sign-on through OpenID Connect. An identity opens only the account that it is tied to."""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any, NoReturn, Self
from urllib.parse import urlsplit

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter, get_adapter
from allauth.socialaccount.models import SocialAccount, SocialLogin
from allauth.socialaccount.providers.base import AuthError, AuthProcess
from allauth.socialaccount.providers.openid_connect import views as openid
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import Resolver404, resolve, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from requests import RequestException

from sage_web.accounts.models import Invitation, User

logger = logging.getLogger(__name__)

NEWCOMER_KEY = "newcomer"


@dataclass(frozen=True)
class Newcomer:
    """Someone whom a provider has vouched for, until they finish the invitation's form."""

    invitation_id: str
    provider: str
    provider_name: str
    uid: str
    name: str
    username: str
    address: str  # empty unless the provider has verified it

    @classmethod
    def waiting(cls, request: HttpRequest, invitation: Invitation) -> Self | None:
        kept = request.session.get(NEWCOMER_KEY)
        if not kept or kept["invitation_id"] != str(invitation.pk):
            return None
        taken = SocialAccount.objects.filter(provider=kept["provider"], uid=kept["uid"])
        return None if taken.exists() else cls(**kept)

    def new_user(self) -> User:
        user = User(name=self.name, username=self.username, email=self.address)
        user.set_unusable_password()
        return user

    def tie_to(self, user: User) -> None:
        SocialAccount.objects.create(user=user, provider=self.provider, uid=self.uid)


class Provider(OpenIDConnectProvider):  # type: ignore[misc]
    def extract_uid(self, data: dict[str, Any]) -> str:
        """Joins issuer and subject, since a subject is unique only at its issuer."""
        identity = f"{self.app.settings['server_url']} {super().extract_uid(data)}"
        return hashlib.sha256(identity.encode()).hexdigest()

    def extract_extra_data(self, data: dict[str, Any]) -> dict[str, Any]:
        """Stores none of the provider's claims."""
        return {}


class ProviderAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def populate_user(
        self, request: HttpRequest, sociallogin: SocialLogin, data: dict[str, str | None]
    ) -> User:
        """What the invitation's form suggests. This user is never saved."""
        user: User = sociallogin.user
        user.name = data.get("name") or ""
        user.username = data.get("username") or data.get("email") or ""
        return user

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        """Lets allauth go on only to sign a known identity in, or to connect a free one."""
        name = sociallogin.provider.name
        if sociallogin.state.get("process") == AuthProcess.CONNECT:
            if sociallogin.is_existing and sociallogin.user != request.user:
                _refuse(request, f"That {name} account is connected to someone else in Sage.")
        elif not sociallogin.is_existing:
            _send_to_invitation(request, sociallogin)

    def on_authentication_error(
        self,
        request: HttpRequest,
        provider: Provider,
        error: str | None = None,
        exception: Exception | None = None,
        extra_context: dict[str, Any] | None = None,
    ) -> NoReturn:
        back = (extra_context or {}).get("state", {}).get("next", "")
        if error == AuthError.CANCELLED:
            _refuse(request, f"Signing in with {provider.name} was cancelled or not allowed.", back)
        logger.warning("Signing in with %s failed", provider.app.provider_id, exc_info=exception)
        trouble = f"Signing in with {provider.name} did not work. Try again"
        _refuse(request, f"{trouble}, and if it still fails, tell whoever runs Sage.", back)

    def get_connect_redirect_url(self, request: HttpRequest, account: SocialAccount) -> str:
        return reverse("account")


@login_not_required
@require_POST
@never_cache
def leave(request: HttpRequest, provider_id: str) -> HttpResponse:
    """A page that goes on to the provider.

    After a form, a browser holds every redirect to `form-action`, and a provider may pass people
    on to hosts that Sage cannot know.
    """
    url = _reaching(openid.login, request, provider_id)["Location"]
    response = render(request, "signin/leaving.html", {"url": url})
    response["Refresh"] = f"0; url={url}"
    return response


@login_not_required
@never_cache
def come_back(request: HttpRequest, provider_id: str) -> HttpResponse:
    return _reaching(openid.callback, request, provider_id)


def _reaching(view: Callable[..., HttpResponse], request: HttpRequest, name: str) -> HttpResponse:
    """Calls one of allauth's views, which do not expect a provider to be down."""
    try:
        return view(request, name)
    except RequestException as error:
        adapter: ProviderAdapter = get_adapter(request)
        provider, state = adapter.get_provider(request, name), request.POST.dict()
        adapter.on_authentication_error(request, provider, None, error, {"state": state})


def _send_to_invitation(request: HttpRequest, sociallogin: SocialLogin) -> NoReturn:
    name, back = sociallogin.provider.name, sociallogin.state.get("next", "")
    token = _invitation_token(back)
    invitation = Invitation.objects.for_token(token).first()
    if invitation is None or request.user.is_authenticated:
        _refuse(
            request,
            f"No account in Sage is connected to that {name} account. If you have one, sign in "
            f"with its password and connect {name} under “Your account”. If not, ask your team "
            "for an invitation.",
        )
    verified = [address.email for address in sociallogin.email_addresses if address.verified]
    newcomer = Newcomer(
        invitation_id=str(invitation.pk),
        provider=sociallogin.account.provider,
        provider_name=name,
        uid=sociallogin.account.uid,
        name=sociallogin.user.name,
        username=sociallogin.user.username,
        address=verified[0] if verified else "",
    )
    request.session.cycle_key()
    request.session[NEWCOMER_KEY] = asdict(newcomer)
    raise ImmediateHttpResponse(redirect("join", token))


def _invitation_token(url: str) -> str:
    """The token of an invitation's link, or nothing for another address."""
    with suppress(Resolver404, ValueError):
        if (route := resolve(urlsplit(url).path)).view_name == "join":
            return str(route.kwargs["token"])
    return ""


def _refuse(request: HttpRequest, reason: str, back: str = "") -> NoReturn:
    messages.error(request, reason)
    if token := _invitation_token(back):
        raise ImmediateHttpResponse(redirect("join", token))
    page = "account" if request.user.is_authenticated else "accounts:login"
    raise ImmediateHttpResponse(redirect(page))
