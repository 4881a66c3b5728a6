"""Queues mail and webhook calls. Call these inside the write that occasions them."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.urls import reverse
from django.utils import timezone

from sage_web.accounts.models import Team
from sage_web.jobs.models import Queue, Worker
from sage_web.mail import absolute_url, mail_is_configured
from sage_web.notifications.models import AlertSettings, Delivery

LIFETIME = timedelta(days=1)


def queue_mail(
    *,
    to: str,
    subject: str,
    body: str,
    purpose: Delivery.Purpose = Delivery.Purpose.ACCOUNT,
    expires_in: timedelta = LIFETIME,
    **belongs_to: Any,
) -> None:
    """Queues a mail, if there is a mail server and an address. It must hold no clinical text.

    `belongs_to` gives its `team`, `user` or `invitation`, which decide who sees a failure, and
    what it is `about`, by which it can be withdrawn.
    """
    if to and mail_is_configured():
        _queue(Delivery(purpose=purpose, address=to, **belongs_to), subject, body, expires_in)


def queue_webhook(
    *, team: Team, body: str, purpose: Delivery.Purpose, about: UUID | None = None
) -> None:
    """Queues a call to the team's webhook, if it has one."""
    if AlertSettings.of(team).sealed_webhook:
        call = Delivery(channel=Delivery.Channel.WEBHOOK, purpose=purpose, team=team, about=about)
        _queue(call, "", body, LIFETIME)


def withdraw(*, about: UUID) -> None:
    """Stops what has not gone yet. Whatever has had an error stays, for someone to see."""
    waiting = Delivery.objects.filter(about=about, state=Delivery.State.WAITING)
    waiting.exclude(error="").update(state=Delivery.State.FAILED)
    waiting.delete()


def has_sender() -> bool:
    """Whether the worker that empties the outbox is running."""
    return Worker.objects.alive().filter(queue=Queue.QUICK).exists()


def inbox_link(team: Team) -> str:
    return absolute_url(reverse("notifications:open", args=[team.pk]))


def _queue(delivery: Delivery, subject: str, body: str, expires_in: timedelta) -> None:
    delivery.subject = " ".join(subject.split())[:300]  # a line break would start another header
    delivery.body, delivery.due_at = body, timezone.now()
    delivery.expires_at = delivery.due_at + expires_in
    delivery.save()
