"""The kinds of counselor, by name. Each is a stage control, a policy and a prompt, or a bot."""

from collections.abc import Iterable
from functools import cache
from typing import Annotated, Literal

from pydantic import AfterValidator, RootModel, field_validator

from counseling.engine.control import Control
from counseling.engine.datafiles import DATA, Record, load
from counseling.engine.prompts import load_prompts

DEEPSAGE, RANDOM = "deepsage", "random"  # chat's counselor, and its twin with no training


class Scheme(Record):
    """A kind of counselor. schemes.toml explains each field."""

    about: str
    control: Control
    policy: Literal["trained", "random", "none"] = "none"
    prompt: str
    opening: str = ""  # the client's first words, where they are fixed

    @field_validator("prompt")
    @classmethod
    def _is_a_prompt(cls, name: str) -> str:
        if name not in load_prompts().prompts:
            raise ValueError(f"prompts.toml has no prompt named {name}")
        return name

    @property
    def is_controlled(self) -> bool:
        """Whether a goal score or a cap ends its stages."""
        return self.control is Control.GOALS

    @property
    def has_stages(self) -> bool:
        return self.control is not Control.NONE

    @property
    def is_trained(self) -> bool:
        return self.policy == "trained"


class BotScheme(Scheme):
    """An outside chatbot. It has no stages, and gets none of Sage's prompts."""

    about: str = "an outside chatbot"
    control: Control = Control.NONE
    prompt: str = ""
    system: str = ""  # its own prompt


@cache
def load_schemes() -> dict[str, Scheme]:
    """The schemes by name, in the order in which results list them."""
    return load(RootModel[dict[str, Scheme]], DATA / "schemes.toml").root


def takes_a_policy(names: Iterable[str]) -> bool:
    """Whether any of these schemes uses a trained one."""
    wanted = set(names)
    return any(scheme.is_trained for name, scheme in load_schemes().items() if name in wanted)


def _registered(name: str) -> str:
    if name not in load_schemes():
        raise ValueError(f"The schemes are {', '.join(load_schemes())}.")
    return name


SchemeName = Annotated[str, AfterValidator(_registered)]
