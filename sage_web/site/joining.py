"""Joining a team, which draws on every app."""

from allauth.account.utils import perform_login
from django import forms
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters

from review.studies.examples import create_example_study
from sage_web.accounts.access import TEAM_KEY, current_user
from sage_web.accounts.actions import accept_invitation
from sage_web.accounts.forms import AccountForm, NameForm
from sage_web.accounts.models import Invitation
from sage_web.signin.oidc import Newcomer
from simulation.examples import add_examples


@login_not_required
@sensitive_post_parameters()
@transaction.atomic
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = Invitation.objects.for_token(token).select_related("team").first()
    if invitation is None:
        return render(request, "accounts/link_expired.html", status=404)
    is_new = not request.user.is_authenticated
    newcomer = Newcomer.waiting(request, invitation) if is_new else None
    form = _form(request, newcomer)
    if invitation.team is None:
        form.fields["team_name"] = forms.CharField(
            max_length=150, help_text="Your lab, clinic or course."
        )
    if not form.is_valid():
        context = {"form": form, "invitation": invitation, "newcomer": newcomer}
        return render(request, "accounts/join.html", context)
    user = form.save(commit=False) if isinstance(form, NameForm) else current_user(request)
    member = accept_invitation(
        user=user, invitation=invitation, team_name=form.cleaned_data.get("team_name", "")
    )
    if newcomer:
        newcomer.tie_to(user)
    if invitation.team is None:
        create_example_study(actor=member, sessions=add_examples(actor=member))
    response: HttpResponse = perform_login(request, user) if is_new else redirect("home")
    request.session[TEAM_KEY] = str(member.team_id)
    return response


def _form(request: HttpRequest, newcomer: Newcomer | None) -> forms.BaseForm:
    data = request.POST if request.method == "POST" else None
    if request.user.is_authenticated:
        return forms.Form(data)
    return NameForm(data, instance=newcomer.new_user()) if newcomer else AccountForm(data)
