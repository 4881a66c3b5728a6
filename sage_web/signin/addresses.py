"""Adding an email address, which counts once its owner has followed a link that was sent to it."""

from datetime import timedelta

from allauth.core import ratelimit
from django import forms
from django.contrib import messages
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse

from sage_web.accounts.access import current_user
from sage_web.accounts.models import User
from sage_web.mail import absolute_url
from sage_web.notifications.outbox import queue_mail
from sage_web.signin.actions import set_address

LINK_LIFETIME = timedelta(days=1)


class AddressForm(forms.Form):
    email = forms.EmailField(
        label="Email address",
        max_length=254,
        widget=forms.EmailInput({"autocomplete": "email"}),
        help_text="Sage sends a link there, and uses the address once you have followed it.",
    )


def edit(request: HttpRequest) -> HttpResponse:
    user = current_user(request)
    if "remove" in request.POST:
        set_address(user=user, address="")
        messages.success(request, "Sage will send you no more mail.")
        return redirect("account")
    form = AddressForm(request.POST or None)
    if form.is_valid():
        if ratelimit.consume(request, action="manage_email"):
            address = form.cleaned_data["email"]
            _mail_link(user, address)
            messages.success(request, f"Follow the link that is on its way to {address}.")
            return redirect("account")
        form.add_error("email", "Too many links were asked for. Try in a quarter of an hour.")
    return render(request, "signin/address.html", {"form": form})


def confirm(request: HttpRequest, token: str) -> HttpResponse:
    """Sets the link's address. It needs the login, so a mistyped one gives a stranger nothing."""
    user = current_user(request)
    try:
        address = _signer(user).unsign_object(token, max_age=LINK_LIFETIME)
    except signing.BadSignature:
        return render(request, "signin/confirm_address.html", status=404)
    if request.method != "POST":
        return render(request, "signin/confirm_address.html", {"address": address})
    set_address(user=user, address=address)
    messages.success(request, f"Sage will write to you at {address}.")
    return redirect("account")


def _mail_link(user: User, address: str) -> None:
    link = absolute_url(reverse("confirm_address", args=[_signer(user).sign_object(address)]))
    queue_mail(
        to=address,
        subject="Confirm your address for Sage",
        body=render_to_string("signin/mail/confirm_address.txt", {"user": user, "link": link}),
        expires_in=LINK_LIFETIME,
        user=user,
    )


def _signer(user: User) -> signing.TimestampSigner:
    """Signs links for this user alone, which end when their address or password changes."""
    return signing.TimestampSigner(salt=f"address {user.pk} {user.email} {user.password}")
