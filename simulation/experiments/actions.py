"""Launching, storing and deleting experiments, and changing what they may spend."""

from collections.abc import Mapping

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction

from counseling.engine.dialogue import Dialogue
from counseling.models import Session
from counseling.policies import team_policies
from counseling.records.deleting import delete_sessions, work_depending_on
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.jobs.actions import retry_job, start_job
from simulation.evaluation.conditions import Conditions
from simulation.evaluation.design import Cell, Design
from simulation.evaluation.usage import Usage
from simulation.experiments.running import run_experiment
from simulation.models import Experiment, Trial
from simulation.simulator import ExperimentSimulator, current_conditions
from simulation.storing import catch_up, new_session, unused_label


@transaction.atomic
def launch_experiment(*, actor: Membership, experiment: Experiment, design: Design) -> None:
    """Saves a new experiment with its sessions still empty, and queues the job that fills them."""
    actor.require(Permission.SIMULATE)
    conditions = current_conditions(design.scorer, actor.team)
    simulator = ExperimentSimulator(conditions, design, team_policies(actor.team), actor.team)
    experiment.label = unused_label(actor.team, experiment.label)
    experiment.job = start_job(
        run_experiment,
        actor=actor,
        label=f"Simulating {experiment}",
        result_url=experiment.get_absolute_url(),
    )
    _save(actor, experiment, design, conditions, simulator.unplayed())


@transaction.atomic
def store_experiment(
    *,
    actor: Membership,
    label: str,
    design: Design,
    conditions: Conditions,
    records: Mapping[Cell, Dialogue],
    usage: Usage,
) -> Experiment:
    """Stores an experiment that a command has played."""
    actor.require(Permission.SIMULATE)
    experiment = Experiment(label=unused_label(actor.team, label), **usage.model_dump())
    _save(actor, experiment, design, conditions, records)
    return experiment


@transaction.atomic
def set_budget(*, actor: Membership, experiment: Experiment, tokens: int | None) -> None:
    """Changes the token budget, and goes on with the experiment if it has stopped."""
    actor.require(Permission.SIMULATE)
    Experiment.objects.filter(pk=experiment.pk, team=actor.team).update(token_budget=tokens)
    audit.record(actor, "experiment.budget", experiment, tokens=tokens)
    if experiment.job:
        retry_job(actor=actor, job=experiment.job)


@transaction.atomic
def delete_experiment(*, actor: Membership, experiment: Experiment) -> None:
    """Deletes an experiment with its sessions, unless someone's work depends on one of them."""
    actor.require(Permission.SIMULATE)
    if experiment.team_id != actor.team_id:
        raise PermissionDenied
    if experiment.job and experiment.job.is_unfinished:
        raise ValidationError("It is still running. Cancel it first.")
    sessions = list(Session.objects.filter(trial__experiment=experiment))
    audit.record(actor, "experiment.delete", experiment, sessions=len(sessions))
    if experiment.job:
        experiment.job.delete()
    Experiment.objects.filter(pk=experiment.pk).delete()
    for session in sessions:
        if dependents := work_depending_on(session):
            raise ValidationError(
                f"Other work depends on “{session}” ({dependents[0].name}). "
                "Delete that session first."
            )
    delete_sessions(actor=actor, sessions=sessions)


def _save(
    actor: Membership,
    experiment: Experiment,
    design: Design,
    conditions: Conditions,
    records: Mapping[Cell, Dialogue],
) -> None:
    experiment.team = actor.team
    experiment.frozen_design = design.model_dump(mode="json")
    experiment.frozen_conditions = conditions.model_dump(mode="json")
    experiment.save()
    for cell in design.cells:
        record = records[cell]
        session = new_session(actor, record, run=experiment.pk, experiment_label=experiment.label)
        Trial.objects.create(
            experiment=experiment,
            session=session,
            arm=cell.arm.label,
            error=record.error[:500],
            slips=record.slips,
        )
        if record.turns:
            catch_up(session, record)
    audit.record(actor, "experiment.create", experiment, sessions=len(records))
