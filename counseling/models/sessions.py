"""Sessions, their turns, and the automatic scores of those turns."""

from typing import Self

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from counseling.engine.protocol import load_protocol
from sage_web.accounts.models import Membership, RandomIdModel, Team
from sage_web.accounts.roles import Permission


class SessionQuerySet(models.QuerySet["Session"]):
    def visible_to(self, member: Membership) -> Self:
        """The one rule for who reads a session. Raters see excerpts through their assignments."""
        if not member.can(Permission.VIEW_SESSIONS):
            return self.none()
        ours = self.filter(team_id=member.team_id)
        if member.can(Permission.VIEW_ALL_SESSIONS):
            return ours
        allowed = Q(owner=member) | Q(therapist=member) | Q(is_example=True)
        if member.can(Permission.SUPERVISE):
            trainees = member.trainees.all()
            allowed |= (
                Q(owner__in=trainees)
                | Q(therapist__in=trainees)
                | Q(has_alert=True)
                | Q(source=Session.Source.SIMULATED)
                # The team's library: what a researcher imported, and no member conducted.
                | Q(source=Session.Source.IMPORTED, owner__is_researcher=True, therapist=None)
            )
        return ours.filter(allowed)

    def real(self) -> Self:
        """Those that can hold a person's own words."""
        return self.exclude(source=Session.Source.SIMULATED)


class Session(RandomIdModel):
    class Source(models.TextChoices):
        CHAT = "chat", "Live chat"
        SIMULATED = "simulated"
        IMPORTED = "imported"

    team = models.ForeignKey(Team, models.CASCADE, related_name="sessions")
    source = models.CharField(max_length=10, choices=Source)
    title = models.CharField(max_length=300)
    date = models.DateField(default=timezone.localdate)
    owner = models.ForeignKey(Membership, models.PROTECT, null=True, related_name="sessions")
    therapist = models.ForeignKey(
        Membership, models.PROTECT, null=True, blank=True, related_name="conducted_sessions"
    )
    case_label = models.CharField(max_length=200, blank=True)
    context = models.TextField(blank=True, help_text="What a reader needs to know of the case.")
    fingerprint = models.CharField(max_length=64, blank=True, db_index=True)  # of an import
    is_example = models.BooleanField(default=False)
    has_alert = models.BooleanField(default=False)  # opens it to all of the team's supervisors

    # How it was generated. All empty for an imported session, unless its file says.
    scheme = models.CharField(max_length=40, blank=True)
    model = models.CharField(max_length=200, blank=True)
    policy = models.CharField(max_length=100, blank=True)
    goal_scorer = models.CharField(max_length=100, blank=True)
    calibration = models.CharField(max_length=20, blank=True)  # its version, if there was one
    experiment_label = models.CharField(max_length=200, blank=True)
    client_label = models.CharField(max_length=200, blank=True)
    client_key = models.CharField(max_length=100, blank=True, db_index=True)  # of a simulated one
    seed = models.BigIntegerField(null=True, blank=True)
    metrics = models.JSONField(default=dict, blank=True)

    in_progress = models.BooleanField(default=False)  # more turns may follow
    created_at = models.DateTimeField(auto_now_add=True)

    objects = SessionQuerySet.as_manager()

    class Meta:
        ordering = ["-date", "-created_at"]
        indexes = [
            models.Index(fields=["team", "-date", "-created_at"], name="newest_sessions"),
            models.Index(  # all that the session list's menus and its count read
                fields=["team", "scheme", "experiment_label", "client_label", "therapist", "id"],
                name="session_menus",
            ),
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("review:transcript", args=[self.pk])


class TurnQuerySet(models.QuerySet["Turn"]):
    def current(self) -> Self:
        """The conversation as it stands, without the replies that were asked for again."""
        return self.filter(replaced=False)

    def in_protocol(self) -> Self:
        """The turns that the counselor's state is built from."""
        return self.current().filter(stage__isnull=False, aside=False)


class Turn(models.Model):
    """One utterance. Its text never changes, so annotations can point into it."""

    class Role(models.TextChoices):
        COUNSELOR = "counselor"
        CLIENT = "client"
        OTHER = "other"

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
    created_at = models.DateTimeField(default=timezone.now)
    message_id = models.UUIDField(null=True, blank=True)  # the browser's, so a resend is noticed

    stage = models.PositiveSmallIntegerField(null=True, blank=True)  # in a chat, empty until read
    transition = models.CharField(max_length=10, blank=True)  # why the stage ended after this turn
    aside = models.BooleanField(default=False)  # in a safety pause, fixed, or cut short
    intention = models.CharField(max_length=40, blank=True)
    memories = models.JSONField(default=list, blank=True)  # that a simulated client drew on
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
    def stage_name(self) -> str:
        return load_protocol().stage(self.stage).name if self.stage else ""


class Score(models.Model):
    """An automatic result for a turn. No row means "not scored", never "nothing found"."""

    class Kind(models.TextChoices):
        GOAL = "goal"
        DISTRESS = "distress"
        RISK = "risk"

    turn = models.ForeignKey(Turn, models.CASCADE, related_name="scores")
    kind = models.CharField(max_length=10, choices=Kind)
    scorer = models.CharField(max_length=100)  # its name and version
    value = models.FloatField(null=True)  # 0 to 1, for a goal or distress
    flagged = models.BooleanField(default=False)  # the goal was met, or a risk was found
    risks = models.JSONField(default=list)  # the categories found

    class Meta:
        constraints = [models.UniqueConstraint(fields=["turn", "kind"], name="one_score_per_kind")]
        indexes = [
            models.Index(
                fields=["turn"], condition=Q(kind="risk", flagged=True), name="flagged_risks"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.kind} score"
