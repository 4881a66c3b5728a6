"""`sage import_clients`: reads the published ECAs data set, or clients that Sage exported."""

import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from sage_web.accounts.commands import add_team_arguments
from simulation.casebook.actions import import_clients
from simulation.clients.files.reading import read_clients
from simulation.commands import SimulationCommand


class Command(SimulationCommand):
    help = "Print a JSON line for each client. With --team, also store them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", type=Path, nargs="+", metavar="PATH")
        parser.add_argument("--dry-run", action="store_true", help="store nothing")
        add_team_arguments(parser)

    def handle(
        self, *, paths: list[Path], dry_run: bool, team: str | None, user: str | None, **_: Any
    ) -> None:
        if not dry_run:
            self.act_for(team, user)
        people = [person for path in paths for person in read_clients(path, self.report)]
        for person in people:
            line = {
                "id": person.intake.id,
                "name": person.traits.name,
                "memory_nodes": len(person.nodes),
                "broken_links": len(person.broken_links()),
            }
            self.stdout.write(json.dumps(line))
        if self.actor:
            added = len(import_clients(actor=self.actor, people=people))
            self.report(f"Stored {added}; the team had {len(people) - added} already.")
        elif not dry_run:
            self.report("Nothing was stored. Give --team to store them.")
