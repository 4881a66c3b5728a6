"""Runs jobs on Celery, and puts back those whose worker died."""

import logging
import sqlite3
import threading
import time
from contextlib import closing
from datetime import timedelta
from typing import Any
from uuid import UUID, uuid4

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from sage_web.celery import app
from sage_web.jobs.kinds import KINDS, JobError, Postponed
from sage_web.jobs.models import Job, JobQuerySet, Queue, Worker

logger = logging.getLogger(__name__)

MAX_DEATHS = 3
PATIENCE = timedelta(minutes=10)  # with a job that is postponed again and again

_busy = threading.Event()  # while this process runs a job
_worker = uuid4()


def dispatch(job: Job) -> None:
    """Tells a worker to look. A lost or doubled message is harmless: `beat` resends, one claims."""

    def send() -> None:
        try:
            with _broker() as broker:
                _task.apply_async([str(job.pk)], queue=job.queue, connection=broker, retry=False)
        except Exception as error:
            logger.warning("Job %s waits for the broker: %s", job.pk, type(error).__name__)

    transaction.on_commit(send)


def reach_broker() -> None:
    """Connects to the broker, and raises whatever the transport does when it is down."""
    with _broker() as broker:
        broker.default_channel.queue_declare(Queue.QUICK.value)


def _broker() -> Any:
    """A connection that fails at once, where Celery's own would keep a page waiting."""
    return app.connection_for_write(transport_options={"max_retries": 0})


def forget_delivered() -> None:
    """Deletes the messages that the SQLite broker has only marked as delivered."""
    scheme, _, path = settings.CELERY_BROKER_URL.partition(":///")
    if scheme == "sqla+sqlite":
        reach_broker()  # makes its tables
        with closing(sqlite3.connect(path, isolation_level=None)) as broker:
            if broker.execute("DELETE FROM kombu_message WHERE NOT visible").rowcount:
                broker.execute("VACUUM")


def run_job(job_id: UUID | str) -> None:
    waiting = Job.objects.filter(pk=job_id, state=Job.State.QUEUED)
    with waiting.leased(state=Job.State.RUNNING) as claim:
        if claim:
            _run(job_id, claim)


def _run(job_id: UUID | str, claim: UUID) -> None:
    job, ours = Job.objects.get(pk=job_id), Job.objects.filter(pk=job_id, claim=claim)
    state, error = Job.State.FAILED, ""
    _busy.set()
    try:
        state = Job.State.DONE if _work(job, claim) else Job.State.QUEUED
    except JobError as failure:
        error = str(failure)
        if isinstance(failure, Postponed) and _postpone(job, ours, error):
            return
    except Exception as failure:
        logger.exception("Job %s failed", job.pk)
        error = f"An unexpected {type(failure).__name__} stopped it. The server’s log says where."
    finally:
        _busy.clear()
    released = ours.update(state=state, error=error, claim=None, stalled_at=None)
    if released and state == Job.State.QUEUED:
        dispatch(job)
    elif released:
        Job.objects.filter(Q(main_job=job) | Q(pk=job.pk, main_job__isnull=False)).delete()


def _postpone(job: Job, ours: JobQuerySet, reason: str) -> bool:
    """Leaves it for `beat` to send again, unless it has been getting nowhere for too long."""
    now = timezone.now()
    stalled_at = now if ours.exclude(done=job.done).exists() else job.stalled_at or now
    if now - stalled_at > PATIENCE:
        return False
    ours.update(
        state=Job.State.QUEUED,
        claim=None,
        heartbeat_at=now,
        stalled_at=stalled_at,
        status=f"{reason} Trying again shortly."[:200],
    )
    return True


_task = app.task(run_job, name="sage.run_job")


def _work(job: Job, claim: UUID) -> bool:
    """Whether the work is finished, rather than cancelled or at the end of its slice."""
    kind = KINDS[job.kind]
    if kind.shared and not job.main_job_id:
        _recruit(job)
    started = time.monotonic()
    with closing(kind.work(job)) as steps:
        for progress in steps:
            elapsed = time.monotonic() - started
            still_ours = Job.objects.filter(pk=job.pk, claim=claim).update(
                deaths=0,
                done=progress.done,
                total=progress.total,
                status=progress.status[:200],
                seconds_worked=job.seconds_worked + elapsed,
            )
            if not still_ours or (progress.pausable and elapsed > kind.slice_seconds):
                return False
    return True


@transaction.atomic
def _recruit(job: Job) -> None:
    if not Job.objects.select_for_update().filter(pk=job.pk, claim=job.claim).exists():
        return  # it has just been cancelled, and nothing would stop its helpers
    for _ in range(job.workers - 1 - job.helpers.unfinished().count()):
        dispatch(job.helpers.create(team=job.team, kind=job.kind, queue=job.queue, label=job.label))


def beat(queue: str) -> None:
    """Shows that this worker is alive, and queues again what has gone silent."""
    now = timezone.now()
    Worker.objects.update_or_create(pk=_worker, defaults={"queue": queue, "seen_at": now})
    Worker.objects.filter(seen_at__lt=now - Job.SILENCE).delete()
    silent = Job.objects.unfinished().silent().filter(queue=queue)
    if _busy.is_set():  # a job may be waiting for no other reason than that this worker is busy
        silent = silent.filter(state=Job.State.RUNNING)
    for job in silent.order_by("created_at"):
        deaths = job.deaths + (job.state == Job.State.RUNNING)
        row = silent.filter(pk=job.pk)
        if deaths >= MAX_DEATHS:
            error = "Its worker stopped several times at the same place. Is there enough memory?"
            row.update(state=Job.State.FAILED, claim=None, deaths=0, error=error)
        elif row.update(state=Job.State.QUEUED, claim=None, deaths=deaths, heartbeat_at=now):
            dispatch(job)
