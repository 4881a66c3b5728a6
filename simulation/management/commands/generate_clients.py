"""`sage generate_clients`: writes ECAs clients from intake records."""

import json
import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any, get_args

from django.core.management import CommandError
from django.utils.text import slugify

from counseling.backends import model_for
from counseling.language.chat import ChatModel
from counseling.models.team_models import ModelRole
from sage_web.accounts.commands import add_team_arguments
from sage_web.home import written_whole
from simulation.casebook.actions import import_clients
from simulation.casebook.storing import memory_embedder
from simulation.clients.editing import another_round
from simulation.clients.files.d4 import read_d4
from simulation.clients.files.documents import parse, shaped
from simulation.clients.files.reading import read_export, write_export
from simulation.clients.generation.plan import make_plan
from simulation.clients.generation.writer import Writer, failure_report
from simulation.clients.intake import Intake, load_intakes
from simulation.clients.person import Person, Recipe, Size
from simulation.clients.vectors import Vectors
from simulation.commands import SimulationCommand


class Command(SimulationCommand):
    help = (
        "Write each client to a file, and print a JSON line about them. Run it again to go on "
        "from where it stopped. With --team, also store them."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        records = ", ".join(load_intakes())
        parser.add_argument("records", nargs="*", metavar="RECORD", help=f"any of {records}")
        parser.add_argument("--intake", type=Path, help="a JSON file with a record of your own")
        parser.add_argument("--d4", type=Path, help="a file of D4 records")
        parser.add_argument("--count", type=int, default=1, help="of D4 records, from the first")
        parser.add_argument("--size", choices=get_args(Size), default="brief")
        parser.add_argument("--seed", type=int, default=1)
        parser.add_argument("--language", default="English")
        parser.add_argument("--out", type=Path, default=Path("clients"), help="default: clients")
        add_team_arguments(parser)

    def handle(self, *, team: str | None, user: str | None, out: Path, **options: Any) -> None:
        self.act_for(team, user)
        recipe = Recipe(
            size=options["size"],
            seed=options["seed"],
            language=options["language"].capitalize(),
        )
        files = {out / f"{slugify(i.id, True)}.json": i for i in _intakes(**options)}
        out.mkdir(parents=True, exist_ok=True)
        invented = not any(intake.is_real for intake in files.values())
        model = model_for(self.team, ModelRole.GENERATOR, invented=invented)
        drafts = {file: _resume(file, intake, recipe) for file, intake in files.items()}
        people = self._write(model, drafts, recipe)
        if self.actor:
            import_clients(actor=self.actor, people=[person for person in people if person.nodes])
        if failed := [failure_report(person) for person in people if person.making.failed]:
            raise CommandError(f"{' '.join(failed)} Run this again to try them afresh.")

    def _write(self, model: ChatModel, drafts: dict[Path, Person], recipe: Recipe) -> list[Person]:
        files, people, start = list(drafts), list(drafts.values()), time.monotonic()
        total, shown = sum(make_plan(person).part_count for person in people), -1
        writer = Writer(model, Vectors(memory_embedder(recipe.language)))
        for index, person in writer.write(people):
            people[index] = person
            with written_whole(files[index]) as draft:
                draft.write(write_export(person).encode())
            if (tenths := 10 * sum(len(p.parts) for p in people) // total) > shown:
                self.report(f"{(shown := tenths) * 10}% of {total} parts")
        for file, person in zip(files, people, strict=True):
            line = {
                "id": person.intake.id,
                "file": str(file),
                "memory_nodes": len(person.nodes),
                "seconds": round(time.monotonic() - start),  # for all of them
                **person.making.model_dump(include={"calls", "rejected", "failed"}),
            }
            self.stdout.write(json.dumps(line))
        return people


def _intakes(
    records: list[str], intake: Path | None, d4: Path | None, count: int, **_: Any
) -> list[Intake]:
    known = load_intakes()
    if unknown := [record for record in records if record not in known]:
        raise CommandError(f"There is no record {unknown[0]!r}. There are: {', '.join(known)}.")
    found = [known[record] for record in records]
    if intake:
        found.append(shaped(Intake, parse(intake.read_bytes(), str(intake)), str(intake)))
        if found[-1].age is None:
            raise CommandError(f"{intake}: the record needs an age.")
    if d4:
        found += read_d4(d4.read_bytes(), str(d4))[: max(count, 0)]
    if not found:
        raise CommandError("Name a record, or give --intake or --d4. See --help for the records.")
    return found


def _resume(file: Path, intake: Intake, recipe: Recipe) -> Person:
    if not file.exists():
        return Person(intake=intake, recipe=recipe)
    person = read_export(file.read_bytes(), str(file))
    if (person.intake, person.recipe) != (intake, recipe):
        raise CommandError(f"{file} holds a client made with other settings. Give another --out.")
    return another_round(person) if person.making.failed else person
