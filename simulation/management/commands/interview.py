"""`sage interview`: the ECAs paper's interview and both of its automatic evaluations."""

import json
from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.conf import settings

from counseling.backends import model_for
from counseling.engine.dialogue import Dialogue
from counseling.language.chat import ChatModel, at_once
from counseling.models.team_models import ModelRole
from simulation.casebook.storing import memory_embedder
from simulation.clients.files.reading import load_examples, read_clients
from simulation.clients.person import Person
from simulation.clients.role import EcasClient
from simulation.clients.vectors import Vectors
from simulation.commands import SimulationCommand
from simulation.evaluation.interview import Condition, Sitting, conditions, conduct
from simulation.evaluation.judging import judge
from simulation.evaluation.verdicts import sum_up


class Command(SimulationCommand):
    help = "Print a JSON line for each interview, and a last one that sums up each condition."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "paths", type=Path, nargs="*", metavar="PATH", help="default: the example clients"
        )
        parser.add_argument("--seed", type=int, default=1)

    def handle(self, *, paths: list[Path], seed: int, **_: Any) -> None:
        player, rater = model_for(None, ModelRole.CLIENT), model_for(None, ModelRole.JUDGE)
        people = [p for path in paths for p in read_clients(path)] or load_examples().values()
        sittings = [
            s for n, person in enumerate(people) for s in _sittings(n, person, player, seed)
        ]
        for step, stepped in enumerate(conduct(sittings), 1):
            sittings = stepped
            self.report(f"Round {step} of questions")
        verdicts = at_once(lambda sitting: judge(rater, sitting.dialogue), sittings)
        judged = list(zip(sittings, verdicts, strict=True))
        for sitting, verdict in judged:
            turns = [
                {"speaker": u.speaker, "text": u.text, "memories": u.memories}
                for u in sitting.dialogue.turns
            ]
            line = {"id": sitting.client.key, "condition": sitting.condition, "turns": turns}
            self.stdout.write(json.dumps(line | verdict.model_dump()))
        findings = {
            condition: asdict(sum_up(some))
            for condition in Condition
            if (
                some := [(s.client.person.intake, v) for s, v in judged if s.condition is condition]
            )
        }
        models = {"model": player.name, "judge": rater.name}
        self.stdout.write(json.dumps(models | findings))


def _sittings(number: int, person: Person, model: ChatModel, seed: int) -> list[Sitting]:
    vectors = Vectors(memory_embedder(person.recipe.language))
    margin = settings.SAGE_KEYWORD_MARGIN
    client = EcasClient(person.intake.id, person, model, vectors, keyword_margin=margin)
    return [Sitting(client, c, Dialogue(seed, name=f"{number} {c}")) for c in conditions(person)]
