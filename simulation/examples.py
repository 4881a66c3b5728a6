"""The sessions and clients that a new team starts with. Sage wrote them, and none is edited."""

from dataclasses import replace
from pathlib import Path

from django.db import transaction

from counseling.engine.dialogue import SCHEMA
from counseling.models import Session
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from simulation.casebook.actions import import_clients
from simulation.clients.files.reading import load_examples
from simulation.storing import catch_up, new_session

EXAMPLES = Path(__file__).with_name("examples.jsonl")


@transaction.atomic
def add_examples(*, actor: Membership) -> list[Session]:
    actor.require(Permission.SIMULATE)
    import_clients(actor=actor, people=list(load_examples().values()), is_example=True)
    sessions = []
    for number, line in enumerate(EXAMPLES.read_bytes().splitlines(), start=1):
        record = SCHEMA.validate_json(line)
        title = f"Example {number}: a client with {record.client}"  # with no scheme or seed
        record = replace(record, title=title)
        sessions.append(new_session(actor, record, is_example=True))
        catch_up(sessions[-1], record)
    audit.record_each(actor, "session.example", sessions)
    return sessions
