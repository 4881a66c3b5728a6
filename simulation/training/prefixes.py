"""The beginnings of sessions, kept so that an episode can start at any stage."""

import random
from collections.abc import Iterable, Sequence

from pydantic import BaseModel

from counseling.engine.dialogue import Dialogue
from counseling.engine.utterances import Utterance

KEPT = 12  # for each client and stage; the newest, since they come from the latest policy


class Prefix(BaseModel, frozen=True):
    """A session up to a point at which the counselor is to reply."""

    client: str
    seed: int
    turns: tuple[Utterance, ...] = ()

    @property
    def stage(self) -> int:
        return Dialogue(self.seed, self.turns).stage.number


class Prefixes(BaseModel):
    """Stored prefixes, each ending where a stage begins."""

    stored: dict[str, dict[int, list[Prefix]]] = {}  # by client and stage

    def add(self, prefix: Prefix) -> None:
        """Stores a prefix, unless it ends in the middle of a stage or after the last."""
        if prefix.turns[-1].transition and not Dialogue(prefix.seed, prefix.turns).is_closing:
            alike = self.stored.setdefault(prefix.client, {}).setdefault(prefix.stage, [])
            alike[:] = [*alike, prefix][-KEPT:]

    def draw(self, client: str, stages: Sequence[int], draws: random.Random) -> Prefix | None:
        """Draws a prefix. Each stage is as likely as the next, however many it has."""
        by_stage = self.stored.get(client, {})
        known = sorted(stage for stage in by_stage if not stages or stage in stages)
        return draws.choice(by_stage[draws.choice(known)]) if known else None


def prefixes_of(records: Iterable[Dialogue]) -> list[Prefix]:
    """Every point at which a policy had a choice."""
    return [
        Prefix(client=record.client_key, seed=record.seed or 0, turns=record.turns[:end])
        for record in records
        if any(turn.transition for turn in record.turns)
        for end in range(2, len(record.turns), 2)
        if not Dialogue(record.seed, record.turns[:end]).is_closing
    ]


def exchanges_of(records: Iterable[Dialogue]) -> list[Dialogue]:
    """Each session up to each answer to a reply that had an intention."""
    return [
        Dialogue(record.seed, record.turns[: index + 2])
        for record in records
        for index, turn in enumerate(record.turns[:-1])
        if turn.intention
    ]
