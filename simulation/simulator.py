"""Sets up a team's models for a run, under the conditions that it began with."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from django.conf import settings

from counseling.backends import build_counselor, model_for, registered_bot
from counseling.engine.counselor import Counselor
from counseling.engine.dialogue import Dialogue
from counseling.engine.policies import ActorPolicy
from counseling.engine.schemes import RANDOM
from counseling.engine.scoring.models import ScorerName
from counseling.engine.scoring.thresholds import Thresholds
from counseling.engine.weights import Weights
from counseling.language.chat import ChatModel
from counseling.language.hub import ModelError
from counseling.model_settings.sources import Source
from counseling.models.team_models import Bot, ModelRole
from sage_web.accounts.models import Team
from simulation.clients.playable import PlayableClient
from simulation.evaluation.capacity import capacity
from simulation.evaluation.conditions import Conditions
from simulation.evaluation.design import Arm, Cell, Design, PlayedBot
from simulation.evaluation.records import to_record
from simulation.evaluation.rollout import Rollout
from simulation.evaluation.usage import Meter, Metered
from simulation.roster import has_real_record, load_client, prepare_client
from simulation.training.prefixes import Prefix
from simulation.training.settings import Settings

if TYPE_CHECKING:
    from simulation.training.trainer import Trainer


def current_conditions(scorer: ScorerName, team: Team | None) -> Conditions:
    counselor, client_model = _counselor_and_client_model(scorer, team, invented=False)
    conditions = Conditions.of(counselor, client_model.name)
    return conditions.model_copy(update={"keyword_margin": settings.SAGE_KEYWORD_MARGIN})


def _counselor_and_client_model(
    scorer: ScorerName, team: Team | None, *, invented: bool
) -> tuple[Counselor, ChatModel]:
    """A counselor with no trained policy, and the model that plays its clients."""
    counselor = build_counselor(RANDOM, scorer, team=team, invented=invented)
    return counselor, model_for(team, ModelRole.CLIENT, invented=invented)


class Simulator:
    """A run's models. Raises `ModelError` if a change would make its sessions unalike.

    A client tells what their record says. So where one of `clients` has a real record, no model of
    the run may be on a server that the team has not allowed.
    """

    def __init__(
        self, conditions: Conditions, scorer: ScorerName, team: Team | None, clients: Iterable[str]
    ) -> None:
        self._invented = not any(map(has_real_record, clients))
        plain, client_model = _counselor_and_client_model(scorer, team, invented=self._invented)
        if changes := conditions.changes(Conditions.of(plain, client_model.name)):
            raise ModelError(
                f"Since this began, these have changed: {', '.join(changes)}. "
                "Change them back, or start anew."
            )
        self.meter = Meter(settings.SAGE_CALLS_A_MINUTE)
        self.counselor = replace(
            plain, model=Metered(plain.model, self.meter), calibration=conditions.thresholds
        )
        self._in_use = [plain.model, client_model]
        self._client_model = Metered(client_model, self.meter)
        self._keyword_margin = conditions.keyword_margin
        self._clients: dict[str, PlayableClient] = {}

    @cached_property
    def together(self) -> int:
        """How many sessions to play at once."""
        if settings.SAGE_SESSIONS_AT_ONCE:
            return max(int(settings.SAGE_SESSIONS_AT_ONCE), 1)
        return min(map(capacity, self._in_use))

    def client(self, key: str) -> PlayableClient:
        if key not in self._clients:
            prepare_client(key)
            self._clients[key] = load_client(key, self._client_model, self._keyword_margin)
        return self._clients[key]

    def trainer(
        self, chosen: Settings, checkpoint: bytes, prefixes: Sequence[Prefix] = ()
    ) -> "Trainer":
        from simulation.training.trainer import Trainer  # loads torch

        clients = {key: self.client(key) for key in chosen.clients}
        together = min(self.together, chosen.steps_per_update)
        return Trainer(chosen, self.counselor, clients, self.meter, together, checkpoint, prefixes)


class ExperimentSimulator(Simulator):
    def __init__(
        self,
        conditions: Conditions,
        design: Design,
        policies: Mapping[str, Weights],
        team: Team | None,
        bots: Mapping[str, Source] | None = None,  # by name, in place of the team's own
    ) -> None:
        super().__init__(conditions, design.scorer, team, design.clients)
        self.design = design
        sources = bots or {bot.name: _registered(team, bot) for bot in design.bots}
        self._counselor_model = partial(
            model_for, team, ModelRole.COUNSELOR, invented=self._invented
        )
        self._bots = {
            bot.name: (self._counselor_model(bot=sources[bot.name]), bot.system)
            for bot in design.bots
        }
        counselor, client = self._in_use
        self._in_use = [
            client,
            *[counselor] * bool(design.schemes),
            *(m for m, _ in self._bots.values()),
        ]
        for name in design.policies:
            if name not in policies:
                raise ModelError(f"The policy {name} is no longer installed.")
            policies[name].check()
        self._counselors = {arm: self._build(arm, policies) for arm in design.arms}

    def _build(self, arm: Arm, policies: Mapping[str, Weights]) -> Counselor:
        design = self.design
        counselor = replace(
            self.counselor,
            checked=not design.unchecked,
            exchanges=design.exchanges,
            passages=design.passages,
        )
        if arm.scheme in self._bots:
            model, system = self._bots[arm.scheme]
            return counselor.as_bot(Metered(model, self.meter), system)
        if arm.model:
            model = self._counselor_model(name=arm.model)
            counselor = replace(counselor, model=Metered(model, self.meter))
        if arm.threshold:
            everywhere = {stage.number: arm.threshold for stage in counselor.protocol.stages}
            thresholds = Thresholds(f"τ {arm.threshold:g}", everywhere)
            counselor = replace(counselor, calibration=thresholds)
        trained = ActorPolicy(policies[arm.policy], arm.sampled) if arm.policy else None
        return counselor.as_scheme(arm.scheme, trained)

    def rollout(self, cell: Cell, saved: Dialogue, variation: int) -> Rollout:
        """A cell's session, named for it, from where it was `saved`."""
        counselor = self._counselors[cell.arm]
        dialogue = counselor.begin(cell.seed, str(cell))
        return Rollout(
            counselor,
            self.client(cell.client),
            replace(dialogue, turns=saved.turns) if saved.turns else dialogue,
            faults=saved.rewrites,
            variation=variation,
            pause_on_risk=self.design.pause_on_risk,
        )

    def unplayed(self) -> dict[Cell, Dialogue]:
        """Each session's record before its first turn. It runs no model, so suits a transaction."""
        clients = {key: load_client(key, self._client_model) for key in self.design.clients}
        records = {}
        for cell in self.design.cells:
            counselor = self._counselors[cell.arm]
            begun = Rollout(counselor, clients[cell.client], counselor.begin(cell.seed, str(cell)))
            records[cell] = to_record(begun, cell.arm)
        return records


def as_played(bot: Bot) -> PlayedBot:
    return PlayedBot(name=bot.scheme, model=bot.name, system=bot.system_prompt)


def _registered(team: Team | None, played: PlayedBot) -> Source:
    if as_played(bot := registered_bot(team, played.name)) != played:
        raise ModelError(f"The bot {bot} has another model or prompt than when this began.")
    return Source.chosen(bot)
