"""What a team's marks say of the goal scorer and of the risk screen."""

from collections import defaultdict
from dataclasses import dataclass, field

from django.db.models import Count, Q

from counseling.engine.protocol import DEFAULT_PROTOCOL
from counseling.engine.scoring.risk import Risk
from counseling.models import Score, Session, Turn
from review.analysis.intervals import Estimate
from review.analysis.thresholds import Verdict, accuracy
from review.calibrating.scale import Scale
from review.models.marks import GOAL, Mark
from sage_web.accounts.models import Membership

MIN_SAMPLE = 10


def verdicts(scale: Scale, *, sampled: bool = False) -> list[Verdict]:
    """A verdict for each marked turn, by the majority of its marks. A tie gives none."""
    marked = scale.scores.filter(turn__marks__subject=GOAL).annotate(
        met=Count("pk", filter=Q(turn__marks__holds=True)),
        unmet=Count("pk", filter=Q(turn__marks__holds=False)),
        drawn=Count("pk", filter=Q(turn__marks__sampled=True)),
    )
    rows = marked.values_list("turn__session", "turn__stage", "value", "met", "unmet", "drawn")
    return [
        Verdict(str(session), stage, score, met > unmet)
        for session, stage, score, met, unmet, drawn in rows
        if stage and score is not None and met != unmet and (drawn or not sampled)
    ]


def waiting_marks(scale: Scale) -> int:
    """How many goal marks are on turns that today's scorer has yet to score."""
    sessions = scale.team.sessions.filter(protocol=DEFAULT_PROTOCOL)
    ours = Mark.objects.filter(subject=GOAL, turn__session__in=sessions, turn__stage__isnull=False)
    return ours.exclude(turn__in=scale.scores.values("turn")).count()


def fitted_sessions(scale: Scale) -> set[str]:
    """The sessions that have shaped the thresholds in force."""
    return set(scale.calibration.evidence["fitted_sessions"]) if scale.calibration else set()


@dataclass(frozen=True)
class Sample:
    size: int
    sessions: int
    accuracy: Estimate | None


def random_sample(scale: Scale) -> Sample:
    """How often the thresholds in force are right, on drawn turns that they were not fitted on."""
    seen = fitted_sessions(scale)
    drawn = [verdict for verdict in verdicts(scale, sampled=True) if verdict.session not in seen]
    estimate = accuracy(drawn, scale.thresholds) if len(drawn) >= MIN_SAMPLE else None
    return Sample(len(drawn), len({verdict.session for verdict in drawn}), estimate)


@dataclass(frozen=True)
class RiskRecord:
    risk: Risk
    confirmed: list[Turn] = field(default_factory=list)
    false_alarms: list[Turn] = field(default_factory=list)
    misses: list[Turn] = field(default_factory=list)


def risk_records(viewer: Membership) -> list[RiskRecord]:
    """What clinicians found of each risk. Where they differ, the one who saw a risk counts."""
    marks = Mark.objects.filter(
        turn__session__in=Session.objects.visible_to(viewer), holds__isnull=False
    )
    marks = marks.exclude(subject=GOAL)
    screened = Score.objects.filter(kind=Score.Kind.RISK, turn__in=marks.values("turn"))
    flags = dict(screened.values_list("turn", "risks"))
    seen: defaultdict[tuple[Turn, str], bool] = defaultdict(bool)
    for mark in marks.select_related("turn__session").order_by("-pk"):
        seen[mark.turn, mark.subject] |= bool(mark.holds)
    records = {risk.value: RiskRecord(risk) for risk in Risk}
    for (turn, risk), present in seen.items():
        if risk in flags.get(turn.pk, []):
            (records[risk].confirmed if present else records[risk].false_alarms).append(turn)
        elif present:
            records[risk].misses.append(turn)
    return [r for r in records.values() if r.confirmed or r.false_alarms or r.misses]
