"""How an app declares a kind of job, in its `tasks` module."""

import time
from collections.abc import Callable, Generator
from dataclasses import dataclass
from datetime import timedelta

from sage_web.jobs.models import Job, Queue

LONG_SLICE = 300  # seconds


class JobError(Exception):
    """Fails the job with this message, which the user reads."""


class Postponed(JobError):
    """Something that the job needs is down. It starts again shortly, and fails if that lasts."""


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    status: str = ""
    pausable: bool = True  # false while work is under way that the end of a slice would waste


Steps = Generator[Progress, None, None]


@dataclass(frozen=True)
class JobKind:
    """Work that yields its progress, and skips what is already stored when it starts again.

    It starts again after a crash or a retry, and after `slice_seconds` so that others get a turn.
    Shared work runs on every worker of its queue at once, and claims its own parts.
    """

    name: str
    queue: Queue
    work: Callable[[Job], Steps]
    slice_seconds: float
    shared: bool = False


KINDS: dict[str, JobKind] = {}
CHORES: dict[Callable[[], object], timedelta] = {}


def job_kind(
    name: str, queue: Queue, *, slice_seconds: float = float("inf"), shared: bool = False
) -> Callable[[Callable[[Job], Steps]], JobKind]:
    def register(work: Callable[[Job], Steps]) -> JobKind:
        KINDS[name] = JobKind(name, queue, work, slice_seconds, shared)
        return KINDS[name]

    return register


def end_of_slice(job: Job) -> float:
    """The monotonic time at which a job that has just started must wind down to pause."""
    return time.monotonic() + KINDS[job.kind].slice_seconds


def housekeeping(
    chore: Callable[[], object], *, every: timedelta = timedelta(minutes=1)
) -> Callable[[], object]:
    """Has the quick worker call this again and again, in a thread of its own."""
    CHORES[chore] = every
    return chore
