"""Sessions, and who may read them."""

from collections.abc import Callable
from typing import Self

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from counseling.engine.protocol import DEFAULT_PROTOCOL
from counseling.models.cases import Case, in_care_of
from sage_web.accounts.models import Membership, RandomIdModel, Team
from sage_web.accounts.roles import Permission

# What a study or a term does to the rule. `review` adds to both, since this app cannot import it.
OPENED_TO: list[Callable[[Membership], Q]] = []
HIDDEN_FROM: list[Callable[[Membership], "models.QuerySet[Session]"]] = []

# Whether a simulated client, by its key, has a real record. `simulation` adds to it.
REAL_CLIENTS: list[Callable[[str], bool]] = []

# An import with a client's key is no upload, but the published dialogue of a simulated client.
UPLOAD = Q(source="imported", client_key="")


class SessionQuerySet(models.QuerySet["Session"]):
    def visible_to(self, member: Membership, *, despite_blinding: bool = False) -> Self:
        """The one rule for who reads a session. Raters see excerpts through their assignments.

        `despite_blinding` adds those that the member is rating blind. It answers whether they
        could have read a session, and is never for showing one.
        """
        if not member.can(Permission.VIEW_SESSIONS):
            return self.none()
        shared = Session.shared_with.through.objects.filter(membership=member)
        allowed = in_care_of(member) | Q(is_example=True) | Q(pk__in=shared.values("session"))
        if member.can(Permission.SUPERVISE):
            allowed |= Q(has_alert=True) | ~(UPLOAD | Q(source=Session.Source.CHAT))
        if member.can(Permission.DIRECT):
            allowed |= UPLOAD & Q(therapist__in=Membership.objects.supervised())
        if member.can(Permission.VIEW_TEAM_SESSIONS):
            allowed |= ~UPLOAD
        for opened in OPENED_TO:
            allowed |= opened(member)
        sessions = self.filter(allowed, team_id=member.team_id)
        for hidden in () if despite_blinding else HIDDEN_FROM:
            sessions = sessions.exclude(pk__in=hidden(member))
        return sessions

    def shareable_by(self, member: Membership) -> Self:
        """The uploads in the member's care. Whoever is let in cannot pass one on."""
        return self.visible_to(member).filter(UPLOAD, in_care_of(member))

    def uploads(self) -> Self:
        return self.filter(UPLOAD)

    def hold_real_words(self) -> bool:
        """Whether any can hold a person's own words, or was played from a real person's record."""
        if self.exclude(source=Session.Source.SIMULATED).exists():
            return True
        keys = set(self.values_list("client_key", flat=True))
        return any(is_real(key) for is_real in REAL_CLIENTS for key in keys)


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
    shared_with = models.ManyToManyField(Membership, blank=True, related_name="shared_sessions")
    protocol = models.CharField(max_length=100, default=DEFAULT_PROTOCOL)  # whose stages it names
    case = models.ForeignKey(Case, models.RESTRICT, null=True, blank=True, related_name="sessions")
    context = models.TextField(blank=True, help_text="What a reader needs to know of the case.")
    fingerprint = models.CharField(max_length=64, blank=True, db_index=True)  # of an import
    fields = models.JSONField(default=dict, blank=True)  # an imported file’s own
    is_example = models.BooleanField(default=False)
    has_alert = models.BooleanField(default=False)  # opens it to all of the team's supervisors

    # How it was generated. All empty for an imported session, unless its file says.
    scheme = models.CharField(max_length=40, blank=True)
    model = models.CharField(max_length=200, blank=True)
    policy = models.CharField(max_length=100, blank=True)
    goal_scorer = models.CharField(max_length=100, blank=True)
    calibration = models.CharField(max_length=20, blank=True)  # its version, if there was one
    experiment_label = models.CharField(max_length=200, blank=True)
    run = models.UUIDField(null=True, blank=True, db_index=True)  # its experiment or interviews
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
                fields=[
                    *("team", "scheme", "experiment_label", "client_label", "therapist", "id"),
                    *("owner", "source", "client_key", "is_example", "has_alert"),
                ],
                name="session_menus",
            ),
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("review:transcript", args=[self.pk])

    @property
    def case_label(self) -> str:
        return self.case.label if self.case else ""

    @property
    def is_upload(self) -> bool:
        return self.source == self.Source.IMPORTED and not self.client_key
