"""`sage train`: trains a policy in a folder."""

import json
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any, get_args

from django.core.management import CommandError
from safetensors import SafetensorError

from counseling.engine.protocol import load_protocol
from counseling.engine.weights import MAX_LABEL
from simulation.commands import fields_of
from simulation.folders.commands import FolderCommand
from simulation.folders.folder import RECORD, Folder, require_same
from simulation.folders.logged import read_exchanges, read_prefixes
from simulation.folders.records import POLICY, TrainingRecord
from simulation.policies.storing import add_policy
from simulation.simulator import Simulator, current_conditions
from simulation.training.settings import PRESETS, RewardName, Settings

CHECKPOINT = "checkpoint.safetensors"


class Command(FolderCommand):
    help = "Train a policy by PPO. With --team, also add it to the team's once it is trained."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("--preset", choices=list(PRESETS))
        add("--reward", choices=get_args(RewardName))
        add("--steps", type=int, help="exchanges to train on; a later call may raise it")
        add("--clients", nargs="+", help="default: anxiety depression")
        add("--seed", type=int)
        add("--prefixes", type=Path, help="a folder of `evaluate --split training` to start from")
        add(
            "--warm-start",
            nargs="+",
            type=Path,
            metavar="FOLDER",
            help="folders of `probe` or `evaluate --split training`, to learn from first",
        )
        add("--label", help="the policy's name; default: the folder's")
        add("--set", nargs="+", type=_setting, metavar="NAME=VALUE", help="any other setting")

    def work(self, folder: Folder, given: dict[str, Any]) -> dict[str, Any]:
        saved = folder.path / CHECKPOINT
        checkpoint = saved.read_bytes() if saved.exists() else b""
        prefixes = (
            read_prefixes(given["prefixes"]) if "prefixes" in given and not checkpoint else []
        )
        sources = [] if checkpoint else given.get("warm_start", [])
        logged = [exchange for path in sources for exchange in read_exchanges(path)]
        record = self._begin_or_resume(folder, given)
        simulator = Simulator(
            record.conditions, record.settings.scorer, self.team, record.settings.clients
        )
        try:
            trainer = simulator.trainer(record.settings, checkpoint, prefixes)
        except SafetensorError:
            raise CommandError(f"{saved} is damaged. Copy it again, or start anew.") from None
        if logged:
            trainer.learn_from(logged)
        history = trainer.history
        for latest in trainer.run(self.until):
            if latest:
                folder.write(CHECKPOINT, latest)
                folder.write("history.json", history)
            self.report(f"{history}; {history.usage}")
        if trainer.is_done:
            weights = trainer.policy(record.label, record.conditions)
            folder.write(POLICY, weights.data)
            if self.actor:
                add_policy(actor=self.actor, weights=weights)
        policy = str(folder.path / POLICY) if trainer.is_done else None
        return {"finished": trainer.is_done, "policy": policy, **history.model_dump()}

    def size(self, given: dict[str, Any]) -> tuple[int, int]:
        asked = Settings.model_validate(_chosen(given))
        caps = [stage.cap for stage in load_protocol().stages]
        if not asked.episodes:
            return asked.steps or 0, asked.steps or 0
        longest = asked.episode_exchanges or sum(caps)
        fewest, most = (asked.episodes * min(n, longest) for n in (len(caps), sum(caps)))
        return min(fewest, asked.steps or fewest), min(most, asked.steps or most)

    def _begin_or_resume(self, folder: Folder, given: dict[str, Any]) -> TrainingRecord:
        begun = folder.read(RECORD, TrainingRecord)
        asked = Settings.model_validate(
            (begun.settings.model_dump() if begun else {}) | _chosen(given)
        )
        if begun:
            require_same(folder, begun.settings, asked, "steps", "episodes")
        else:
            self.require_clients(asked.clients)
        label = given.get("label") or (begun.label if begun else folder.path.resolve().name)
        conditions = begun.conditions if begun else current_conditions(asked.scorer, self.team)
        record = TrainingRecord(label=label[:MAX_LABEL], settings=asked, conditions=conditions)
        folder.write(RECORD, record)
        return record


def _chosen(given: dict[str, Any]) -> dict[str, Any]:
    named = fields_of(Settings, given)
    return PRESETS[given.get("preset", "default")] | dict(given.get("set", [])) | named


def _setting(typed: str) -> tuple[str, object]:
    name, equals, value = typed.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{typed!r} is not NAME=VALUE")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value
