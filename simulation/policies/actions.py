"""Launching a training run, adding a policy, and choosing the one that chat uses."""

from django.core.exceptions import PermissionDenied
from django.db import transaction

from counseling.models import Policy
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.jobs.actions import start_job
from sage_web.locks import lock
from simulation.models import Training
from simulation.policies.running import run_training
from simulation.simulator import current_conditions
from simulation.training.settings import Settings


@transaction.atomic
def launch_training(*, actor: Membership, training: Training, settings: Settings) -> None:
    actor.require(Permission.SIMULATE)
    conditions = current_conditions(settings.scorer, actor.team)
    training.team = actor.team
    training.frozen_settings = settings.model_dump(mode="json")
    training.frozen_conditions = conditions.model_dump(mode="json")
    training.job = start_job(
        run_training,
        actor=actor,
        label=f"Training {training}",
        result_url=training.get_absolute_url(),
    )
    training.save()
    audit.record(actor, "training.create", training)


@transaction.atomic
def use_in_chat(*, actor: Membership, policy: Policy, used: bool) -> None:
    """Sets the policy for new chats. Raises `ModelError` for one that does not fit."""
    actor.require(Permission.SIMULATE)
    if policy.team != actor.team:
        raise PermissionDenied
    lock(actor.team)
    ours = Policy.objects.filter(team=actor.team)
    if used:
        policy.weights.check()
        ours.update(in_chat=False)
    ours.filter(pk=policy.pk).update(in_chat=used)
    audit.record(actor, "policy.use_in_chat", policy, used=used)
