"""Training runs."""

from functools import cached_property

from django.db import models

from counseling.engine.weights import MAX_LABEL
from counseling.models import Policy
from sage_web.accounts.models import Team
from simulation.evaluation.conditions import Conditions
from simulation.models.runs import Run
from simulation.training.history import History
from simulation.training.settings import Settings


class Training(Run):
    team = models.ForeignKey(Team, models.CASCADE, related_name="trainings")
    label = models.CharField(max_length=MAX_LABEL, help_text="The policy takes this name.")
    frozen_settings = models.JSONField()
    frozen_conditions = models.JSONField()
    reported = models.JSONField(default=dict)  # its history, as of the checkpoint
    checkpoint = models.BinaryField(default=b"")  # until it ends
    policy = models.ForeignKey(Policy, models.SET_NULL, null=True, related_name="trainings")

    class Meta(Run.Meta):
        verbose_name = "training run"

    def __str__(self) -> str:
        return self.label

    @cached_property
    def settings(self) -> Settings:
        return Settings.model_validate(self.frozen_settings)

    @cached_property
    def conditions(self) -> Conditions:
        return Conditions.model_validate(self.frozen_conditions)

    @cached_property
    def history(self) -> History:
        return History.model_validate(self.reported)
