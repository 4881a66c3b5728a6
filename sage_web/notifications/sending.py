"""Sends what the outbox holds, and tries again what fails.

Each change of a delivery is a conditional UPDATE, so any number of workers can do this at once.
"""

import logging
from datetime import timedelta
from typing import Any

from django.dispatch import Signal
from django.utils import timezone

from sage_web.notifications.channels import CHANNELS, Refused, Undelivered
from sage_web.notifications.models import Delivery

logger = logging.getLogger(__name__)

FIRST_PAUSE = timedelta(seconds=15)  # between attempts; it doubles each time
LONGEST_PAUSE = timedelta(minutes=30)
LONGEST_ALERT_PAUSE = timedelta(minutes=1)
HANDING_OVER = timedelta(minutes=2)  # after which its sender counts as dead
REMEMBERED = timedelta(days=30)

attempted = Signal()  # gives `delivery`, once the outcome of an attempt is stored


def send_due(channel: Delivery.Channel) -> None:
    """Sends all that is due. It looks again after each, so an alert waits behind one at most."""
    waiting = Delivery.objects.unfinished().filter(channel=channel).order_by("purpose", "due_at")
    while delivery := waiting.filter(due_at__lte=timezone.now()).first():
        try:
            _attempt(delivery)
        except Undelivered as failure:
            _record_failure(delivery, failure)
        except Exception as error:
            logger.exception("Delivery %s failed", delivery.pk)
            if delivery.state != Delivery.State.SENT:
                reason = f"An unexpected {type(error).__name__} stopped it. The log says where."
                _record_failure(delivery, Undelivered(reason))
        attempted.send_robust(Delivery, delivery=delivery)


def _attempt(delivery: Delivery) -> None:
    # Whether an interrupted message arrived is unknown. Only an alert is worth having twice.
    if delivery.state == Delivery.State.SENDING and delivery.purpose != Delivery.Purpose.ALERT:
        raise Refused("Sage stopped while sending it, so it may not have arrived.")
    if delivery.expires_at < timezone.now():
        raise Refused(delivery.error or "Sage was not running in time to send it.")
    if (body := delivery.body) is None:
        raise Refused("It was written on another machine, and cannot be read here.")
    with CHANNELS[Delivery.Channel(delivery.channel)](delivery) as hand_over:
        if _change(delivery, state=Delivery.State.SENDING, due_at=timezone.now() + HANDING_OVER):
            hand_over(body)
            delivery.state = Delivery.State.SENT
            row = Delivery.objects.filter(pk=delivery.pk)
            row.update(state=delivery.state, sealed_body="", error="")


def _record_failure(delivery: Delivery, failure: Undelivered) -> None:
    logger.warning("Delivery %s: %s", delivery.pk, failure)
    is_alert = delivery.purpose == Delivery.Purpose.ALERT
    longest = LONGEST_ALERT_PAUSE if is_alert else LONGEST_PAUSE
    _change(
        delivery,
        state=Delivery.State.FAILED if isinstance(failure, Refused) else Delivery.State.WAITING,
        attempts=delivery.attempts + 1,
        error=str(failure)[:500],
        due_at=timezone.now() + min(FIRST_PAUSE * 2 ** min(delivery.attempts, 10), longest),
    )


def _change(delivery: Delivery, **values: Any) -> bool:
    """Updates the delivery. Returns False if another worker has changed it since it was read."""
    row = Delivery.objects.filter(pk=delivery.pk, state=delivery.state, due_at=delivery.due_at)
    if changed := bool(row.update(**values)):
        vars(delivery).update(values)
    return changed


def forget_old_deliveries() -> None:
    Delivery.objects.filter(created_at__lt=timezone.now() - REMEMBERED).delete()
