"""Writes to how an account signs in, and to a team's rule about that."""

from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session as Login
from django.core.exceptions import ValidationError
from django.db import transaction
from django.template.loader import render_to_string
from django.utils import timezone

from sage_web.accounts import audit
from sage_web.accounts.deeds import deeds
from sage_web.accounts.models import Membership, Team, User
from sage_web.accounts.roles import Permission
from sage_web.mail import absolute_url
from sage_web.notifications.outbox import queue_mail


@transaction.atomic
def require_second_factor(*, actor: Membership, required: bool) -> None:
    actor.require(Permission.MANAGE_TEAM)
    if required and not Authenticator.objects.filter(user=actor.user).exists():
        raise ValidationError("Set up a second factor of your own first.")
    differing = Team.objects.filter(pk=actor.team_id, requires_second_factor=not required)
    if differing.update(requires_second_factor=required):
        action = "team.require_second_factor" if required else "team.waive_second_factor"
        audit.record(actor, action, actor.team)


@transaction.atomic
def reset_second_factor(user: User) -> bool:
    """Removes a user's second factors and ends their logins. Returns whether they had one."""
    if not Authenticator.objects.filter(user=user).delete()[0]:
        return False
    for login in Login.objects.filter(expire_date__gt=timezone.now()):
        if login.get_decoded().get(SESSION_KEY) == str(user.pk):
            login.delete()
    report(user, "account.reset_second_factor")
    return True


@transaction.atomic
def set_address(*, user: User, address: str) -> None:
    """Takes an address that they have proved, or none. The notice goes to the one before."""
    if address != user.email:
        report(user, "account.set_address" if address else "account.remove_address")
        user.email = address
        user.save(update_fields=["email"])


@transaction.atomic
def disconnect(*, user: User, account: SocialAccount) -> None:
    if not user.has_usable_password():
        raise ValidationError("You have no password, so you could not sign in without it.")
    account.delete()
    report(user, "account.disconnect")


@transaction.atomic
def report(user: User, action: str) -> None:
    """Records a change to the account in each of its teams' logs, and mails its owner."""
    for member in user.memberships.active():
        audit.record(member, action, member)
    facts = {"user": user, "deed": deeds()[action].sentence, "site": absolute_url("/")}
    queue_mail(
        to=user.mail_address,
        subject="Your Sage account has changed",
        body=render_to_string("signin/mail/changed.txt", facts),
        user=user,
    )
