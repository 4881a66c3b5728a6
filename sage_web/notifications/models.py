"""What a member has been told, and the messages that carry it out of Sage."""

from datetime import timedelta
from typing import Self
from urllib.parse import urlsplit

from django.db import models
from django.db.models import Q
from django.utils import timezone

from sage_web.accounts.models import Invitation, Membership, RandomIdModel, Team, User
from sage_web.accounts.roles import Permission
from sage_web.sealing import seal, unseal

OVERDUE = timedelta(minutes=5)


class NotificationQuerySet(models.QuerySet["Notification"]):
    def unread(self) -> Self:
        return self.filter(unread_since__isnull=False)


class Notification(RandomIdModel):
    """That something concerns a member. It holds no text, so it can give none away."""

    recipient = models.ForeignKey(Membership, models.CASCADE, related_name="notifications")
    kind = models.CharField(max_length=40)
    subject = models.UUIDField()  # the id of a row that its kind knows how to find
    sender = models.ForeignKey(Membership, models.SET_NULL, null=True, related_name="+")
    told_at = models.DateTimeField()  # the last time
    unread_since = models.DateTimeField(null=True)

    objects = NotificationQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["recipient", "kind", "subject"], name="told_once")
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.subject}"


class DeliveryQuerySet(models.QuerySet["Delivery"]):
    def unfinished(self) -> Self:
        return self.filter(state__in=Delivery.UNFINISHED)

    def troubled(self) -> Self:
        """Those that have failed, are being tried again, or that no worker has picked up."""
        overdue = Q(state__in=Delivery.UNFINISHED, due_at__lt=timezone.now() - OVERDUE)
        return self.filter(overdue | ~Q(error=""))

    def visible_to(self, member: Membership) -> Self:
        """A member's own invitations, a supervisor's alerts, and for a manager all of the team's.

        Mail that belongs to no team, such as a digest, counts for each team of its recipient.
        """
        ours = Q(team=member.team_id)
        if member.can(Permission.MANAGE_TEAM):
            users = member.team.members.active().values("user")
            return self.filter(ours | Q(team=None, user__in=users))
        allowed = Q(invitation__invited_by=member)
        if member.can(Permission.SUPERVISE):
            allowed |= Q(purpose=Delivery.Purpose.ALERT)
        return self.filter(ours, allowed)


class Delivery(RandomIdModel):
    """One mail or webhook call. Its row is the truth about whether it has gone."""

    class Channel(models.TextChoices):
        MAIL = "mail"
        WEBHOOK = "webhook"

    class Purpose(models.IntegerChoices):
        """What a delivery is for, in the order in which they are sent."""

        ALERT = 1, "Risk alert"
        ACCOUNT = 2, "Account mail"
        TEST = 3, "Test"
        INVITATION = 4, "Invitation"
        DIGEST = 5, "Daily digest"

    class State(models.TextChoices):
        WAITING = "waiting"
        SENDING = "sending"  # the other side may already have it
        SENT = "sent"
        FAILED = "failed"

    UNFINISHED = (State.WAITING, State.SENDING)

    channel = models.CharField(max_length=10, choices=Channel, default=Channel.MAIL)
    purpose = models.PositiveSmallIntegerField(choices=Purpose)
    team = models.ForeignKey(Team, models.CASCADE, null=True, related_name="deliveries")
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    invitation = models.ForeignKey(Invitation, models.CASCADE, null=True, related_name="deliveries")
    about = models.UUIDField(null=True, db_index=True)  # the id of what occasioned it

    address = models.EmailField(blank=True)  # a webhook's is read from the team when it is called
    subject = models.CharField(max_length=300, blank=True)
    sealed_body = models.TextField(blank=True)  # until it is sent, since a link can sign someone in

    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.CharField(max_length=500, blank=True)  # of the last attempt
    is_dismissed = models.BooleanField(default=False)  # its failure, from the inbox
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()  # after which it is no use to anyone

    objects = DeliveryQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]
        indexes = [models.Index(fields=["state", "due_at"], name="due_deliveries")]
        verbose_name_plural = "deliveries"

    def __str__(self) -> str:
        return f"{self.get_purpose_display()} to {self.address or 'the webhook'}"

    @property
    def is_overdue(self) -> bool:
        return self.state in self.UNFINISHED and self.due_at < timezone.now() - OVERDUE

    @property
    def can_be_resent(self) -> bool:
        """False of an alert, which may have been taken since, and goes to others by itself."""
        return self.purpose != self.Purpose.ALERT and timezone.now() < self.expires_at

    @property
    def body(self) -> str | None:
        """The message, or None if another installation sealed it."""
        return unseal(self.sealed_body, str(self.pk))

    @body.setter
    def body(self, text: str) -> None:
        self.sealed_body = seal(text, str(self.pk))


class Digest(models.Model):
    """Whether a user wants the daily mail, and when they last had it."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="digest")
    is_wanted = models.BooleanField(default=True)
    considered_on = models.DateField(null=True)
    sent_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Digest of user {self.pk}"


class AlertSettings(models.Model):
    """How a team's urgent alerts leave Sage."""

    team = models.OneToOneField(Team, models.CASCADE, primary_key=True, related_name="+")
    wait_minutes = models.PositiveSmallIntegerField(default=10)  # before others are told
    sealed_webhook = models.TextField(blank=True)

    class Meta:
        verbose_name_plural = "alert settings"

    def __str__(self) -> str:
        return f"Alert settings of team {self.pk}"

    @classmethod
    def of(cls, team: Team) -> "AlertSettings":
        return cls.objects.filter(team=team).first() or cls(team=team)

    @property
    def webhook(self) -> str | None:
        """Its address. None if another installation sealed it."""
        return unseal(self.sealed_webhook, str(self.pk))

    @webhook.setter
    def webhook(self, url: str) -> None:
        self.sealed_webhook = seal(url, str(self.pk))

    @property
    def webhook_host(self) -> str:
        """The one part of the address that is no secret."""
        return urlsplit(self.webhook or "").hostname or ""
