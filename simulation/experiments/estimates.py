"""What an experiment will cost, before it is launched."""

from dataclasses import dataclass

from django.db.models import Avg, FloatField, Sum
from django.db.models.functions import Cast

from counseling.backends import build_scorer, model_for
from counseling.engine.schemes import load_schemes
from counseling.models import Session
from counseling.models.team_models import ModelRole
from sage_web.accounts.models import Team
from simulation.evaluation.design import Arm, Design
from simulation.models import Experiment

# Guesses, for want of an earlier experiment with the model. Tokens are of an exchange's two calls,
# prompts and answers together, which grow through a session until a prompt has its full length.
EARLY_TOKENS, USUAL_TOKENS, LATE_TOKENS = 1500, 2000, 6000
SECONDS_A_CALL = 6


@dataclass(frozen=True)
class Estimate:
    sessions: int
    fewest_calls: int
    calls: int
    most_calls: int  # without the replies that are tried again
    tokens: int
    minutes: int  # on one worker
    is_measured: bool


def estimate(design: Design, team: Team) -> Estimate:
    each = len(design.clients) * design.sessions
    by_arm = [_calls(arm, design, team) for arm in design.arms]
    fewest, calls, most = (round(each * sum(column)) for column in zip(*by_arm, strict=True))
    model = model_for(team, ModelRole.COUNSELOR).name
    earlier = Experiment.objects.filter(team=team, frozen_conditions__model=model)
    used = earlier.aggregate(**{f"all_{n}": Sum(n) for n in ("calls", "tokens", "seconds")})
    made = used["all_calls"]
    return Estimate(
        sessions=each * len(by_arm),
        fewest_calls=fewest,
        calls=calls,
        most_calls=most,
        tokens=round(calls * (used["all_tokens"] / made if made else USUAL_TOKENS / 2)),
        minutes=round(calls * (used["all_seconds"] / made if made else SECONDS_A_CALL) / 60),
        is_measured=bool(made),
    )


def _calls(arm: Arm, design: Design, team: Team) -> tuple[float, float, float]:
    """The calls of the shortest session, of a usual one and of the longest: two an exchange."""
    fewest, most = design.length_of(arm)
    if fewest == most:
        return (2 * most,) * 3
    scheme = load_schemes()[arm.scheme]
    # The same controller ends the stages of several schemes, so one's lengths suggest another's.
    alike = [other for other, its in load_schemes().items() if its.control is scheme.control]
    scorer = build_scorer(design.scorer).version
    lengths = Session.objects.filter(
        team=team, scheme__in=alike, goal_scorer=scorer, metrics__exchanges__gt=0
    ).aggregate(usual=Avg(Cast("metrics__exchanges", FloatField())))
    usual = min(max(lengths["usual"] or (fewest + most) / 2, fewest), most)
    return 2 * fewest, 2 * usual, 2 * most
