"""Background work: progress, slices, cancelling, failure and recovery."""

import time
from dataclasses import replace
from datetime import timedelta
from uuid import uuid4

import pytest
from django.urls import reverse
from django.utils import timezone

from sage_web.jobs.actions import start_job
from sage_web.jobs.kinds import KINDS, JobError, JobKind, Postponed, Progress
from sage_web.jobs.models import Job, Queue, Worker
from sage_web.jobs.runner import beat, run_job


@pytest.fixture
def counting(monkeypatch, counselor):
    """A job that counts to three, one number a slice, unless it is told to fail."""
    counted, failures = [], []

    def work(job):
        for number in range(job.done, 3):
            if failures:
                raise failures.pop()
            counted.append(number)
            yield Progress(number + 1, 3)

    monkeypatch.setitem(KINDS, "count", JobKind("count", Queue.QUICK, work, slice_seconds=0))
    return start_job(KINDS["count"], actor=counselor, label="Counting"), counted, failures


def visit(client, job, route="progress"):
    send = client.get if route == "progress" else client.post
    return send(reverse(f"jobs:{route}", args=[job.pk]), follow=True)


def test_a_cancelled_job_resumes_where_it_stopped(counting, counselor, client_for, run_jobs):
    (job, counted, _), client = counting, client_for(counselor)
    run_job(job.pk)
    assert "No worker is running" in visit(client, job).text
    beat(Queue.QUICK)
    assert "33%" in visit(client, job).text
    visit(client, job, "cancel")
    run_job(job.pk)
    assert counted == [0]
    visit(client, job, "retry")
    run_jobs()
    assert counted == [0, 1, 2]
    assert "Done" in visit(client, job).text


@pytest.mark.parametrize(
    ("failure", "shown"),
    [(JobError("Disk full."), "Disk full."), (KeyError("private"), "KeyError")],
)
def test_a_failure_says_why(counting, counselor, client_for, run_jobs, failure, shown):
    job, _, failures = counting
    failures.append(failure)
    run_jobs()
    page = visit(client_for(counselor), job).text
    assert shown in page
    assert "private" not in page
    assert "Try again" in page


def test_a_job_is_taken_back_only_from_a_worker_that_has_gone_silent(counting, run_jobs):
    _, counted, _ = counting
    Job.objects.update(state=Job.State.RUNNING, claim=uuid4(), done=1)
    beat(Queue.QUICK)
    run_jobs()
    assert counted == []
    Job.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=2))
    beat(Queue.QUICK)
    run_jobs()
    assert counted == [1, 2]


def test_a_job_is_its_starters_and_the_researchers(
    counting, client_for, researcher, expert, stranger
):
    job = counting[0]
    statuses = [
        visit(client_for(m), job, "cancel").status_code for m in (expert, stranger, researcher)
    ]
    assert statuses == [404, 404, 200]


def test_a_job_that_keeps_killing_its_worker_is_failed(counting):
    states = []
    for _ in range(3):
        long_ago = timezone.now() - timedelta(minutes=2)
        Job.objects.update(state=Job.State.RUNNING, claim=uuid4(), heartbeat_at=long_ago)
        beat(Queue.QUICK)
        states.append(Job.objects.get().state)
    assert states == ["queued", "queued", "failed"]


def test_a_busy_worker_takes_back_a_dead_workers_job_but_leaves_the_waiting_ones(
    counting, counselor, monkeypatch
):
    long_ago = timezone.now() - timedelta(minutes=2)
    Job.objects.update(state=Job.State.RUNNING, claim=uuid4(), heartbeat_at=long_ago)
    waiting = start_job(KINDS["count"], actor=counselor, label="Waiting")
    Job.objects.update(heartbeat_at=long_ago)
    monkeypatch.setattr("sage_web.jobs.runner._busy.is_set", lambda: True)
    beat(Queue.QUICK)
    assert Job.objects.get(pk=counting[0].pk).state == Job.State.QUEUED
    assert Job.objects.get(pk=waiting.pk).heartbeat_at == long_ago


@pytest.mark.parametrize("ending", ["finish", "cancel"])
def test_a_shared_job_has_an_unseen_helper_on_each_further_worker_until_it_ends(
    counting, counselor, client_for, run_jobs, ending
):
    job, client = counting[0], client_for(counselor)
    KINDS["count"] = replace(KINDS["count"], shared=True)
    for queue in (Queue.QUICK, Queue.QUICK, Queue.QUICK, Queue.LONG):
        Worker.objects.create(queue=queue, seen_at=timezone.now())
    run_job(job.pk)
    run_job(job.pk)
    assert job.helpers.count() == 2
    assert client.get(reverse("jobs:list")).text.count('class="job"') == 1
    run_jobs() if ending == "finish" else visit(client, job, "cancel")
    assert list(Job.objects.all()) == [job]


def test_a_job_waits_out_an_outage_unless_it_lasts(counting, counselor, client_for):
    job, counted, failures = counting
    failures += [Postponed("The server is down.")] * 2
    run_job(job.pk)
    beat(Queue.QUICK)
    assert "The server is down. Trying again shortly." in visit(client_for(counselor), job).text
    Job.objects.update(stalled_at=timezone.now() - timedelta(hours=1))
    run_job(job.pk)
    assert (Job.objects.get().state, counted) == (Job.State.FAILED, [])


def test_the_health_route_names_what_is_down(client, db, monkeypatch):
    def down():
        response = client.get("/health/")
        return response.status_code, [part for part, up in response.json().items() if not up]

    def refuse():
        raise ConnectionRefusedError

    Worker.objects.create(queue=Queue.QUICK, seen_at=timezone.now())
    Worker.objects.create(queue=Queue.LONG, seen_at=timezone.now() - timedelta(minutes=2))
    assert down() == (503, ["long_worker"])
    Worker.objects.update(seen_at=timezone.now())
    assert down() == (200, [])
    monkeypatch.setattr("sage_web.health.reach_broker", refuse)
    assert down() == (503, ["broker"])


@pytest.mark.django_db(transaction=True)
def test_a_lease_has_one_holder_whose_heartbeat_goes_on_while_it_works(monkeypatch):
    monkeypatch.setattr("sage_web.leases.HEARTBEAT", timedelta(milliseconds=10))
    Job.objects.create()
    waiting = Job.objects.filter(state=Job.State.QUEUED)
    with waiting.leased(state="running") as first, waiting.leased(state="running") as second:
        assert (Job.objects.get().claim, second) == (first, None)
        Job.objects.update(heartbeat_at=timezone.now() - Job.SILENCE)
        assert any(Job.objects.alive().exists() or time.sleep(0.05) for _ in range(600))
