"""A team's trained policies. The simulation app adds them, and picks the one for chat."""

from functools import cached_property

from django.db import models
from django.db.models import Q

from counseling.engine.weights import Weights
from sage_web.accounts.models import RandomIdModel, Team


class Policy(RandomIdModel):
    """A team's trained policy. Its weights never change, since sessions name it."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="policies")
    name = models.CharField(max_length=100)
    file = models.BinaryField()  # safetensors, with the card in its header
    in_chat = models.BooleanField("used in chat", default=False)
    created_at = models.DateTimeField("added", auto_now_add=True)

    class Meta:
        ordering = ["-created_at"]
        verbose_name_plural = "policies"
        constraints = [
            models.UniqueConstraint(fields=["team", "name"], name="one_policy_per_name"),
            models.UniqueConstraint(
                fields=["team"], condition=Q(in_chat=True), name="one_policy_in_chat"
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def weights(self) -> Weights:
        return Weights.read(bytes(self.file), self.name)
