"""Only those of allauth's views that Sage uses, under the names by which allauth looks for them."""

from functools import wraps
from typing import Any

from allauth.account.decorators import reauthentication_required
from allauth.account.views import reauthenticate
from allauth.mfa.base.views import authenticate
from allauth.mfa.recovery_codes import views as codes
from allauth.mfa.totp import views as app
from allauth.mfa.webauthn import views as passkeys
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.urls import URLPattern, path, reverse_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from django.views.generic import TemplateView

from sage_web.accounts.access import View
from sage_web.accounts.views import SignInView
from sage_web.mail import mail_is_configured
from sage_web.signin import addresses, oidc, resetting, views


def _with_mail(view: View) -> View:
    """Hides a view unless Sage has a mail server."""

    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        if not mail_is_configured():
            raise Http404
        return view(request, **kwargs)

    return guarded


def _own(route: str, view: View, name: str) -> URLPattern:
    """A page of the user's own account. It may show a secret, so no disk keeps it."""
    return path(f"account/{route}", never_cache(view), name=name)


_remove_passkey = passkeys.RemoveWebAuthnView.as_view(success_url=reverse_lazy("mfa_index"))

urlpatterns = [
    path("login/", SignInView.as_view(), name="account_login"),  # the same as accounts:login
    path("login/second-factor/", authenticate, name="mfa_authenticate"),
    path("login/cancel/", login_not_required(LogoutView.as_view()), name="cancel_sign_in"),
    path("oidc/<slug:provider_id>/", oidc.leave, name="openid_connect_login"),
    path("oidc/<slug:provider_id>/callback/", oidc.come_back, name="openid_connect_callback"),
    path("password/forgot/", _with_mail(resetting.AskView.as_view()), name="forgot_password"),
    path(
        "password/new/<uidb64>/<token>/",
        _with_mail(resetting.NewPasswordView.as_view()),
        name="new_password",
    ),
    path("team/second-factor/", views.team_rule, name="team_second_factor"),
    _own("", views.account, "account"),
    _own("confirm/", reauthenticate, "account_reauthenticate"),
    _own(
        "sign-in-again/", TemplateView.as_view(template_name="signin/again.html"), "sign_in_again"
    ),
    _own("email/", _with_mail(reauthentication_required(addresses.edit)), "account_email"),
    _own("email/<str:token>/", _with_mail(addresses.confirm), "confirm_address"),
    _own(
        "sign-on/<int:account_id>/disconnect/",
        require_POST(reauthentication_required(views.disconnect)),
        "disconnect",
    ),
    _own("second-factor/", views.second_factor, "mfa_index"),
    _own("app/", app.activate_totp, "mfa_activate_totp"),
    _own("app/remove/", app.deactivate_totp, "mfa_deactivate_totp"),
    _own("passkeys/add/", passkeys.add_webauthn, "mfa_add_webauthn"),
    _own("passkeys/<int:pk>/remove/", _remove_passkey, "mfa_remove_webauthn"),
    _own("recovery-codes/", codes.view_recovery_codes, "mfa_view_recovery_codes"),
    _own("recovery-codes/download/", codes.download_recovery_codes, "mfa_download_recovery_codes"),
    _own("recovery-codes/new/", codes.generate_recovery_codes, "mfa_generate_recovery_codes"),
]
