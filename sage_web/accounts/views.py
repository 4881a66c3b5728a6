"""Signing in with a password, the team's people, and switching between teams."""

from uuid import UUID

from allauth.account.utils import perform_login
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from sage_web.accounts import actions
from sage_web.accounts.access import TEAM_KEY, requires
from sage_web.accounts.forms import InvitationForm, MemberForm, SignInForm
from sage_web.accounts.models import Invitation, Membership
from sage_web.accounts.roles import Permission
from sage_web.forms import refusal_shown

NEW_TOKEN = "invitation"  # in the login's session, until the next page has shown it


class SignInView(LoginView):
    template_name = "accounts/login.html"
    form_class = SignInForm

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        """Passes a right password on to allauth, which asks for any second factor and signs in."""
        user, url = form.get_user(), self.get_success_url()
        if self.request.user.is_authenticated:
            logout(self.request)  # or allauth would take the earlier login for this one
        response: HttpResponse = perform_login(self.request, user, redirect_url=url)
        return response


def _invitations(member: Membership) -> QuerySet[Invitation]:
    waiting = member.team.invitations.open().order_by("expires_at")
    return waiting if member.can(Permission.MANAGE_TEAM) else waiting.filter(invited_by=member)


@requires(Permission.INVITE)
def team(request: HttpRequest, member: Membership) -> HttpResponse:
    form = InvitationForm(request.POST or None, inviter=member)
    if form.is_valid():
        request.session[NEW_TOKEN] = actions.invite(actor=member, **form.cleaned_data)
        return redirect("accounts:team")
    token = request.session.pop(NEW_TOKEN, None)
    context = {
        "form": form,
        "link": token and request.build_absolute_uri(reverse("join", args=[token])),
        "people": member.team.members.active().prefetch_related("trainees__user"),
        "invitations": _invitations(member),
    }
    return render(request, "accounts/team.html", context)


@require_POST
@requires(Permission.INVITE)
def withdraw(request: HttpRequest, member: Membership, invitation_id: UUID) -> HttpResponse:
    invitation = get_object_or_404(_invitations(member), pk=invitation_id)
    actions.withdraw_invitation(actor=member, invitation=invitation)
    messages.success(request, "The link no longer works.")
    return redirect("accounts:team")


@requires(Permission.MANAGE_TEAM)
def edit_member(request: HttpRequest, member: Membership, member_id: UUID) -> HttpResponse:
    person = get_object_or_404(member.team.members.active(), pk=member_id)
    form = MemberForm(request.POST or None, member=person)
    with refusal_shown(request):
        if "remove" in request.POST:
            actions.remove_member(actor=member, member=person)
            messages.success(request, f"{person} was removed. Their work stays with the team.")
        elif form.is_valid():
            actions.change_member(actor=member, member=person, **form.cleaned_data)
            messages.success(request, f"Saved the roles of {person}.")
        else:
            return render(request, "accounts/member.html", {"person": person, "form": form})
        return redirect("home" if person == member else "accounts:team")
    return redirect("accounts:member", member_id)


@requires()
def switch_team(request: HttpRequest, member: Membership, team_id: UUID) -> HttpResponse:
    """Goes home, in another of the user's teams. The menu posts here, and a mail links here."""
    get_object_or_404(member.user.memberships.active(), team_id=team_id)
    request.session[TEAM_KEY] = str(team_id)
    return redirect("home")
