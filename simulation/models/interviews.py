"""The ECAs paper's evaluation: interviews in three conditions, and the judge's verdicts."""

from django.core.validators import MaxValueValidator
from django.db import models

from counseling.models import Session
from sage_web.accounts.models import Team
from simulation.models.clients import ClientVersion
from simulation.models.runs import Run


class InterviewRound(Run):
    team = models.ForeignKey(Team, models.CASCADE, related_name="interview_rounds")
    label = models.CharField(max_length=150, help_text="Its sessions are listed under this name.")
    seed = models.PositiveIntegerField(default=1, validators=[MaxValueValidator(2**31 - 1)])
    model = models.CharField(max_length=200)
    judge = models.CharField(max_length=200)

    class Meta(Run.Meta):
        verbose_name = "interview"

    def __str__(self) -> str:
        return self.label


class Interview(models.Model):
    """One client's interview. Its condition is its session's scheme."""

    round = models.ForeignKey(InterviewRound, models.CASCADE, related_name="interviews")
    version = models.ForeignKey(ClientVersion, models.PROTECT, related_name="+")
    session = models.OneToOneField(Session, models.CASCADE, related_name="interview")
    verdict = models.JSONField(null=True)  # a judging.Verdict, once the judge has been asked

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Interview {self.pk}"
