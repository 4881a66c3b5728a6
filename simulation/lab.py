"""Sets up this installation's models for a run, under the conditions that it began with."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from django.conf import settings

from counseling.backends import build_counselor, named_model
from counseling.engine.counselor import Counselor
from counseling.engine.dialogue import Utterance
from counseling.engine.policies import ActorPolicy
from counseling.engine.protocol import load_protocol
from counseling.engine.schemes import Scheme, as_scheme
from counseling.engine.scoring.models import ScorerName
from counseling.engine.scoring.thresholds import Thresholds
from counseling.engine.weights import Weights
from counseling.language.hub import ModelError
from counseling.language.local.model import LocalModel
from sage_web.accounts.models import Team
from simulation.clients.seat import Seat
from simulation.evaluation.capacity import endpoint_capacity, local_capacity
from simulation.evaluation.conditions import Conditions
from simulation.evaluation.design import Arm, Cell, Design
from simulation.evaluation.rollout import Rollout
from simulation.evaluation.usage import Meter, Metered
from simulation.seats import prepare_seat, seat
from simulation.training.prefixes import Prefix
from simulation.training.settings import Settings

if TYPE_CHECKING:
    from simulation.training.trainer import Trainer


def current_conditions(scorer: ScorerName, team: Team | None) -> Conditions:
    conditions = Conditions.of(build_counselor(Scheme.RANDOM, scorer, team=team))
    return conditions.model_copy(update={"keyword_margin": settings.SAGE_KEYWORD_MARGIN})


class Lab:
    """Raises `ModelError` if anything has changed that would make the run's sessions unalike."""

    def __init__(self, conditions: Conditions, scorer: ScorerName) -> None:
        plain = build_counselor(Scheme.RANDOM, scorer, team=None)
        if changes := conditions.changes(Conditions.of(plain)):
            raise ModelError(
                f"Since this began, these have changed: {', '.join(changes)}. "
                "Change them back, or start anew."
            )
        self.meter = Meter(settings.SAGE_CALLS_A_MINUTE)
        self.counselor = replace(
            plain, model=Metered(plain.model, self.meter), calibration=conditions.thresholds
        )
        self._is_local = isinstance(plain.model, LocalModel)
        self._keyword_margin = conditions.keyword_margin
        self._clients: dict[str, Seat] = {}

    @cached_property
    def together(self) -> int:
        """How many sessions to play at once."""
        if settings.SAGE_SESSIONS_AT_ONCE:
            return max(int(settings.SAGE_SESSIONS_AT_ONCE), 1)
        if self._is_local:
            return local_capacity(self.counselor.model.name)
        return endpoint_capacity(int(settings.SAGE_ENDPOINT_OPTIONS.get("in_flight", 8)))

    def client(self, key: str) -> Seat:
        if key not in self._clients:
            prepare_seat(key)
            self._clients[key] = seat(key, self.counselor.model, self._keyword_margin)
        return self._clients[key]

    def trainer(
        self, chosen: Settings, checkpoint: bytes, prefixes: Sequence[Prefix] = ()
    ) -> "Trainer":
        from simulation.training.trainer import Trainer  # loads torch

        clients = {key: self.client(key) for key in chosen.clients}
        together = min(self.together, chosen.steps_per_update)
        return Trainer(chosen, self.counselor, clients, self.meter, together, checkpoint, prefixes)


class ExperimentLab(Lab):
    def __init__(
        self, conditions: Conditions, design: Design, policies: Mapping[str, Weights]
    ) -> None:
        super().__init__(conditions, design.scorer)
        self._design = design
        for name in design.policies:
            if name not in policies:
                raise ModelError(f"The policy {name} is no longer installed.")
            policies[name].check()
        self._counselors = {arm: self._build(arm, policies) for arm in design.arms}

    def _build(self, arm: Arm, policies: Mapping[str, Weights]) -> Counselor:
        design = self._design
        counselor = replace(self.counselor, checked=not design.unchecked)
        if arm.model:
            counselor = replace(counselor, model=Metered(named_model(arm.model), self.meter))
        if arm.threshold:
            everywhere = {stage.number: arm.threshold for stage in load_protocol().stages}
            thresholds = Thresholds(f"τ {arm.threshold:g}", everywhere)
            counselor = replace(counselor, calibration=thresholds)
        trained = ActorPolicy(policies[arm.policy], arm.sampled) if arm.policy else None
        return as_scheme(counselor, arm.scheme, trained, design.exchanges, design.passages)

    def rollout(self, cell: Cell, turns: tuple[Utterance, ...] = (), retries: int = 0) -> Rollout:
        """Its dialogue is named after the cell."""
        counselor = self._counselors[cell.arm]
        dialogue = counselor.begin(cell.seed, str(cell))
        return Rollout(
            counselor,
            self.client(cell.client),
            replace(dialogue, utterances=turns or dialogue.utterances),
            variation=retries,
            pause_on_risk=self._design.pause_on_risk,
        )
