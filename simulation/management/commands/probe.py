"""`sage probe`: whether intentions change the replies and the goal rate at all."""

import random
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from pydantic import BaseModel

from counseling.engine.scoring.models import ScorerName
from simulation.evaluation.conditions import Conditions
from simulation.folders.commands import FolderCommand, read_prefixes
from simulation.folders.folder import RECORD, Folder
from simulation.folders.records import POLICY, EvaluationRecord
from simulation.simulator import Simulator
from simulation.training.prefixes import Prefix
from simulation.training.probe import Point, best_intention, findings, try_intentions

POINTS, MAX_POINTS = 20, 200


class ProbeRecord(BaseModel):
    scorer: ScorerName
    conditions: Conditions
    prefixes: list[Prefix]  # in the order in which they are tried


class Command(FolderCommand):
    help = "Try every intention at the same points of stored sessions, and say what differs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("--prefixes", type=Path, help="a folder of `evaluate --split training`")
        add(
            "--points",
            type=int,
            default=POINTS,
            help="14 exchanges each; a later call may add some",
        )

    def work(self, folder: Folder, given: dict[str, Any]) -> dict[str, Any]:
        if given["points"] < 1:
            raise CommandError("--points must be at least 1.")
        record = folder.read(RECORD, ProbeRecord) or self._begin(folder, given.get("prefixes"))
        simulator = Simulator(record.conditions, record.scorer, self.team)
        wanted = record.prefixes[: given["points"]]
        points = []
        for number, prefix in enumerate(wanted, 1):
            name = f"points/{number:03}.json"
            saved = folder.read(name, Point)
            points.append(
                saved
                or try_intentions(simulator.counselor, simulator.client(prefix.client), prefix)
            )
            if not saved:
                folder.write(name, points[-1])
                self.report(f"{number} of {len(wanted)} points")
                if not self.has_time():
                    break
        finished, found = len(points) == len(wanted), findings(points)
        if finished and found["points"]:
            folder.write(POLICY, best_intention(found["goal_score"], record.conditions).data)
        return {"finished": finished, **found}

    def _begin(self, folder: Folder, source: Path | None) -> ProbeRecord:
        played = source and Folder(source).read(RECORD, EvaluationRecord)
        if not (source and played):
            raise CommandError("--prefixes must be a folder of `evaluate --split training`.")
        prefixes = read_prefixes(source)
        random.Random(0).shuffle(prefixes)
        record = ProbeRecord(
            scorer=played.design.scorer,
            conditions=played.conditions,
            prefixes=prefixes[:MAX_POINTS],
        )
        folder.write(RECORD, record)
        return record
