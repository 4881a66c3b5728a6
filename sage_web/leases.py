"""A claim on a row's work, which one thread holds at a time and loses if it falls silent."""

import logging
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from typing import ClassVar, Self, TypeVar
from uuid import UUID, uuid4

from django.db import DatabaseError, connection, models
from django.utils import timezone

logger = logging.getLogger(__name__)

HEARTBEAT = timedelta(seconds=3)


class Leased(models.Model):
    """A row whose work can be claimed. Clearing `claim` takes the work from its holder."""

    SILENCE: ClassVar[timedelta]  # without a heartbeat, after which the holder counts as dead

    claim = models.UUIDField(null=True)
    heartbeat_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True


Row = TypeVar("Row", bound=Leased)


class LeasedQuerySet(models.QuerySet[Row]):
    def alive(self) -> Self:
        """Those that someone is at right now."""
        return self.filter(
            claim__isnull=False, heartbeat_at__gt=timezone.now() - self.model.SILENCE
        )

    def silent(self) -> Self:
        return self.filter(heartbeat_at__lte=timezone.now() - self.model.SILENCE)

    @contextmanager
    def leased(self, **changes: object) -> Iterator[UUID | None]:
        """Claims these rows by one conditional UPDATE, and keeps their heartbeat during the block.

        Gives the claim, or None if no row matched, as when another thread was quicker. The holder
        checks the claim with each write, and clears it with the last.
        """
        claim, done = uuid4(), threading.Event()
        won = self.update(claim=claim, heartbeat_at=timezone.now(), **changes)
        if won and not connection.in_atomic_block:  # or no other connection sees the claim
            ours = self.model._base_manager.filter(claim=claim)
            threading.Thread(target=_beat, args=[ours, done], daemon=True).start()
        try:
            yield claim if won else None
        finally:
            done.set()


def _beat(rows: models.QuerySet[Row], done: threading.Event) -> None:
    while not done.wait(HEARTBEAT.total_seconds()):
        try:
            with closing(connection):
                rows.update(heartbeat_at=timezone.now())
        except DatabaseError as error:
            logger.warning("A heartbeat was missed: %s", type(error).__name__)
