"""Adding clients to a team, and changing them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction

from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.jobs.actions import start_job
from sage_web.locks import lock
from simulation.casebook.storing import document, publish
from simulation.casebook.tasks import write_client
from simulation.clients import editing
from simulation.clients.generation.plan import make_plan
from simulation.clients.generation.steps import ready_steps
from simulation.clients.intake import Intake
from simulation.clients.parts import Part
from simulation.clients.person import Person, Recipe
from simulation.models import Client, ClientVersion


@transaction.atomic
def generate_clients(
    *, actor: Membership, intakes: Sequence[Intake], recipe: Recipe
) -> list[Client]:
    actor.require(Permission.SIMULATE)
    clients = []
    for intake in intakes:
        client = Client(team=actor.team, label=intake.id)
        _start_writing(actor, client, Person(intake=intake, recipe=recipe), "Generated")
        clients.append(client)
    audit.record_each(actor, "client.generate", clients, size=recipe.size)
    return clients


@transaction.atomic
def import_clients(
    *, actor: Membership, people: Sequence[Person], is_example: bool = False
) -> list[Client]:
    """Adds clients to the team, except any of which it already has an identical version."""
    actor.require(Permission.SIMULATE)
    lock(actor.team)
    clients = []
    for person in people:
        namesakes = ClientVersion.objects.filter(
            client__team=actor.team, client__label=person.label
        )
        if document(person) in namesakes.values_list("document", flat=True):
            continue
        clients.append(Client.objects.create(team=actor.team, is_example=is_example))
        publish(clients[-1], person, actor, "Came with Sage" if is_example else "Imported")
    audit.record_each(actor, "client.import", clients)
    return clients


def correct_part(*, actor: Membership, client: Client, key: str, part: Part) -> None:
    with _changing(actor, client, "client.correct", key) as (locked, person):
        publish(locked, editing.correct(person, key, part), actor, f"Corrected {key}")


def correct_intake(*, actor: Membership, client: Client, intake: Intake) -> None:
    with _changing(actor, client, "client.correct") as (locked, person):
        publish(locked, person.changed(intake=intake), actor, "Corrected the intake record")


def regenerate_part(*, actor: Membership, client: Client, key: str) -> None:
    """Has a part written anew. The client stays as is until all that builds on it is written."""
    with _changing(actor, client, "client.regenerate", key) as (locked, person):
        draft = editing.take_out(person, key)
        if key not in (step.key for step in ready_steps(draft, make_plan(draft))):
            raise ValidationError("What this part was written from is missing. Correct it instead.")
        _start_writing(actor, locked, draft, f"Regenerated {key}")


def _start_writing(actor: Membership, client: Client, draft: Person, change: str) -> None:
    client.draft = document(draft)
    client.job = start_job(
        write_client,
        actor=actor,
        label=f"Writing {client}",
        params={"change": change},
        result_url=client.get_absolute_url(),
    )
    client.save()


@contextmanager
def _changing(
    actor: Membership, client: Client, action: str, key: str = ""
) -> Iterator[tuple[Client, Person]]:
    actor.require(Permission.EDIT_CLIENTS)
    if client.team_id != actor.team_id:
        raise PermissionDenied
    with transaction.atomic():
        locked = Client.objects.select_for_update().get(pk=client.pk)
        if locked.is_being_written or locked.current is None:
            raise ValidationError("This client is being written. Wait, or cancel that first.")
        if key and key not in locked.current.person.parts:
            raise ValidationError("That part has been removed since you opened it.")
        if locked.draft:
            locked.job = None  # what it had written no longer fits
        yield locked, locked.current.person
        audit.record(actor, action, locked, part=key)
