"""What differs between OpenAI-compatible servers, and a preset for each well-known kind."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, NonNegativeInt, PositiveFloat, PositiveInt, field_validator

Parameter = Literal["temperature", "seed", "store", "response_format", "reasoning_effort"]


class EndpointOptions(BaseModel, frozen=True, extra="forbid"):
    """How to ask a server. docs/models.md explains each."""

    provider: str = ""
    token_parameter: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    reasoning_tokens: NonNegativeInt = 0
    reasoning_effort: str | None = None
    starts_thinking: bool = False
    omit: frozenset[Parameter] = frozenset()
    untouched: bool = False  # a bot: it is sent no limit or temperature, and all it says is kept
    timeout: PositiveFloat = 60
    retries: NonNegativeInt = 2
    in_flight: PositiveInt = 8

    @field_validator("provider")
    @classmethod
    def _is_known(cls, name: str) -> str:
        if name and name not in load_providers():
            raise ValueError(f"must be one of {', '.join(load_providers())}")
        return name

    def over_preset(self, url: str) -> Self:
        """These options, with the provider's preset for any that was not given."""
        name = self.provider or provider_at(url)
        given = load_providers()[name].options.model_dump(exclude_unset=True)
        return self.model_validate(given | self.model_dump(exclude_unset=True) | {"provider": name})


class Provider(BaseModel, frozen=True, extra="forbid"):
    label: str
    url: str = ""
    path: str = "/v1"  # for an address that was typed without one
    hosts: tuple[str, ...] = ()
    needs_key: bool = False
    options: EndpointOptions = EndpointOptions()


@cache
def load_providers() -> dict[str, Provider]:
    presets = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {name: Provider.model_validate(preset) for name, preset in presets.items()}


def provider_at(url: str) -> str:
    """The kind of server that an address names, or "other"."""
    host = host_of(url).lower()
    return next((name for name, p in load_providers().items() if host.endswith(p.hosts)), "other")


def host_of(url: str) -> str:
    """An address's host and port, without any password that it holds."""
    return urlsplit(url).netloc.rpartition("@")[2]
