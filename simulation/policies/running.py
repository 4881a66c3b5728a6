"""Trains a policy on a worker, a slice at a time, from checkpoint to checkpoint."""

from django.core.exceptions import PermissionDenied
from django.db import transaction

from counseling.backends import give_way_to_chats, model_errors_shown
from sage_web.jobs.kinds import LONG_SLICE, JobError, Progress, Steps, end_of_slice, job_kind
from sage_web.jobs.models import Job, Queue
from simulation.models import Training
from simulation.policies.storing import add_policy
from simulation.simulator import Simulator


@job_kind("training", Queue.LONG, slice_seconds=LONG_SLICE)
def run_training(job: Job) -> Steps:
    until = end_of_slice(job)
    training = Training.objects.get(job=job)
    if training.policy_id:
        return
    ours = Training.objects.filter(job=job, job__claim=job.claim)  # empty once it is taken over
    with model_errors_shown():
        simulator = Simulator(
            training.conditions, training.settings.scorer, training.team, training.settings.clients
        )
        trainer = simulator.trainer(training.settings, bytes(training.checkpoint))
        history = trainer.history
        while not trainer.is_done:
            for checkpoint in trainer.run(until):
                if checkpoint:
                    ours.update(checkpoint=checkpoint, reported=history.model_dump())
                done = round(1000 * history.share_done(training.settings))
                yield Progress(done, 1000, str(history), pausable=bool(checkpoint))
                give_way_to_chats()
    assert job.started_by
    weights = trainer.policy(training.label, training.conditions)
    try:
        with transaction.atomic():
            ours.update(policy=add_policy(actor=job.started_by, weights=weights), checkpoint=b"")
    except PermissionDenied:
        raise JobError(
            f"The policy is trained, and is kept once {job.started_by} is a researcher again."
        ) from None
