"""What an experiment, a round of interviews or an exercise loses when a session is deleted."""

from collections.abc import Iterator

from django.urls import reverse

from counseling.models import Session
from counseling.records.deleting import DependentWork
from simulation.models import Experiment, InterviewRound, Practice


def runs_of(session: Session) -> Iterator[DependentWork]:
    loses = "Its results no longer count this session."
    for experiment in Experiment.objects.filter(trials__session=session):
        url = experiment.get_absolute_url()
        yield DependentWork(f"Experiment: {experiment}", loses, url, _obstacle(experiment))
    if session.source == Session.Source.IMPORTED:
        loses += " The client’s intake record keeps its own copy of the dialogue."
    for round in InterviewRound.objects.filter(interviews__session=session):
        url = reverse("admin:simulation_interviewround_change", args=[round.pk])
        yield DependentWork(f"Interviews: {round}", loses, url, _obstacle(round))


def practice_of(session: Session) -> Iterator[DependentWork]:
    practice = Practice.objects.filter(session=session).first()
    if practice and practice.exercise:
        loses = "Its supervisor sees it as not begun."
        yield DependentWork(str(practice.exercise), loses, reverse("simulation:practice"))
    elif practice and practice.sent_at:
        loses = "The supervisors that it was sent to lose it."
        yield DependentWork("Its debrief", loses, practice.get_absolute_url())


def _obstacle(run: Experiment | InterviewRound) -> str:
    is_running = run.job is not None and run.job.is_unfinished
    return f"“{run}” is still running. Wait for it, or cancel it." if is_running else ""
