"""Writes a client in the background."""

from contextlib import closing

from django.db import transaction

from counseling.backends import give_way_to_chats, model_errors_shown, model_for
from counseling.models.team_models import ModelRole
from sage_web.jobs.kinds import JobError, Progress, Steps, job_kind
from sage_web.jobs.models import Job, Queue
from simulation.casebook.storing import document, memory_embedder, publish, update_vectors
from simulation.clients.editing import another_round
from simulation.clients.generation.plan import make_plan
from simulation.clients.generation.writer import Writer, failure_report
from simulation.clients.person import Person
from simulation.clients.vectors import Vectors
from simulation.models import Client

SLICE_SECONDS = 900  # long, since the end of one wastes the answers that are under way


@job_kind("client", Queue.LONG, slice_seconds=SLICE_SECONDS)
def write_client(job: Job) -> Steps:
    """Writes a client, storing the draft after each answer so that starting again loses nothing."""
    row = Client.objects.filter(job=job)
    if (client := row.first()) is None:
        raise JobError("This client has been changed since. Start again from the client’s page.")
    if client.draft:
        person = Person.model_validate(client.draft)
    else:
        assert client.current
        person = another_round(client.current.person)
    began_with, total = person.making.calls, make_plan(person).part_count
    model = model_for(client.team, ModelRole.GENERATOR, invented=not person.intake.is_real)
    writer = Writer(model, Vectors(memory_embedder(person.recipe.language)))
    with model_errors_shown(), closing(writer.write([person])) as drafts:
        for _, person in drafts:
            row.update(draft=document(person))
            done = len(person.parts)
            yield Progress(done, max(total, done), f"{len(person.nodes)} memories")
            give_way_to_chats()
        if client.draft or person.making.calls > began_with:
            _finish(job, person)
        if version := row.get().current:
            update_vectors(version)
    if person.making.failed:
        raise JobError(failure_report(person))


@transaction.atomic
def _finish(job: Job, person: Person) -> None:
    """Publishes a client, even with gaps, but not one with no memories or half a rewrite."""
    client, making = Client.objects.select_for_update().get(job=job), person.making
    if making.failed and (making.replacing or not person.nodes):
        client.draft = document(another_round(person))
        client.save()
    else:
        change = job.params["change"] if client.draft else "Filled in"
        publish(client, person.noting(replacing={}), job.started_by, change)
