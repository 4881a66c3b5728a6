"""`sage ship_policy`: makes a tested policy the default of every installation, with its card."""

import json
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.template.loader import render_to_string

from counseling.engine import weights
from counseling.engine.schemes import DEEPSAGE, RANDOM
from counseling.engine.weights import Card, Weights
from counseling.policies import VERDICT
from simulation.commands import SimulationCommand
from simulation.evaluation.chance import against_chance, verdict
from simulation.evaluation.results import MEASURES, Outcome, Results
from simulation.evaluation.seeds import Split
from simulation.folders.folder import RECORD, Folder
from simulation.folders.records import EvaluationRecord
from simulation.training.settings import Settings

LENGTHS = ("logged_exchanges", "steps", "episodes", "failures")
REPORTED = ("ssr", "exchanges", "forced_rate")


class Command(SimulationCommand):
    help = "Copy the policy of a finished test into the package, and write its model card."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("test", type=Path, help="a folder of `evaluate`: deepsage and random")

    def handle(self, *, test: Path, **options: Any) -> None:
        record, results = _tested(Folder(test))
        policy = Weights.open(test / "policies" / "1.safetensors")
        policy.check()
        if not (contests := against_chance(results)):
            raise CommandError(f"{test} has no pair of finished sessions.")
        context = {
            "policy": policy,
            "contests": contests,
            "verdict": verdict(contests),
            "test": record.conditions.summary,
            "results": results,
            "summaries": [(s, [s.means[m] for m in REPORTED]) for s in results.summaries],
            "comparisons": [
                (MEASURES[c.measure], c) for c in results.comparisons if c.measure in REPORTED
            ],
            "choices": _choices(results),
            "training": _training(policy.card),
        }
        target = Folder(weights.SHIPPED.parent)
        target.write("README.md", render_to_string("simulation/policies/card.md", context))
        target.write(VERDICT, json.dumps({policy.name: context["verdict"]}) + "\n")
        target.write(weights.SHIPPED.name, policy.data)
        self.stdout.write(f"{policy.name} is chat’s default. It and its card are in {target.path}")


def _tested(folder: Folder) -> tuple[EvaluationRecord, Results]:
    record = folder.read(RECORD, EvaluationRecord)
    if record is None:
        raise CommandError(f"{folder.path} is not a folder of `evaluate`.")
    design = record.design
    if design.split is not Split.TEST:
        raise CommandError(f"{folder.path} used {design.split} seeds. A card reports the test.")
    if len(design.policies) != 1 or not {DEEPSAGE, RANDOM} <= set(design.schemes):
        raise CommandError(f"{folder.path} must compare one trained policy with `random`.")
    outcomes = [Outcome.of(session) for session in folder.sessions().values()]
    if sum(outcome.state != "unfinished" for outcome in outcomes) < len(design.cells):
        raise CommandError(f"{folder.path} is not finished. `evaluate` goes on with it.")
    return record, Results(design, outcomes)


def _choices(results: Results) -> list[tuple[str, float]]:
    """Each intention's share of the policy's replies, the most frequent first."""
    arm = results.design.arms[0].label
    chosen = Counter(name for o in results.outcomes if o.arm == arm for _, name in o.intentions)
    return [(name, count / chosen.total()) for name, count in chosen.most_common()]


def _training(card: Card) -> list[tuple[str, dict[str, object]]]:
    defaults = Settings().model_dump(mode="json", exclude={"reward"})
    return [
        ("Models", {name: value for name, value in card.conditions.items() if value}),
        (
            "Reward, and settings that differ from the defaults",
            {n: v for n, v in card.settings.items() if (n, v) not in defaults.items()},
        ),
        ("Length", {name: card.results[name] for name in LENGTHS if name in card.results}),
    ]
