"""An experiment's stored sessions, as its results need them."""

from collections import defaultdict

from django.db.models import Count

from counseling.models import Session, Turn
from sage_web.accounts.models import Membership
from simulation.evaluation.results import Outcome
from simulation.models import Experiment, Trial


def outcomes(experiment: Experiment, open_to: Membership | None = None) -> dict[Trial, Outcome]:
    """Each session's outcome. With `open_to`, those that the viewer is rating blind stay out."""
    trials = experiment.trials.select_related("session").annotate(turns=Count("session__turns"))
    if open_to:
        trials = trials.filter(session__in=Session.objects.visible_to(open_to))
    turns = Turn.objects.filter(session__trial__experiment=experiment).exclude(intention="")
    intentions = defaultdict(list)
    for session, stage, intention in turns.values_list("session", "stage", "intention"):
        intentions[session].append((stage or 0, intention))
    return {
        trial: Outcome(
            trial.arm,
            trial.session.client_key,
            trial.session.seed or 0,
            trial.session.metrics,
            trial.error,
            len(trial.slips),
            tuple(intentions[trial.session_id]),
        )
        for trial in trials.order_by("pk")
    }
