"""Cases: one real client's sessions, and who may open their record."""

from typing import Self

from django.db import models
from django.db.models import Q
from django.urls import reverse

from sage_web.accounts.models import Membership, RandomIdModel, Team
from sage_web.accounts.roles import Permission


def in_care_of(member: Membership) -> Q:
    """True of a session or case whose owner or therapist is the member, or a trainee of theirs."""
    theirs = Q(owner=member) | Q(therapist=member)
    if member.can(Permission.SUPERVISE):
        trainees = member.trainees.all()
        theirs |= Q(owner__in=trainees) | Q(therapist__in=trainees)
    return theirs


class CaseQuerySet(models.QuerySet["Case"]):
    def kept_by(self, member: Membership) -> Self:
        """Those that the member may change."""
        if not member.can(Permission.IMPORT):
            return self.none()
        return self.filter(in_care_of(member), team_id=member.team_id)

    def visible_to(self, member: Membership) -> Self:
        """The one rule for who opens a case. Its sessions each keep their own rule."""
        if not member.can(Permission.DIRECT):
            return self.kept_by(member)
        directed = Q(therapist__in=Membership.objects.supervised())
        return self.filter(in_care_of(member) | directed, team_id=member.team_id)


class Case(RandomIdModel):
    class Consent(models.TextChoices):
        UNKNOWN = "", "Not recorded"
        SUPERVISION = "supervision", "Recording and supervision"
        RESEARCH = "research", "Recording, supervision and research"
        WITHDRAWN = "withdrawn", "Withdrawn"

    team = models.ForeignKey(Team, models.CASCADE, related_name="cases")
    label = models.CharField(max_length=200)
    therapist = models.ForeignKey(Membership, models.PROTECT, null=True, related_name="cases")
    # Whoever brought it in, for as long as it has no therapist.
    owner = models.ForeignKey(Membership, models.PROTECT, null=True, related_name="+")
    consent = models.CharField(max_length=12, choices=Consent, blank=True)
    consent_on = models.DateField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = CaseQuerySet.as_manager()

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(therapist=None) | Q(owner=None), name="case_has_one_keeper"
            ),
        ]

    def __str__(self) -> str:
        """Names it without its label, which could name the client in the audit log."""
        return f"Case {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("review:case", args=[self.pk])

    @property
    def keeper(self) -> Membership | None:
        return self.therapist or self.owner


NO_RESEARCH = (Case.Consent.SUPERVISION, Case.Consent.WITHDRAWN)
