"""Launching a round of interviews."""

from collections.abc import Sequence

from django.core.exceptions import PermissionDenied
from django.db import transaction

from counseling.backends import model_for
from counseling.models import Session
from counseling.models.team_models import ModelRole
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.jobs.actions import start_job
from simulation.evaluation.interview import Condition, conditions
from simulation.interviews.tasks import run_interviews
from simulation.models import ClientVersion, Interview, InterviewRound
from simulation.storing import unused_label


@transaction.atomic
def launch_interviews(
    *, actor: Membership, round: InterviewRound, versions: Sequence[ClientVersion]
) -> None:
    """Starts a round. Each condition's session has the same context, to give raters no hint."""
    actor.require(Permission.SIMULATE)
    if any(version.client.team_id != actor.team_id for version in versions):
        raise PermissionDenied
    round.team, round.label = actor.team, unused_label(actor.team, round.label)
    round.model = model_for(actor.team, ModelRole.CLIENT).name
    round.judge = model_for(actor.team, ModelRole.JUDGE).name
    round.job = start_job(
        run_interviews,
        actor=actor,
        label=f"Interviewing for {round}",
        result_url=round.get_absolute_url(),
    )
    round.save()
    for version in versions:
        for condition in conditions(version.person):
            is_original = condition is Condition.ORIGINAL
            session = Session.objects.create(
                team=actor.team,
                owner=actor,
                source=Session.Source.IMPORTED if is_original else Session.Source.SIMULATED,
                title=f"Interview with {version.client}: {condition.label}",
                context=version.referral,
                scheme=condition,
                model="" if is_original else round.model,
                run=round.pk,
                experiment_label=round.label,
                client_label=version.client.label,
                client_key=str(version.pk),
                seed=round.seed,
                in_progress=True,
            )
            Interview.objects.create(round=round, version=version, session=session)
    audit.record(actor, "interviews.create", round, clients=len(versions))
