"""What an experiment, a round of interviews or an exercise loses when a session is deleted."""

from collections.abc import Iterator

from django.urls import reverse

from counseling.models import Session
from counseling.records.deleting import DependentWork
from simulation.models import Experiment, InterviewRound, Practice
from simulation.models.runs import Run


def runs_of(session: Session) -> Iterator[DependentWork]:
    loses = "Its results no longer count this session."
    for experiment in Experiment.objects.filter(trials__session=session):
        yield _as_work("Experiment", experiment, loses)
    if session.source == Session.Source.IMPORTED:
        loses += " The client’s intake record keeps its own copy of the dialogue."
    for round in InterviewRound.objects.filter(interviews__session=session):
        yield _as_work("Interviews", round, loses)


def practice_of(session: Session) -> Iterator[DependentWork]:
    practice = Practice.objects.filter(session=session).first()
    if practice and practice.exercise:
        loses = "Its supervisor sees it as not begun."
        yield DependentWork(str(practice.exercise), loses, reverse("simulation:practice"))
    elif practice and practice.sent_at:
        loses = "The supervisors that it was sent to lose it."
        yield DependentWork("Its debrief", loses, practice.get_absolute_url())


def _as_work(kind: str, run: Run, loses: str) -> DependentWork:
    is_running = run.job is not None and run.job.is_unfinished
    obstacle = f"“{run}” is still running. Wait for it, or cancel it." if is_running else ""
    return DependentWork(f"{kind}: {run}", loses, run.get_absolute_url(), obstacle)
