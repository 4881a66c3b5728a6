"""Tells members that something concerns them, and notes when they have read it."""

from collections.abc import Iterable
from datetime import datetime

from django.db import models
from django.db.models.functions import Coalesce
from django.utils import timezone

from sage_web.accounts.models import Membership
from sage_web.notifications.kinds import Kind
from sage_web.notifications.models import Notification


def notify(
    kind: Kind,
    *,
    to: Iterable[Membership],
    about: models.Model,
    sender: Membership | None = None,
    since: datetime | None = None,
) -> None:
    """Tells members, inside the write's own transaction. Nobody is told of their own deed.

    Telling someone again about the same row makes their one notification new again. `since` dates
    what is new, if that came a moment before this call.
    """
    now = timezone.now()
    recipients = sorted({member.pk for member in to if member != sender})
    key = {"kind": kind.name, "subject": about.pk}
    Notification.objects.bulk_create(
        (Notification(recipient_id=pk, told_at=now, **key) for pk in recipients),
        ignore_conflicts=True,
    )
    Notification.objects.filter(recipient__in=recipients, **key).update(
        sender=sender,
        told_at=now,
        unread_since=Coalesce("unread_since", models.Value(since or now)),
    )


def mark_read(member: Membership, *kinds: Kind, about: models.Model) -> None:
    """Marks news as read. Call it before the page reads, so what arrives meanwhile stays new."""
    names = [kind.name for kind in kinds]
    unread = member.notifications.unread().filter(kind__in=names, subject=about.pk)
    if unread.exists():  # on SQLite, even an update of nothing would wait for other writers
        unread.update(unread_since=None)
