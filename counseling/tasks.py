"""The counseling app's background work."""

import logging
import time
from collections.abc import Iterable, Sequence
from datetime import timedelta

from django.urls import reverse

from counseling.backends import give_way_to_chats, model_errors_shown
from counseling.downloads import download_models
from counseling.language.hub import ModelError
from counseling.models import Session, Turn
from counseling.rescoring import Batch, goal_batches, screening_batches
from counseling.safety.escalating import escalate_calls
from sage_web.accounts.models import Membership
from sage_web.jobs.actions import start_job
from sage_web.jobs.kinds import Progress, Steps, housekeeping, job_kind
from sage_web.jobs.models import Job, Queue

logger = logging.getLogger(__name__)

ROUND_SECONDS = 240  # after which it asks again, so that a backlog does not hold up newer turns

housekeeping(escalate_calls, every=timedelta(seconds=5))


@job_kind("screen", Queue.QUICK, slice_seconds=10)
def screen_sessions(job: Job) -> Steps:
    batches = screening_batches(Turn.objects.filter(session_id__in=job.params["sessions"]))
    for done, screen_batch in enumerate(batches, job.done + 1):
        with model_errors_shown():
            screen_batch()
        yield Progress(done, job.done + len(batches))


def queue_screening(*, actor: Membership, sessions: Sequence[Session]) -> Job:
    """Screens these at once, with progress to watch. `score_missing` would get to them later."""
    count = len(sessions)
    return start_job(
        screen_sessions,
        actor=actor,
        label=f"Screening {count} session{'s' * (count != 1)} for risk",
        params={"sessions": [str(session.pk) for session in sessions]},
        result_url=reverse("review:sessions"),
    )


@housekeeping
def score_missing() -> None:
    """Scores whatever a failure, a cancelled job or an earlier release has left without a score."""
    if not screening_is_under_way():
        turns = Turn.objects.all()
        work_for_a_round([*screening_batches(turns), *goal_batches(turns)])


def screening_is_under_way() -> bool:
    """Whether a job is screening sessions, or downloading the models to do it with."""
    kinds = [screen_sessions.name, download_models.name]
    return Job.objects.alive().filter(kind__in=kinds).exists()


def work_for_a_round(batches: Iterable[Batch]) -> None:
    """Runs as many as the round has time for, behind live chats. One that fails stops no other."""
    deadline = time.monotonic() + ROUND_SECONDS
    for run_batch in batches:
        give_way_to_chats()
        try:
            run_batch()
        except ModelError:
            raise  # the rest would fail in the same way
        except Exception:
            logger.exception("Some turns could not be scored, and will be tried again")
        if time.monotonic() > deadline:
            return
