"""Gives out a team's chat models, and builds its counselor."""

import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache, partial

import httpx2
from django.conf import settings

from counseling.engine.counselor import Counselor
from counseling.engine.policies import ActorPolicy
from counseling.engine.protocol import DEFAULT_PROTOCOL, load_protocol
from counseling.engine.schemes import load_schemes
from counseling.engine.scoring.goals import GoalScorer, goal_scorer
from counseling.engine.scoring.models import ScorerName, required_models
from counseling.language.addresses import GuardedTransport
from counseling.language.chat import ChatModel, Request
from counseling.language.embeddings import DEFAULT_EMBEDDER
from counseling.language.endpoint import EndpointModel
from counseling.language.hub import ModelError, NotAllowed, Unreachable
from counseling.language.local.model import LocalModel
from counseling.model_settings.sources import (
    Source,
    local_models,
    source_for,
    source_named,
    sources_by_name,
)
from counseling.models import Calibration, Chat
from counseling.models.team_models import Bot, ModelRole, RoleModel
from counseling.policies import chat_policy, installed_policy
from sage_web.accounts.models import Team
from sage_web.jobs.kinds import JobError, Postponed

PATIENCE = 30  # seconds that a person in a chat waits for an endpoint to begin
ENDPOINTS_KEPT = 64


def model_for(
    team: Team | None,
    role: ModelRole,
    *,
    invented: bool = False,
    in_chat: bool = False,
    name: str = "",
    bot: Source | None = None,
) -> ChatModel:
    """The team's model for a role, or that `name` or `bot`. No team means the operator's.

    A server gets nothing until the team allows it, unless all that it will read is `invented`.
    Choices and consent are read afresh, so long work asks again for each batch.
    """
    source = bot or (source_named(team, name) if name else source_for(team, role))
    if team and source.url and not invented and not team.allowed_hosts.filter(host=source.host):
        refusal = f"It runs at {source.host}, which your team has not allowed to read its sessions."
        return Withheld(source.name, refusal)
    if in_chat and "timeout" not in source.options.model_fields_set:
        source = source.with_options(timeout=PATIENCE)
    return open_model(source)


def model_names(team: Team | None) -> list[str]:
    """The names that `model_for` takes, the counselor's first."""
    return list(sources_by_name(team))


def host_for(team: Team | None, role: ModelRole) -> str:
    """The server that runs the role's model, or "" for this machine."""
    return source_for(team, role).host


def open_model(source: Source) -> ChatModel:
    """Opens a model without asking for consent, so only `model_for` and Test may call it."""
    if source.problem:
        return Withheld(source.name, source.problem)
    return _endpoint(source) if source.url else _local(source.name)


@cache  # a process keeps one batch, and one store of what has been read, for each model
def _local(name: str) -> ChatModel:
    return LocalModel(name, settings.SAGE_PRECISION)


@lru_cache(ENDPOINTS_KEPT)  # for its connections, and its limit of requests at once
def _endpoint(source: Source) -> ChatModel:
    client = None
    if source.private_hosts is not None:
        client = httpx2.Client(transport=GuardedTransport(source.private_hosts))
    return EndpointModel(source.name, source.url, source.key, source.options, client)


@dataclass(frozen=True)
class Withheld:
    """Stands in for a model that may not be used: it has the name, and sends nothing."""

    name: str
    reason: str
    in_flight = 1

    def stream(self, request: Request) -> Generator[str, None, None]:
        raise NotAllowed(
            f"{self.name} cannot be used. {self.reason} A researcher can change that under "
            "Team, Models."
        )

    def read_ahead(self, request: Request) -> None:
        """Sends nothing."""


def build_scorer(name: ScorerName | None = None, protocol: str = DEFAULT_PROTOCOL) -> GoalScorer:
    return goal_scorer(name or settings.SAGE_GOAL_SCORER, load_protocol(protocol))


def build_counselor(
    scheme: str,
    scorer: ScorerName | None = None,
    *,
    team: Team | None,
    calibration: str | None = None,
    policy: str | None = None,
    protocol: str = DEFAULT_PROTOCOL,
    invented: bool = False,
    in_chat: bool = False,
) -> Counselor:
    """Builds a counselor with the team's calibration and policy, or with those that are named."""
    goals = build_scorer(scorer, protocol)
    thresholds = Calibration.objects.thresholds(team, goals.version, calibration, protocol)
    get_model = partial(model_for, team, ModelRole.COUNSELOR, invented=invented, in_chat=in_chat)
    if scheme not in load_schemes():
        bot = registered_bot(team, scheme)
        model = get_model(bot=Source.chosen(bot))
        return Counselor(model, goals, None).as_bot(model, bot.system_prompt)
    weights = chat_policy(team, policy) if load_schemes()[scheme].is_trained else None
    plain = Counselor(get_model(), goals, None, thresholds, protocol=load_protocol(protocol))
    return plain.as_scheme(scheme, ActorPolicy(weights) if weights else None)


def registered_bot(team: Team | None, name: str) -> Bot:
    if bot := Bot.objects.filter(team=team, scheme=name).first() if team else None:
        return bot
    raise ModelError(f"The bot {name} is no longer registered.")


def models_in_use() -> list[str]:
    """The names of the models that run on this machine, the risk screen's first."""
    names = list(required_models(settings.SAGE_GOAL_SCORER))
    if installed_policy():
        names.append(DEFAULT_EMBEDDER)
    return list(dict.fromkeys([*names, *local_chat_models()]))


def local_chat_models() -> list[str]:
    """The chat models on this machine: the installation's counselor, and those that teams chose."""
    installed = source_for(None, ModelRole.COUNSELOR)
    chosen = RoleModel.objects.filter(local_name__in=local_models())
    return [*([] if installed.url else [installed.name]), *(row.local_name for row in chosen)]


@contextmanager
def model_errors_shown() -> Iterator[None]:
    """Stops a job with a failed model's own message, or postpones it if the server is down."""
    try:
        yield
    except Unreachable as error:
        raise Postponed(str(error)) from error
    except ModelError as error:
        raise JobError(str(error)) from error


def give_way_to_chats() -> None:
    """Waits while any chat is being answered, so that a person gets the processor first."""
    while Chat.objects.pending().alive().exists():
        time.sleep(0.5)
