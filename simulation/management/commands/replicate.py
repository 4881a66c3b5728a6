"""`sage replicate`: the paper's whole experiment, from training to the test, in one folder."""

import json
import time
from argparse import ArgumentParser
from io import StringIO
from pathlib import Path
from typing import Annotated, Any, Literal, cast

from django.core.management import CommandError, call_command, load_command_class
from pydantic import Field

import simulation
from counseling.engine.datafiles import Record, load
from simulation.experiments.estimates import EARLY_TOKENS, LATE_TOKENS
from simulation.folders.commands import FolderCommand
from simulation.folders.folder import RECORD, Folder

PLAN = Path(simulation.__file__).with_name("replication.toml")
PAPER_PLAN = PLAN.with_name("paper.toml")


class Step(Record):
    name: Annotated[str, Field(pattern=r"^[\w-]+$")]  # of its folder
    command: Literal["evaluate", "probe", "train"]
    options: str

    def arguments(self, run: Folder) -> list[str]:
        words = [word.replace("{run}", str(run.path)) for word in self.options.split()]
        return [str(run.path / self.name), *words]


class Replication(Record):
    steps: Annotated[tuple[Step, ...], Field(min_length=1)]


class Command(FolderCommand):
    help = "Run a plan of `evaluate`, `probe` and `train` steps, each in a folder of its own."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        plans = parser.add_mutually_exclusive_group()
        plans.add_argument("--plan", type=Path, help="in place of simulation/replication.toml")
        plans.add_argument(
            "--paper",
            action="store_const",
            const=PAPER_PLAN,
            dest="plan",
            help="the paper's full protocol, for a hosted model",
        )
        parser.add_argument("--estimate", action="store_true", help="print the cost, and stop")
        parser.add_argument("--price", type=float, help="of a million tokens, for the estimate")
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
        estimate = self._estimate(folder, plan, given.get("price"))
        if given["estimate"]:
            return {"finished": False, "estimate": estimate}
        ranges = (f"{name} {low:,} to {high:,}" for name, (low, high) in estimate.items())
        self.report(f"The whole plan: {', '.join(ranges)}.")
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

    def _estimate(
        self, folder: Folder, plan: Replication, price: float | None
    ) -> dict[str, list[float]]:
        """The least and the most of each figure, leaving out replies that are written again."""
        sizes = []
        for step in plan.steps:
            command = cast("FolderCommand", load_command_class("simulation", step.command))
            parsed = command.create_parser("", step.command).parse_args(step.arguments(folder))
            sizes.append(command.size({n: v for n, v in vars(parsed).items() if v is not None}))
        fewest, most = (sum(column) for column in zip(*sizes, strict=True))
        tokens: list[float] = [fewest * EARLY_TOKENS, most * LATE_TOKENS]
        priced = {"cost": [round(count * price / 1e6, 2) for count in tokens]} if price else {}
        return {"exchanges": [fewest, most], "tokens": tokens, **priced}

    def _run(self, folder: Folder, step: Step) -> dict[str, Any]:
        """Goes on with a step, and returns what it prints. A finished one only reports again."""
        options = step.arguments(folder)
        options.append(f"--minutes={(self.until - time.monotonic()) / 60}")
        if self.actor:
            options += [f"--team={self.actor.team_id}", f"--user={self.actor.user.username}"]
        out = StringIO()
        call_command(step.command, *options, stdout=out, stderr=self.stderr)
        return dict(json.loads(out.getvalue()))
