"""The versions of a team's stage thresholds. The review app fits and adopts them."""

from typing import Self

from django.db import models

from counseling.engine.protocol import DEFAULT_PROTOCOL
from counseling.engine.scoring.thresholds import Thresholds
from sage_web.accounts.models import Membership, RandomIdModel, Team


class CalibrationQuerySet(models.QuerySet["Calibration"]):
    def adopted(self) -> Self:
        """The adopted ones. The first is in force, and a rollback uncovers the next."""
        return self.exclude(adopted_at=None).order_by("-adopted_at")

    def thresholds(
        self,
        team: Team | None,
        scorer: str,
        version: str | None = None,
        protocol: str = DEFAULT_PROTOCOL,
    ) -> Thresholds:
        """The named version's thresholds, or else those in force. "" names the scorer's own.

        Thresholds mean nothing on another scorer's scale, or in another protocol's stages.
        """
        if team is None or version == "":
            return Thresholds()
        wanted = self.adopted() if version is None else self.filter(version=version)
        found = wanted.filter(team=team, scorer=scorer, protocol=protocol).first()
        return found.thresholds if found else Thresholds()


class Calibration(RandomIdModel):
    """A team's threshold for each stage. They never change, since sessions name it."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="calibrations")
    version = models.CharField(max_length=20)
    scorer = models.CharField(max_length=100)  # the goal scorer's version
    protocol = models.CharField(max_length=100, default=DEFAULT_PROTOCOL)  # whose stages it numbers
    by_stage = models.JSONField()  # a stage that is left out keeps the scorer's threshold
    evidence = models.JSONField(default=dict)  # what the fit was made from, and how it tested
    fitted_by = models.ForeignKey(Membership, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    adopted_at = models.DateTimeField(null=True)
    earlier_adoptions = models.JSONField(default=list)  # their times, which rollbacks return to

    objects = CalibrationQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]
        constraints = [
            models.UniqueConstraint(fields=["team", "version"], name="one_calibration_per_version"),
        ]

    def __str__(self) -> str:
        return f"Calibration {self.version}"

    @property
    def thresholds(self) -> Thresholds:
        return Thresholds(self.version, {int(stage): at for stage, at in self.by_stage.items()})
