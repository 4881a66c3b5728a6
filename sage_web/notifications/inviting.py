"""Mails an invitation to each address on a list."""

from collections.abc import Collection, Sequence
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.template.loader import render_to_string
from django.urls import reverse

from sage_web.accounts.actions import INVITATION_LIFETIME, invite
from sage_web.accounts.models import Invitation, Membership, Team
from sage_web.accounts.roles import Permission
from sage_web.locks import lock
from sage_web.mail import absolute_url, mail_is_configured
from sage_web.notifications.models import Delivery
from sage_web.notifications.outbox import queue_mail

WORTH_SENDING = timedelta(days=3)  # which leaves the link some days to be used


def passed_over(team: Team) -> dict[str, str]:
    """The addresses that need no invitation, each with the reason."""
    invited = team.invitations.open().values_list("email", flat=True)
    reasons = dict.fromkeys(invited, "Already invited")
    for member in team.members.active():
        reasons[(member.user.mail_address or member.user.username).lower()] = "Already a member"
    return reasons


@transaction.atomic
def invite_by_mail(
    *, actor: Membership, addresses: Sequence[str], roles: Collection[str]
) -> list[str]:
    """Invites and returns the new addresses. A link is only mailed, so it proves its address."""
    actor.require(Permission.INVITE)
    if not mail_is_configured():
        raise ValidationError("Sage has no mail server. Create a link for each person instead.")
    lock(actor.team)
    known = passed_over(actor.team)
    new = [address for address in addresses if address not in known]
    for address in new:
        token = invite(actor=actor, roles=roles, email=address)
        invitation = Invitation.objects.for_token(token).get()
        context = {
            "inviter": actor,
            "link": absolute_url(reverse("join", args=[token])),
            "days": INVITATION_LIFETIME.days,
        }
        queue_mail(
            to=address,
            subject=f"Join {actor.team} on Sage",
            body=render_to_string("notifications/mail/invitation.txt", context),
            purpose=Delivery.Purpose.INVITATION,
            expires_in=WORTH_SENDING,
            team=actor.team,
            invitation=invitation,
        )
    return new
