"""`sage evaluate`: an experiment in a folder."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any, get_args

from django.conf import settings
from django.core.management import CommandError

from counseling.backends import registered_bot
from counseling.engine.dialogue import SCHEMA, Dialogue
from counseling.engine.retrieval import MAX_BYTES, read_passages
from counseling.engine.schemes import load_schemes, takes_a_policy
from counseling.engine.scoring.models import ScorerName
from counseling.engine.weights import Weights
from counseling.policies import chat_policy
from simulation.commands import fields_of
from simulation.evaluation.design import Cell, Design, PlayedBot
from simulation.evaluation.results import Outcome, Results
from simulation.evaluation.seeds import Split
from simulation.evaluation.tables import FILES, comparison_rows, summary_rows
from simulation.evaluation.usage import Usage
from simulation.experiments.actions import store_experiment
from simulation.experiments.loop import run
from simulation.folders.commands import FolderCommand
from simulation.folders.folder import RECORD, Folder, require_same
from simulation.folders.records import POLICY, EvaluationRecord
from simulation.folders.sessions import InFolder
from simulation.models import Experiment
from simulation.simulator import ExperimentSimulator, as_played, current_conditions


class Command(FolderCommand):
    help = "Compare schemes on matched sessions. With --team, also store them once all have ended."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add, flag = parser.add_argument, dict[str, Any](action="store_true", default=None)
        add("--schemes", nargs="+", choices=list(load_schemes()), help="default: all")
        add("--bots", nargs="+", metavar="NAME", help="that the team has registered")
        add("--clients", nargs="+", help="default: anxiety depression")
        add("--sessions", type=int, help="for each scheme and client; default: 1")
        add("--seed", type=int, help="of the first session; default: 1")
        add("--split", choices=[split.value for split in Split], help="default: test")
        add("--scorer", choices=get_args(ScorerName))
        add("--policy", nargs="+", type=Path, help="files, or runs' folders; default: chat's")
        add("--also-sampled", **flag, help="run each policy once more, drawing its intentions")
        add("--thresholds", nargs="+", type=float, help="values of τ")
        add("--backbones", nargs="+", help="models for the counselor")
        add("--exchanges", type=int, help="of a scheme with no stages; default: 20")
        add("--passages", type=Path, help="a text file for rab, a blank line between passages")
        add("--unchecked", **flag, help="leave out the reply checks")
        add("--pause-on-risk", **flag, help="stop a session at an urgent risk flag")
        add("--token-budget", type=int, help="begin no exchange once the run has spent this many")
        add("--retry-failed", **flag, help="go on with the sessions that have failed")

    def work(self, folder: Folder, given: dict[str, Any]) -> dict[str, Any]:
        record, policies = self._begin_or_resume(folder, given)
        design, cells = record.design, record.design.cells
        store = InFolder(
            folder,
            cells,
            retry_failed=given.get("retry_failed", False),
            token_budget=given.get("token_budget", float("inf")),
            has_time=self.has_time,
        )
        if store.is_within_budget and next(store.unfinished(), None):
            simulator = ExperimentSimulator(record.conditions, design, policies, self.team)
            for _ in run(simulator, store, simulator.together):
                self.report(f"{len(store.ended)} of {len(cells)} sessions ended; {store.usage}")
        sessions, usage, ended = store.records, store.usage, store.ended

        results = Results(design, map(Outcome.of, sessions.values()))
        for name, write in FILES.items():
            folder.write(name, write(results))
        folder.write("sessions.jsonl", b"".join(SCHEMA.dump_json(one) + b"\n" for one in ended))
        if all(session.error for session in sessions.values()):
            raise CommandError(f"Every session failed. {ended[0].error} --retry-failed goes on.")
        if finished := len(ended) == len(cells):
            self._store(folder, record, sessions, usage)
        return {
            "finished": finished,
            "usage": usage.model_dump(),
            "warnings": results.warnings,
            "summary": summary_rows(results),
            "comparisons": comparison_rows(results),
        }

    def size(self, given: dict[str, Any]) -> tuple[int, int]:
        stand_ins = {  # only their number bears on the size, and a policy may not be trained yet
            "bots": [PlayedBot(name=name, model=name) for name in given.get("bots", [])],
            "policies": map(str, given.get("policy", ["chat’s"])),
            "passages": (),
        }
        design = _new_design(fields_of(Design, given) | stand_ins)
        fewest, most = zip(*(design.length_of(cell.arm) for cell in design.cells), strict=True)
        return sum(fewest), sum(most)

    def _begin_or_resume(
        self, folder: Folder, given: dict[str, Any]
    ) -> tuple[EvaluationRecord, dict[str, Weights]]:
        """Freezes a new run, or checks that the options are those that it began with."""
        begun = folder.read(RECORD, EvaluationRecord)
        chosen = fields_of(Design, given)
        if "bots" in given:
            chosen["bots"] = [as_played(registered_bot(self.team, name)) for name in given["bots"]]
        if "passages" in given:
            with given["passages"].open("rb") as file:
                try:
                    chosen["passages"] = read_passages(file.read(MAX_BYTES + 1))
                except ValueError as error:
                    raise CommandError(f"{given['passages']}: {error}") from None
        paths = [path / POLICY if path.is_dir() else path for path in given.get("policy", [])]
        policies = [Weights.open(path) for path in paths]
        needs_one = not (begun or policies) and takes_a_policy(_new_design(chosen).schemes)
        if needs_one and (usual := chat_policy(self.team)):
            policies = [usual]
        if policies:
            chosen["policies"] = [policy.name for policy in policies]

        if begun:
            asked = Design.model_validate(begun.design.model_dump() | chosen)
            require_same(folder, begun.design, asked)
        else:
            design = _new_design(chosen)
            self.require_clients(design.clients)
            for policy in policies:
                policy.check()
            conditions = current_conditions(design.scorer, self.team)
            folder.write(RECORD, begun := EvaluationRecord(design=design, conditions=conditions))
        for number, policy in enumerate(policies, 1):  # so that the folder can move alone
            folder.write(f"policies/{number}.safetensors", policy.data)
        kept = map(Weights.open, folder.path.glob("policies/[0-9]*.safetensors"))
        return begun, {policy.name: policy for policy in kept}

    def _store(
        self,
        folder: Folder,
        record: EvaluationRecord,
        sessions: dict[Cell, Dialogue],
        usage: Usage,
    ) -> None:
        """Stores the experiment for a team: once, however often the command is given."""
        if not self.actor:
            return
        alike = Experiment.objects.filter(team=self.team, job=None, **usage.model_dump())
        if not alike.exists():
            store_experiment(
                actor=self.actor,
                label=folder.path.resolve().name,
                design=record.design,
                conditions=record.conditions,
                records=sessions,
                usage=usage,
            )


def _new_design(chosen: dict[str, Any]) -> Design:
    """A design from the chosen options, with this command's defaults for the rest."""
    usually = {
        "schemes": [] if chosen.get("bots") else list(load_schemes()),
        "clients": ["anxiety", "depression"],
        "scorer": settings.SAGE_GOAL_SCORER,
    }
    return Design.model_validate(usually | chosen)
