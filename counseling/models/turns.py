"""The turns of a session."""

from typing import Self

from django.db import models
from django.utils import timezone

from counseling.engine.protocol import load_protocol
from counseling.models.sessions import Session
from sage_web.accounts.models import Membership


class TurnQuerySet(models.QuerySet["Turn"]):
    def current(self) -> Self:
        """The conversation as it stands, without the replies that were asked for again."""
        return self.filter(replaced=False)

    def in_protocol(self) -> Self:
        """The turns that the counselor's state is built from."""
        return self.current().filter(stage__isnull=False, aside=False)

    def screenable(self) -> Self:
        """Those that the risk screen reads: all but the counselor's."""
        return self.exclude(role=Turn.Role.COUNSELOR)


class Turn(models.Model):
    """One utterance. Only `review.correcting` changes one, and moves what points into it."""

    class Role(models.TextChoices):
        COUNSELOR = "counselor"
        CLIENT = "client"
        OTHER = "other"
        UNKNOWN = "unknown"  # the file does not say who spoke

    class Author(models.TextChoices):
        PERSON = "person"
        MODEL = "model"
        SUPERVISOR = "supervisor"
        FIXED = "fixed", "Fixed response"

    session = models.ForeignKey(Session, models.CASCADE, related_name="turns")
    position = models.PositiveIntegerField()  # from 1
    role = models.CharField(max_length=10, choices=Role)
    speaker = models.CharField(max_length=200, blank=True)  # an imported file's own label
    text = models.TextField()
    author = models.CharField(max_length=10, choices=Author, default=Author.PERSON)
    written_by = models.ForeignKey(
        Membership, models.PROTECT, null=True, blank=True, related_name="+"
    )
    start = models.FloatField(null=True, blank=True)  # seconds into a recording
    end = models.FloatField(null=True, blank=True)
    words = models.JSONField(default=list, blank=True)  # [begin, stop, start, end, doubtful] each
    revision = models.PositiveIntegerField(null=True, blank=True)  # that last corrected it
    created_at = models.DateTimeField(default=timezone.now)
    message_id = models.UUIDField(null=True, blank=True)  # the browser's, so a resend is noticed

    stage = models.PositiveSmallIntegerField(null=True, blank=True)  # in a chat, empty until read
    transition = models.CharField(max_length=10, blank=True)  # why the stage ended after this turn
    aside = models.BooleanField(default=False)  # in a safety pause, fixed, or cut short
    intention = models.CharField(max_length=40, blank=True)
    memories = models.JSONField(default=list, blank=True)  # that a simulated client drew on
    fields = models.JSONField(default=dict, blank=True)  # an imported file’s own
    replaced = models.BooleanField(default=False)

    objects = TurnQuerySet.as_manager()

    class Meta:
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint(fields=["session", "position"], name="one_turn_per_position"),
        ]

    def __str__(self) -> str:
        return f"Turn {self.position}"

    @property
    def is_screenable(self) -> bool:
        return self.role != Turn.Role.COUNSELOR

    @property
    def stage_name(self) -> str:
        return load_protocol(self.session.protocol).stage(self.stage).name if self.stage else ""
