"""The page on which a member makes and revokes API tokens."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from sage_web.accounts.access import requires
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.api import actions
from sage_web.api.models import Token
from sage_web.forms import refusal_shown


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="What it is for.")
    days = forms.IntegerField(
        label="Days until it expires", initial=30, min_value=1, max_value=actions.MAX_DAYS
    )
    is_read_only = forms.BooleanField(label="It can only read", initial=True, required=False)


def _listed(member: Membership) -> QuerySet[Token]:
    ours = Token.objects.filter(member__team=member.team).select_related("member__user")
    return ours if member.can(Permission.MANAGE_TEAM) else ours.filter(member=member)


@requires()
def tokens(request: HttpRequest, member: Membership) -> HttpResponse:
    form, secret = TokenForm(request.POST or None), ""
    if form.is_valid():
        with refusal_shown(form):
            secret, form = actions.create_token(actor=member, **form.cleaned_data), TokenForm()
    context = {"form": form, "secret": secret, "tokens": _listed(member)}
    return render(request, "api/tokens.html", context)


@require_POST
@requires()
def revoke(request: HttpRequest, member: Membership, token_id: UUID) -> HttpResponse:
    token = get_object_or_404(_listed(member), pk=token_id)
    actions.revoke_token(actor=member, token=token)
    messages.success(request, f"“{token}” no longer works.")
    return redirect("tokens")
