"""The goal scorer that a team uses now, with its thresholds and the scores that it has given."""

from dataclasses import dataclass

from django.db.models import QuerySet

from counseling.backends import build_scorer
from counseling.engine.protocol import DEFAULT_PROTOCOL, load_protocol
from counseling.models import Calibration, Score, Turn
from sage_web.accounts.models import Team


@dataclass(frozen=True)
class Scale:
    team: Team
    scorer: str
    default: float
    calibration: Calibration | None  # the one in force

    @property
    def thresholds(self) -> dict[int, float]:
        own = self.calibration.thresholds.by_stage if self.calibration else {}
        return {s.number: own.get(s.number, self.default) for s in load_protocol().stages}

    @property
    def scores(self) -> QuerySet[Score]:
        """The goal scores of this scorer's version. Another's lie on another scale."""
        return Score.by_any_scorer.filter(
            kind=Score.Kind.GOAL,
            scorer=self.scorer,
            turn__session__team=self.team,
            turn__session__protocol=DEFAULT_PROTOCOL,
            turn__role=Turn.Role.CLIENT,
            turn__stage__isnull=False,
        )


def current_scale(team: Team) -> Scale:
    scorer = build_scorer()
    ours = Calibration.objects.filter(team=team, scorer=scorer.version, protocol=DEFAULT_PROTOCOL)
    in_force = ours.adopted().first()
    return Scale(team, scorer.version, scorer.threshold, in_force)
