"""A forgotten password, reset through a mailed link. It signs nobody in."""

from datetime import timedelta
from typing import Any

from allauth.core import ratelimit
from axes.utils import reset as lift_lockout
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import views as auth
from django.contrib.auth.forms import PasswordResetForm, SetPasswordForm
from django.db import transaction
from django.http import HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse, reverse_lazy

from sage_web.accounts.models import User
from sage_web.mail import absolute_url
from sage_web.notifications.outbox import queue_mail
from sage_web.signin.actions import report


class AskForm(PasswordResetForm):
    """Django's reset form, which passes over an account that has only single sign-on."""

    def send_mail(
        self,
        subject_template_name: str,
        email_template_name: str,
        context: dict[str, Any],
        from_email: str | None,
        to_email: str,
        html_email_template_name: str | None = None,
    ) -> None:
        link = absolute_url(reverse("new_password", args=[context["uid"], context["token"]]))
        queue_mail(
            to=to_email,
            subject="Set a new password for Sage",
            body=render_to_string(email_template_name, context | {"link": link}),
            expires_in=timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT),
            user=context["user"],
        )


class AskView(auth.PasswordResetView):
    """Mails a reset link, and answers alike whether or not an account has the address."""

    form_class = AskForm
    template_name = "signin/forgot_password.html"
    email_template_name = "signin/mail/new_password.txt"
    success_url = reverse_lazy("accounts:login")

    def form_valid(self, form: PasswordResetForm) -> HttpResponse:
        address = form.cleaned_data["email"]
        if not ratelimit.consume(self.request, action="reset_password", key=address.casefold()):
            form.add_error("email", "Too many links were asked for. Try in a quarter of an hour.")
            return self.form_invalid(form)
        messages.success(
            self.request,
            f"If an account with a password has the address {address}, a link is on its way there.",
        )
        return super().form_valid(form)


class NewPasswordView(auth.PasswordResetConfirmView):
    template_name = "signin/new_password.html"
    success_url = reverse_lazy("accounts:login")

    @transaction.atomic
    def form_valid(self, form: "SetPasswordForm[User]") -> HttpResponse:
        response = super().form_valid(form)
        lift_lockout(username=form.user.username)
        report(form.user, "account.reset_password")
        messages.success(self.request, "Your new password is set. Sign in with it.")
        return response
