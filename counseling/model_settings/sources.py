"""Works out where a team's model runs, from its choices and the installation's settings."""

from dataclasses import dataclass, field, replace
from typing import Self

from django.conf import settings

from counseling.language.local.hardware import OFFERED, default_model
from counseling.language.providers import EndpointOptions, host_of
from counseling.models.team_models import Bot, Endpoint, ModelRole, ServedModel
from sage_web.accounts.models import Team
from sage_web.sealing import unseal

Choice = Endpoint | str  # a local model's name, or "" for the installation's


@dataclass(frozen=True)
class Source:
    """A model and the way to it. With no `url`, it runs on this machine."""

    name: str
    url: str = field(default="", repr=False)
    key: str = field(default="", repr=False)
    options: EndpointOptions = field(default_factory=EndpointOptions)
    private_hosts: tuple[str, ...] | None = None  # None for the operator's own, who may name any
    problem: str = ""  # why it cannot be used

    @property
    def host(self) -> str:
        return host_of(self.url)

    def __str__(self) -> str:
        return f"{self.name}, {f'at {self.host}' if self.url else 'on this machine'}"

    def with_options(self, **options: float) -> Self:
        return replace(self, options=self.options.model_copy(update=options))

    @classmethod
    def installed(cls, name: str) -> Self:
        """A model of the operator's, which runs where the environment's settings say."""
        if not (url := settings.SAGE_ENDPOINT_URL):
            return cls(name or default_model())
        options = EndpointOptions.model_validate(settings.SAGE_ENDPOINT_OPTIONS).over_preset(url)
        return cls(name, url, settings.SAGE_ENDPOINT_KEY, options)

    @classmethod
    def operators_bot(cls, url: str, name: str) -> Self:
        """The bot that a command names, which may therefore be at any address."""
        options = EndpointOptions(untouched=True).over_preset(url)
        return cls(name, url, settings.SAGE_BOT_KEY, options)

    @classmethod
    def chosen(cls, choice: ServedModel | str, role: ModelRole = ModelRole.COUNSELOR) -> Self:
        if isinstance(choice, ServedModel):
            key = unseal(choice.sealed_key, choice.url)
            options = EndpointOptions(
                provider=choice.provider, untouched=isinstance(choice, Bot), **choice.options
            )
            return cls(
                choice.name,
                choice.url,
                key or "",
                options.over_preset(choice.url),
                tuple(settings.SAGE_PRIVATE_ENDPOINTS),
                "Its API key must be entered again, as after a restore." if key is None else "",
            )
        if choice:
            offered = choice in local_models()
            return cls(choice, problem="" if offered else "This machine no longer offers it.")
        judge = settings.SAGE_JUDGE_MODEL if role is ModelRole.JUDGE else ""
        return cls.installed(judge or settings.SAGE_CHAT_MODEL)


def source_for(team: Team | None, role: ModelRole) -> Source:
    row = team and team.role_models.filter(role=role).select_related("endpoint").first()
    return Source.chosen(row.choice if row else "", role)


def sources_by_name(team: Team | None) -> dict[str, Source]:
    """Every model that an experiment may compare, the counselor's first."""
    sources = [
        source_for(team, ModelRole.COUNSELOR),
        *(map(Source.chosen, team.endpoints.all()) if team else ()),
        *map(Source.installed, [settings.SAGE_CHAT_MODEL, *settings.SAGE_BACKBONES]),
    ]
    by_name: dict[str, Source] = {}
    for source in sources:
        by_name.setdefault(source.name, source)
    return by_name


def source_named(team: Team | None, name: str) -> Source:
    """Finds a model by name. A team's may come from a form, so only the operator's can be any."""
    unknown = Source(name, problem="It is not one of the team’s models, nor in SAGE_BACKBONES.")
    return sources_by_name(team).get(name, unknown if team else Source.installed(name))


def local_models() -> list[str]:
    """The local models that a form may choose. It names no other, so it cannot open a path."""
    return list(dict.fromkeys([*OFFERED, *settings.SAGE_LOCAL_MODELS]))


def hosts_in_use(team: Team) -> list[str]:
    """The servers that the team's models are on."""
    hosts = {
        host_of(settings.SAGE_ENDPOINT_URL),
        *(e.host for e in [*team.endpoints.all(), *team.bots.all()]),
    }
    return sorted(hosts - {""})
