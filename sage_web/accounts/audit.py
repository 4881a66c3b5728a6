"""Writes the audit log."""

from collections.abc import Iterable
from datetime import timedelta

from django.db import models
from django.utils import timezone

from sage_web.accounts.deeds import WORDING, deeds
from sage_web.accounts.models import AuditEvent, Membership

ONE_READING = timedelta(minutes=10)


def record(actor: Membership, action: str, target: models.Model, **details: object) -> None:
    """Adds an audit row, inside the write's own transaction. `details` must hold no transcript."""
    record_each(actor, action, [target], **details)


def record_each(
    actor: Membership, action: str, targets: Iterable[models.Model], **details: object
) -> None:
    if action not in deeds():
        raise LookupError(f"Give “{action}” a sentence in its package’s {WORDING}.")
    AuditEvent.objects.bulk_create(
        AuditEvent(
            team_id=actor.team_id,
            actor=actor,
            action=action,
            target_type=target._meta.label_lower,
            target_id=str(target.pk),
            details=details,
        )
        for target in targets
    )


def record_reading(actor: Membership, action: str, targets: Iterable[models.Model]) -> None:
    """Logs a reading once in `ONE_READING` for each target, since a page takes many requests."""
    unrecorded = {str(target.pk): target for target in targets}
    recent = AuditEvent.objects.filter(
        target_id__in=unrecorded, at__gt=timezone.now() - ONE_READING, actor=actor, action=action
    )
    for target_id in set(recent.values_list("target_id", flat=True)):
        del unrecorded[target_id]
    record_each(actor, action, unrecorded.values())
