"""The one loop that plays an experiment, wherever its sessions are kept."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from counseling.engine.dialogue import Dialogue
from simulation.evaluation.design import Cell
from simulation.evaluation.records import to_record
from simulation.evaluation.rollout import Rollout, play
from simulation.evaluation.usage import Usage
from simulation.simulator import ExperimentSimulator


class Unfinished(NamedTuple):
    cell: Cell
    saved: Dialogue
    variation: int = 0  # so that a turn which failed is not written the same again


class Played(NamedTuple):
    cell: Cell
    record: Dialogue
    is_cut_off: bool  # its error is an outage, and no fault of this session


class Store(Protocol):
    """Where an experiment's sessions are kept: in memory, in a folder or in the database."""

    def unfinished(self) -> Iterator[Unfinished]:
        """The sessions to play. It is asked for one only when there is room for it."""
        ...

    def save(self, played: Sequence[Played], used: Usage) -> None: ...

    def may_go_on(self) -> bool: ...


def run(simulator: ExperimentSimulator, store: Store, together: int) -> Iterator[None]:
    """Saves each exchange as it is made, and yields after each save."""
    cells: dict[str, Cell] = {}

    def rollouts() -> Iterator[Rollout]:
        for cell, saved, variation in store.unfinished():
            cells[str(cell)] = cell
            yield simulator.rollout(cell, saved, variation)

    for stepped in play(rollouts(), together, store.may_go_on):
        named = [(cells[rollout.dialogue.name], rollout) for rollout in stepped]
        played = [Played(cell, to_record(r, cell.arm), r.is_cut_off) for cell, r in named]
        store.save(played, simulator.meter.take(sum(rollout.has_just_heard for rollout in stepped)))
        yield


def blank(cell: Cell) -> Dialogue:
    """The record of a session that has not begun, with what places it in the results."""
    return Dialogue(cell.seed, arm=cell.arm.label, client_key=cell.client)


@dataclass
class InMemory:
    records: dict[Cell, Dialogue]
    usage: Usage = field(default_factory=Usage)
    retry_failed: bool = False

    def unfinished(self) -> Iterator[Unfinished]:
        for cell, saved in list(self.records.items()):
            if not saved.metrics and (self.retry_failed or not saved.error):
                yield Unfinished(cell, saved, self.usage.calls if saved.error else 0)

    def save(self, played: Sequence[Played], used: Usage) -> None:
        self.records |= {cell: record for cell, record, _ in played}
        self.usage += used

    def may_go_on(self) -> bool:
        return True

    @property
    def ended(self) -> list[Dialogue]:
        return [record for record in self.records.values() if record.metrics or record.error]
