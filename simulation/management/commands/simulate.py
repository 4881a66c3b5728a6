"""`sage simulate`: plays the counselor against a simulated client."""

from argparse import ArgumentParser
from itertools import takewhile
from typing import Any, get_args

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management import CommandError

from counseling.engine.control import EXCHANGES
from counseling.engine.dialogue import SCHEMA
from counseling.engine.schemes import DEEPSAGE, load_schemes, takes_a_policy
from counseling.engine.scoring.models import ScorerName
from counseling.language.providers import load_providers
from counseling.model_settings.forms import endpoint_address
from counseling.model_settings.sources import Source
from counseling.policies import chat_policy
from sage_web.accounts.commands import add_team_arguments
from simulation.commands import SimulationCommand, fields_of
from simulation.evaluation.design import Design, PlayedBot
from simulation.experiments.actions import store_experiment
from simulation.experiments.loop import InMemory, blank, run
from simulation.simulator import ExperimentSimulator, current_conditions


class Command(SimulationCommand):
    help = "Print a JSON line for each simulated session. With --team, also store them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        counselor = parser.add_mutually_exclusive_group()
        counselor.add_argument("--scheme", choices=list(load_schemes()), default=DEEPSAGE)
        counselor.add_argument(
            "--bot", metavar="URL", help="an OpenAI-compatible chatbot; its key is SAGE_BOT_KEY"
        )
        parser.add_argument("--bot-model", metavar="NAME", help="what its server calls it")
        parser.add_argument("--bot-name", help="what its sessions call it; default: its model")
        parser.add_argument("--bot-system", metavar="TEXT", default="", help="its system prompt")
        parser.add_argument("--client", dest="clients", nargs="+", default=["anxiety"])
        parser.add_argument("--sessions", type=int, default=1, help="for each client")
        parser.add_argument("--seed", type=int, default=1, help="of the first session")
        parser.add_argument(
            "--scorer", choices=get_args(ScorerName), default=settings.SAGE_GOAL_SCORER
        )
        parser.add_argument(
            "--exchanges", type=int, default=EXCHANGES, help="of a scheme with no stages"
        )
        parser.add_argument("--label", default="Simulation", help="the stored experiment's name")
        add_team_arguments(parser)

    def handle(self, *, scheme: str, team: str | None, user: str | None, **options: Any) -> None:
        self.act_for(team, user)
        self.require_clients(options["clients"])
        chosen = fields_of(Design, options)
        bots = _named_bot(options)
        policy = chat_policy(self.team) if takes_a_policy([scheme]) and not bots else None
        policies = {policy.name: policy} if policy else {}
        chosen |= {"bots": [*bots]} if bots else {"schemes": [scheme], "policies": [*policies]}
        design = Design.model_validate(chosen)
        conditions = current_conditions(design.scorer, self.team)
        sources = {bot.name: source for bot, source in bots.items()}
        store = self._play(ExperimentSimulator(conditions, design, policies, self.team, sources))
        records = store.records
        if self.actor:
            store_experiment(
                actor=self.actor,
                label=options["label"],
                design=design,
                conditions=conditions,
                records=records,
                usage=store.usage,
            )
        if failed := [record for record in records.values() if record.error]:
            raise CommandError(
                f"{len(failed)} of {len(records)} sessions failed. {failed[0].error}"
            )

    def _play(self, simulator: ExperimentSimulator) -> InMemory:
        """Prints each session as soon as it and those before it have ended."""
        store = InMemory({cell: blank(cell) for cell in simulator.design.cells})
        printed, shown = 0, ""
        for _ in run(simulator, store, simulator.together):
            records = list(store.records.values())
            for record in takewhile(lambda each: each.metrics or each.error, records[printed:]):
                self.stdout.write(SCHEMA.dump_json(record).decode())
                self.stdout.flush()
                printed += 1
            done = sum(record.share_done for record in records) / len(records)
            if (progress := f"{done:.0%} done") != shown:
                self.report(shown := progress)
        return store


def _named_bot(options: dict[str, Any]) -> dict[PlayedBot, Source]:
    """The bot that the options name, if they do, with the way to it."""
    url, model = options["bot"], options["bot_model"]
    if bool(url) != bool(model):
        raise CommandError("--bot and --bot-model go together.")
    if not url:
        return {}
    try:
        url = endpoint_address(url, load_providers()["other"])
    except ValidationError as error:
        raise CommandError(f"--bot: {error.message}") from None
    name = options["bot_name"] or model[-40:]
    if name in load_schemes() and not options["bot_name"]:
        name = f"{name} bot"
    bot = PlayedBot(name=name, model=model, system=options["bot_system"])
    return {bot: Source.operators_bot(url, model)}
