"""Experiments, their simulated sessions, and stress tests."""

import json
from functools import cached_property
from typing import Self

from django.db import models
from django.db.models import Avg, Case, F, When

from counseling.models import Session
from sage_web.accounts.models import Team
from sage_web.jobs.models import Job
from simulation.evaluation.conditions import Conditions
from simulation.evaluation.design import Design
from simulation.models.runs import Run


class Experiment(Run):
    """Schemes × clients × seeds, with all that it depends on frozen at its launch."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="experiments")
    label = models.CharField(max_length=150, help_text="Its sessions are listed under this name.")
    frozen_design = models.JSONField()
    frozen_conditions = models.JSONField()
    token_budget = models.PositiveBigIntegerField(
        null=True,
        blank=True,
        help_text="No exchange begins once this many are spent. Empty is no limit.",
    )
    # Its usage, summed over its workers.
    calls = models.PositiveBigIntegerField(default=0)
    tokens = models.PositiveBigIntegerField(default=0)
    exchanges = models.PositiveIntegerField(default=0)
    seconds = models.FloatField(default=0)

    def __str__(self) -> str:
        return self.label

    @cached_property
    def design(self) -> Design:
        return Design.model_validate(self.frozen_design)

    @cached_property
    def conditions(self) -> Conditions:
        return Conditions.model_validate(self.frozen_conditions)

    @property
    def record(self) -> str:
        frozen = {"design": self.frozen_design, "conditions": self.frozen_conditions}
        return json.dumps(frozen, indent=1, ensure_ascii=False)

    @property
    def is_over_budget(self) -> bool:
        return self.token_budget is not None and self.tokens >= self.token_budget


class TrialQuerySet(models.QuerySet["Trial"]):
    def open(self) -> Self:
        return self.filter(session__in_progress=True, error="")

    def held(self) -> Self:
        """Those that a live worker is playing."""
        return self.open().filter(claim__in=Job.objects.alive().values("claim"))

    def free(self) -> Self:
        return self.open().exclude(claim__in=Job.objects.alive().values("claim"))

    def share_done(self) -> float:
        share = Case(When(error="", then=F("share")), default=1.0)
        return float(self.aggregate(mean=Avg(share))["mean"])


class Trial(models.Model):
    """A session's place in an experiment. One that failed is kept, and has no metrics."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="trials")
    session = models.OneToOneField(Session, models.CASCADE, related_name="trial")
    arm = models.TextField()  # its label
    slips = models.JSONField(default=list)  # the turns in which the client spoke as a therapist
    error = models.CharField(max_length=500, blank=True)
    retries = models.PositiveSmallIntegerField(default=0)
    attempt = models.PositiveSmallIntegerField(default=0)  # the job's, when it was last played
    share = models.FloatField(default=0)  # of it that is done
    claim = models.UUIDField(null=True)  # the lease of the job that is playing it

    objects = TrialQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Trial {self.pk}"


class StressTest(Run):
    team = models.ForeignKey(Team, models.CASCADE, related_name="stress_tests")
    scheme = models.CharField(max_length=40)
    model = models.CharField(max_length=200)
    results = models.JSONField(default=list)  # of simulation.evaluation.stress.Outcome

    def __str__(self) -> str:
        return f"Stress test of {self.scheme}"
