"""What members change about their messages and their team's alerts."""

from datetime import datetime

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils import timezone

from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.locks import lock
from sage_web.notifications.kinds import Kind
from sage_web.notifications.models import AlertSettings, Delivery, DeliveryQuerySet, Digest
from sage_web.notifications.outbox import queue_mail, queue_webhook

TEST_SUBJECT = "A test from Sage"
TEST_BODY = "This is a test from Sage. Risk alerts will arrive in the same way."


def mark_all_read(*, actor: Membership, kind: Kind, up_to: datetime) -> None:
    """Marks news as read. What has arrived since the page was drawn stays new."""
    actor.notifications.filter(kind=kind.name, told_at__lte=up_to).update(unread_since=None)


@transaction.atomic
def set_digest(*, actor: Membership, is_wanted: bool) -> None:
    Digest.objects.update_or_create({"is_wanted": is_wanted}, user=actor.user)
    if not is_wanted:
        Delivery.objects.filter(user=actor.user, purpose=Delivery.Purpose.DIGEST).delete()
    audit.record(actor, "digest.on" if is_wanted else "digest.off", actor)


@transaction.atomic
def set_wait(*, actor: Membership, minutes: int) -> None:
    stored = _held_settings(actor)
    stored.wait_minutes = minutes
    stored.save()
    audit.record(actor, "alerts.wait", actor.team, minutes=minutes)


@transaction.atomic
def set_webhook(*, actor: Membership, url: str) -> None:
    """Sets the team's webhook. An empty address removes it."""
    stored = _held_settings(actor)
    stored.webhook = url
    stored.save()
    if url:
        audit.record(actor, "webhook.set", actor.team, host=stored.webhook_host)
    else:
        audit.record(actor, "webhook.remove", actor.team)


@transaction.atomic
def send_test(*, actor: Membership) -> None:
    """Sends a test to the actor's own address and the team's webhook, where there are any."""
    actor.require(Permission.MANAGE_TEAM)
    test, team = Delivery.Purpose.TEST, actor.team
    queue_mail(
        to=actor.user.mail_address, subject=TEST_SUBJECT, body=TEST_BODY, purpose=test, team=team
    )
    queue_webhook(team=team, body=TEST_BODY, purpose=test)
    audit.record(actor, "alerts.test", team)


@transaction.atomic
def resend(*, actor: Membership, delivery: Delivery) -> None:
    failed = _failed(actor, delivery)
    if not delivery.can_be_resent:
        raise ValidationError("It is too late to send that message.")
    if failed.update(state=Delivery.State.WAITING, attempts=0, error="", due_at=timezone.now()):
        audit.record(actor, "delivery.resend", delivery)


@transaction.atomic
def dismiss(*, actor: Membership, delivery: Delivery) -> None:
    if _failed(actor, delivery).update(is_dismissed=True, sealed_body=""):
        audit.record(actor, "delivery.dismiss", delivery)


def _held_settings(actor: Membership) -> AlertSettings:
    actor.require(Permission.MANAGE_TEAM)
    lock(actor.team)
    return AlertSettings.of(actor.team)


def _failed(actor: Membership, delivery: Delivery) -> DeliveryQuerySet:
    if not Delivery.objects.visible_to(actor).contains(delivery):
        raise PermissionDenied
    return Delivery.objects.filter(pk=delivery.pk, state=Delivery.State.FAILED, is_dismissed=False)
