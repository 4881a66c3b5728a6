"""`sage replicate`: the paper's whole experiment, from training to the test, in one folder."""

import json
import time
from argparse import ArgumentParser
from io import StringIO
from pathlib import Path
from typing import Annotated, Any, Literal

from django.core.management import CommandError, call_command
from pydantic import Field

import simulation
from counseling.engine.datafiles import Record, load
from simulation.folders.commands import FolderCommand
from simulation.folders.folder import RECORD, Folder

PLAN = Path(simulation.__file__).with_name("replication.toml")


class Step(Record):
    name: Annotated[str, Field(pattern=r"^[\w-]+$")]  # of its folder
    command: Literal["evaluate", "probe", "train"]
    options: str


class Replication(Record):
    steps: tuple[Step, ...]


class Command(FolderCommand):
    help = "Run a plan of `evaluate`, `probe` and `train` steps, each in a folder of its own."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--plan", type=Path, help="in place of simulation/replication.toml")
        parser.add_argument("--until", metavar="STEP", help="stop after this step")

    def work(self, folder: Folder, given: dict[str, Any]) -> dict[str, Any]:
        try:
            plan = (
                load(Replication, given["plan"])
                if "plan" in given
                else folder.read(RECORD, Replication)
            )
        except ValueError as error:
            raise CommandError(str(error)) from None
        plan = plan or load(Replication, PLAN)
        names = [step.name for step in plan.steps]
        if (last := given.get("until")) and last not in names:
            raise CommandError(f"--until must be one of {', '.join(names)}.")
        folder.write(RECORD, plan)
        finished = dict.fromkeys(names, False)
        for step in plan.steps:
            self.report(f"== {step.name}")
            printed = self._run(folder, step)
            folder.write(f"{step.name}/result.json", json.dumps(printed, indent=1))
            finished[step.name] = printed["finished"]
            if not printed["finished"] or step.name == last:
                break
        return {"finished": all(finished.values()), "steps": finished}

    def _run(self, folder: Folder, step: Step) -> dict[str, Any]:
        """A step that has finished only reports again."""
        options = [word.replace("{run}", str(folder.path)) for word in step.options.split()]
        options.append(f"--minutes={(self.until - time.monotonic()) / 60}")
        if self.actor:
            options += [f"--team={self.actor.team_id}", f"--user={self.actor.user.username}"]
        out = StringIO()
        call_command(
            step.command, folder.path / step.name, *options, stdout=out, stderr=self.stderr
        )
        return dict(json.loads(out.getvalue()))
