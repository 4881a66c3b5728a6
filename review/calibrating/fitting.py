"""Fitting, adopting and rolling back a team's calibrations. None of it touches the risk screen."""

from datetime import datetime

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils import timezone
from pydantic import BaseModel

from counseling.engine.protocol import DEFAULT_PROTOCOL
from counseling.language.hub import ModelError
from counseling.models import Calibration, Turn
from counseling.rescoring import goal_batches
from review.analysis import thresholds
from review.analysis.thresholds import Comparison, Verdict
from review.calibrating.evidence import fitted_sessions, verdicts
from review.calibrating.scale import Scale, current_scale
from review.models.marks import GOAL, Mark
from sage_web.accounts import audit
from sage_web.accounts.models import Membership, Team
from sage_web.accounts.roles import Permission
from sage_web.locks import lock

MIN_SESSIONS = 3


class StageFit(BaseModel):
    stage: int
    met: int  # of the turns that it was fitted on
    unmet: int
    before: float
    after: float
    held_out: Comparison | None


class Fit(BaseModel):
    """A calibration's `evidence`, as it stood on the day."""

    compared_with: str  # the version then in force
    fitted_sessions: list[str]  # with those behind that version, whose thresholds it inherits
    held_out_sessions: int
    held_out: Comparison
    stages: list[StageFit]


def fit_calibration(*, actor: Membership) -> Calibration:
    """Stores a new version, which does nothing until it is adopted. The same fit is stored once."""
    actor.require(Permission.CALIBRATE)
    _score_marked_turns(actor.team)
    return _store_fit(actor)


def _score_marked_turns(team: Team) -> None:
    """Scores the marked turns now, so that none is left out for waiting in the background."""
    marks = Mark.objects.filter(subject=GOAL, turn__session__team=team)
    try:
        for score_batch in goal_batches(Turn.objects.filter(pk__in=marks.values("turn"))):
            score_batch()
    except ModelError as error:
        raise ValidationError(f"Some marked turns still need a score. {error}") from error


@transaction.atomic
def _store_fit(actor: Membership) -> Calibration:
    scale = _hold(actor)
    fit = _fit(scale)
    evidence = fit.model_dump(mode="json")
    latest = actor.team.calibrations.filter(scorer=scale.scorer, protocol=DEFAULT_PROTOCOL).first()
    if latest and latest.evidence == evidence:
        return latest
    calibration = Calibration.objects.create(
        team=actor.team,
        version=f"v{actor.team.calibrations.count() + 1}",
        scorer=scale.scorer,
        by_stage={str(s.stage): s.after for s in fit.stages if s.after != scale.default},
        evidence=evidence,
        fitted_by=actor,
    )
    audit.record(actor, "calibration.fit", calibration)
    return calibration


def _fit(scale: Scale) -> Fit:
    found, seen, before = verdicts(scale), fitted_sessions(scale), scale.thresholds
    sessions = {verdict.session for verdict in found}
    held = thresholds.hold_out(sessions, seen)
    if len(sessions) < MIN_SESSIONS or not held:
        raise ValidationError(
            f"Not enough data. A fit needs goal marks in {MIN_SESSIONS} sessions, one of them not "
            f"yet fitted on, and there are marks in {len(sessions)}."
        )
    training = [verdict for verdict in found if verdict.session not in held]
    testing = [verdict for verdict in found if verdict.session in held]
    if not any(thresholds.can_fit(_at(stage, training)) for stage in before):
        raise ValidationError(
            f"Not enough data. With a third of the sessions held out, no stage has "
            f"{thresholds.MIN_OF_EACH} turns marked met and {thresholds.MIN_OF_EACH} marked unmet."
        )
    after = {s: thresholds.fit_threshold(_at(s, training), now) for s, now in before.items()}
    if after == before:
        raise ValidationError("The marks give no reason to move a threshold, so nothing was saved.")

    def stage_fit(stage: int) -> StageFit:
        said, tested = [verdict.met for verdict in _at(stage, training)], _at(stage, testing)
        return StageFit(
            stage=stage,
            met=said.count(True),
            unmet=said.count(False),
            before=before[stage],
            after=after[stage],
            held_out=thresholds.compare(tested, before, after) if tested else None,
        )

    return Fit(
        compared_with=scale.calibration.version if scale.calibration else "",
        fitted_sessions=sorted(seen | (sessions - held)),
        held_out_sessions=len(held),
        held_out=thresholds.compare(testing, before, after),
        stages=list(map(stage_fit, before)),
    )


def _at(stage: int, found: list[Verdict]) -> list[Verdict]:
    return [verdict for verdict in found if verdict.stage == stage]


@transaction.atomic
def adopt(*, actor: Membership, calibration: Calibration) -> None:
    """Puts a calibration in force, for sessions and experiments that start from now on."""
    scale = _hold(actor, calibration)
    if (calibration.scorer, calibration.protocol) != (scale.scorer, DEFAULT_PROTOCOL):
        raise ValidationError(f"{calibration} was fitted for another goal scorer or protocol.")
    if calibration != scale.calibration:
        if calibration.adopted_at:
            calibration.earlier_adoptions.append(calibration.adopted_at.isoformat())
        calibration.adopted_at = timezone.now()
        calibration.save(update_fields=["adopted_at", "earlier_adoptions"])
        audit.record(actor, "calibration.adopt", calibration)


@transaction.atomic
def roll_back(*, actor: Membership, calibration: Calibration) -> None:
    """Returns to what was in force before it. It is named, so two clicks go back one step."""
    if calibration != _hold(actor, calibration).calibration:
        raise ValidationError(f"{calibration} is not in force.")
    earlier = calibration.earlier_adoptions
    calibration.adopted_at = datetime.fromisoformat(earlier.pop()) if earlier else None
    calibration.save(update_fields=["adopted_at", "earlier_adoptions"])
    audit.record(actor, "calibration.roll_back", calibration)


def _hold(actor: Membership, calibration: Calibration | None = None) -> Scale:
    """Locks the team's row, so that two researchers' changes come one after the other."""
    actor.require(Permission.CALIBRATE)
    if calibration and calibration.team_id != actor.team_id:
        raise PermissionDenied
    lock(actor.team)
    if calibration:
        calibration.refresh_from_db()
    return current_scale(actor.team)
