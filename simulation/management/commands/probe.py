"""`sage probe`: whether intentions change the replies and the goal rate at all."""

import random
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from counseling.engine.weights import INTENTIONS
from simulation.folders.commands import FolderCommand
from simulation.folders.folder import RECORD, Folder
from simulation.folders.logged import read_prefixes
from simulation.folders.records import POINT, POLICY, EvaluationRecord, ProbeRecord
from simulation.simulator import Simulator, current_conditions
from simulation.training.probe import BRANCHES, Point, best_intention, findings, try_intentions

POINTS, MAX_POINTS = 20, 200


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
        wanted = {POINT.format(n): p for n, p in enumerate(record.prefixes[: given["points"]], 1)}
        saved = {name: point for name in wanted if (point := folder.read(name, Point))}
        # A session's points are tried in their order, so that the model reads it only once.
        if due := sorted(
            (p.client, p.seed, len(p.turns), n) for n, p in wanted.items() if n not in saved
        ):
            clients = {prefix.client for prefix in wanted.values()}
            simulator = Simulator(record.conditions, record.scorer, self.team, clients)
            for client, *_, name in due:
                saved[name] = try_intentions(
                    simulator.counselor, simulator.client(client), wanted[name]
                )
                folder.write(name, saved[name])
                self.report(f"{len(saved)} of {len(wanted)} points")
                if not self.has_time():
                    break
        points = [saved[name] for name in wanted if name in saved]
        finished, found = len(points) == len(wanted), findings(points)
        if finished and found["points"]:
            folder.write(POLICY, best_intention(found["goal_score"], record.conditions).data)
        return {"finished": finished, **found}

    def size(self, given: dict[str, Any]) -> tuple[int, int]:
        exchanges = given["points"] * BRANCHES * INTENTIONS
        return exchanges, exchanges

    def _begin(self, folder: Folder, source: Path | None) -> ProbeRecord:
        played = source and Folder(source).read(RECORD, EvaluationRecord)
        if not (source and played):
            raise CommandError("--prefixes must be a folder of `evaluate --split training`.")
        prefixes = read_prefixes(source)
        random.Random(0).shuffle(prefixes)
        scorer = played.design.scorer
        conditions = current_conditions(scorer, self.team)
        record = ProbeRecord(scorer=scorer, conditions=conditions, prefixes=prefixes[:MAX_POINTS])
        folder.write(RECORD, record)
        return record
