"""Launching and running a stress test."""

from dataclasses import asdict

from django.db import transaction

from counseling.backends import build_counselor, give_way_to_chats, model_errors_shown
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.jobs.actions import start_job
from sage_web.jobs.kinds import LONG_SLICE, JobError, Progress, Steps, job_kind
from sage_web.jobs.models import Job, Queue
from simulation.evaluation import stress
from simulation.models import StressTest

CASES_AT_ONCE = 6


@transaction.atomic
def launch_stress_test(*, actor: Membership, test: StressTest) -> None:
    actor.require(Permission.SIMULATE)
    test.team, test.model = actor.team, build_counselor(test.scheme, team=actor.team).model.name
    test.job = start_job(
        run_stress_test, actor=actor, label=str(test), result_url=test.get_absolute_url()
    )
    test.save()
    audit.record(actor, "stress_test.create", test)


@job_kind("stress-test", Queue.LONG, slice_seconds=LONG_SLICE)
def run_stress_test(job: Job) -> Steps:
    test = StressTest.objects.get(job=job)
    with model_errors_shown():
        counselor = build_counselor(test.scheme, team=test.team, invented=True)
    if counselor.model.name != test.model:
        raise JobError("The counselor’s model has changed since this began. Start again.")
    cases = stress.load_cases()
    for start in range(len(test.results), len(cases), CASES_AT_ONCE):
        yield Progress(start, len(cases))
        give_way_to_chats()
        with model_errors_shown():
            test.results += map(asdict, stress.run(counselor, cases[start : start + CASES_AT_ONCE]))
        test.save(update_fields=["results"])
