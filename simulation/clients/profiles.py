"""The built-in client profiles."""

from functools import cache
from pathlib import Path

from counseling.engine.datafiles import Record, load


class Profile(Record):
    traits: str
    circumstances: tuple[str, ...]


class Cast(Record):
    system: str
    instruction: str
    greeting: str
    guarded_share: float
    guarded: tuple[str, ...]
    profiles: dict[str, Profile]


@cache
def load_cast() -> Cast:
    return load(Cast, Path(__file__).with_name("profiles.toml"))
