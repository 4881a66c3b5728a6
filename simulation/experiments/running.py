"""Plays an experiment's sessions, on as many workers as there are.

A worker claims sessions by a conditional UPDATE and stores each exchange as it is made. Its claims
last as long as its job is alive, so those of a worker that dies pass to the others.
"""

import time
from collections.abc import Iterator, Sequence
from math import ceil

from django.db import transaction
from django.db.models import F

from counseling.backends import give_way_to_chats, model_errors_shown
from counseling.dialogues import load_dialogue
from counseling.language.hub import Unreachable
from counseling.policies import team_policies
from sage_web.jobs.kinds import LONG_SLICE, JobError, Progress, Steps, end_of_slice, job_kind
from sage_web.jobs.models import Job, Queue
from simulation.evaluation.design import Cell
from simulation.evaluation.usage import Usage
from simulation.experiments.loop import Played, Unfinished, run
from simulation.models import Experiment, Trial
from simulation.simulator import ExperimentSimulator
from simulation.storing import catch_up


@job_kind("experiment", Queue.LONG, slice_seconds=LONG_SLICE, shared=True)
def run_experiment(job: Job) -> Steps:
    experiment = Experiment.objects.get(job=job.main_job_id or job.pk)
    trials = Trial.objects.filter(experiment=experiment)
    if not job.main_job_id:
        failed_before = trials.filter(attempt__lt=job.attempt).exclude(error="")
        failed_before.update(error="", retries=F("retries") + 1)
    with model_errors_shown():
        store = InDatabase(job, experiment)
        while True:
            if store.has_work():
                yield from store.work()
            elif not job.main_job_id and trials.held().exists():
                time.sleep(1)  # the experiment is done only when its helpers are
            elif not store.has_work():  # a helper may have let go in between
                break
            yield store.progress(pausable=True)
    if job.main_job_id:
        return
    if left := trials.open().count():
        raise JobError(f"The token budget is spent, with {left} of {len(trials)} sessions to go.")
    if failed := trials.exclude(error=""):
        raise JobError(f"{len(failed)} of {len(trials)} sessions failed. {failed[0].error}")


class InDatabase:
    """An experiment's stored sessions, as one worker claims and saves them for one slice."""

    def __init__(self, job: Job, experiment: Experiment) -> None:
        self._job, self._experiment = job, experiment
        self._until = end_of_slice(job)
        self._trials = Trial.objects.filter(experiment=experiment)
        self._free = self._trials.free().exclude(claim=job.claim)
        self._arms = {arm.label: arm for arm in experiment.design.arms}
        self._simulator = ExperimentSimulator(
            experiment.conditions,
            experiment.design,
            team_policies(experiment.team),
            experiment.team,
        )
        self._playing: dict[Cell, Trial] = {}
        self._outage = ""

    def has_work(self) -> bool:
        return self._free.exists() and self._is_within_budget()

    def work(self) -> Steps:
        """Plays until the slice or budget ends, or an outage, and finishes what is under way."""
        share = ceil(self._trials.open().count() / max(self._job.workers, 1))
        for _ in run(self._simulator, self, max(min(self._simulator.together, share), 1)):
            yield self.progress(pausable=False)
            give_way_to_chats()
        self._trials.filter(claim=self._job.claim).update(claim=None)
        if self._outage:
            raise Unreachable(self._outage)

    def progress(self, *, pausable: bool) -> Progress:
        total = self._trials.count()
        ended = total - self._trials.open().count()
        done = self._trials.share_done()
        return Progress(round(done * 1000), 1000, f"{ended} of {total} sessions", pausable)

    def may_go_on(self) -> bool:
        return not self._outage and time.monotonic() < self._until and self._is_within_budget()

    def _is_within_budget(self) -> bool:
        self._experiment.refresh_from_db(fields=["tokens", "token_budget"])
        return not self._experiment.is_over_budget

    def unfinished(self) -> Iterator[Unfinished]:
        while found := self._free.values_list("pk", "claim").first():
            pk, claim = found
            # PostgreSQL checks only the row's own columns again after it has waited for the row.
            if self._trials.filter(pk=pk, claim=claim, pk__in=self._free).update(
                claim=self._job.claim
            ):
                trial = self._trials.select_related("session").get(pk=pk)
                session = trial.session
                cell = Cell(self._arms[trial.arm], session.client_key, session.seed or 0)
                self._playing[cell] = trial
                saved = load_dialogue(session, session.turns.all())
                yield Unfinished(cell, saved, trial.retries)

    @transaction.atomic
    def save(self, played: Sequence[Played], used: Usage) -> None:
        spent = {name: F(name) + amount for name, amount in used}
        Experiment.objects.filter(pk=self._experiment.pk).update(**spent)
        for cell, record, is_cut_off in played:
            trial = self._playing[cell]
            if is_cut_off:  # it stays open, and goes on later with the same seeds
                self._outage = record.error
            if self._trials.filter(pk=trial.pk, claim=self._job.claim).update(
                error="" if is_cut_off else record.error[:500],
                attempt=(self._job.main_job or self._job).attempt,
                slips=record.slips,
                share=record.share_done,
            ):
                catch_up(trial.session, record)
