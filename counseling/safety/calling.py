"""Calls people to a chat's alert by mail and webhook, until a supervisor takes it.

Each function that changes a call takes a chat that `counseling.chat.state.changing` has locked.
A message names the team, and never the person, the chat or the kind of risk.
"""

from collections.abc import Iterable
from enum import StrEnum, auto

from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.utils import timezone

from counseling.models import Chat, Session
from counseling.models.safety import Call
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.notifications.models import Delivery
from sage_web.notifications.outbox import (
    has_sender,
    inbox_link,
    queue_mail,
    queue_webhook,
    withdraw,
)

ALERT = Delivery.Purpose.ALERT


class Reach(StrEnum):
    """How far the messages about a chat's alert have got."""

    NONE = auto()  # there is no address or webhook to try
    SENDING = auto()
    SENT = auto()
    FAILING = auto()


def staff(session: Session, permission: Permission) -> QuerySet[Membership]:
    """The team's members who have this permission, less the person in the chat."""
    team = Membership.objects.who_can(permission).filter(team=session.team_id)
    return team.exclude(sessions=session)


def start_calling(chat: Chat, *, afresh: bool = False) -> None:
    """Tells the nearest people who have an address, unless a call is under way.

    `afresh` is for something new in the chat. It calls again if everyone has been told before.
    """
    if afresh:
        Call.objects.filter(chat=chat, escalated_at__isnull=False).delete()
    call, is_new = Call.objects.get_or_create(chat=chat)
    if is_new:
        supervisors = staff(chat.session, Permission.SUPERVISE)
        own = supervisors.filter(trainees__sessions=chat.pk)
        _tell(call, _addressable(own) or _addressable(supervisors) or _everyone(chat))


def escalate(call: Call) -> None:
    call.escalated_at = timezone.now()
    call.save(update_fields=["escalated_at"])
    _tell(call, _everyone(call.chat))


def stop_calling(chat: Chat) -> None:
    if call := Call.objects.filter(chat=chat).first():
        withdraw(about=call.pk)
        call.delete()


def reach(chat: Chat) -> Reach:
    deliveries = Delivery.objects.filter(about__in=Call.objects.filter(chat=chat).values("pk"))
    if not (found := list(deliveries.only("state", "error"))):
        return Reach.NONE
    if any(delivery.state == Delivery.State.SENT for delivery in found):
        return Reach.SENT
    is_hopeful = has_sender() and not all(delivery.error for delivery in found)
    return Reach.SENDING if is_hopeful else Reach.FAILING


def _tell(call: Call, members: Iterable[Membership]) -> None:
    team = call.chat.session.team
    context = {"call": call, "link": inbox_link(team)}
    headline = "Nobody has taken a risk alert" if call.escalated_at else "A risk alert is waiting"
    for member in members:
        reader = {"team": team, "can_take": member.can(Permission.SUPERVISE)}
        queue_mail(
            to=member.user.mail_address,
            subject=f"Urgent: {headline} in Sage",
            body=render_to_string("counseling/safety/call.txt", context | reader),
            purpose=ALERT,
            team=team,
            about=call.pk,
        )
    # The team's name stays out: a chat service would read markup in it.
    text = render_to_string("counseling/safety/call.txt", context | {"can_take": True})
    queue_webhook(team=team, body=text.strip(), purpose=ALERT, about=call.pk)


def _everyone(chat: Chat) -> list[Membership]:
    permissions = (Permission.SUPERVISE, Permission.DIRECT, Permission.MANAGE_TEAM)
    return _addressable({member for each in permissions for member in staff(chat.session, each)})


def _addressable(members: Iterable[Membership]) -> list[Membership]:
    return [member for member in members if member.user.mail_address]
