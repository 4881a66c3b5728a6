"""Keeps an experiment's sessions in a folder, a file each."""

from collections.abc import Callable, Sequence

from counseling.engine.dialogue import SCHEMA
from simulation.evaluation.design import Cell
from simulation.evaluation.usage import Usage
from simulation.experiments.loop import InMemory, Played, blank
from simulation.folders.folder import Folder

USAGE = "usage.json"


class InFolder(InMemory):
    def __init__(
        self,
        folder: Folder,
        cells: Sequence[Cell],
        *,
        retry_failed: bool,
        token_budget: float,
        has_time: Callable[[], bool],
    ) -> None:
        saved = folder.sessions()
        records = {cell: saved.get(place) or blank(cell) for place, cell in enumerate(cells)}
        super().__init__(records, folder.read(USAGE, Usage) or Usage(), retry_failed)
        self._folder, self._token_budget, self._has_time = folder, token_budget, has_time
        self._places = {cell: place for place, cell in enumerate(cells)}

    def save(self, played: Sequence[Played], used: Usage) -> None:
        super().save(played, used)
        for cell, record, _ in played:
            self._folder.write(f"sessions/{self._places[cell]:04}.json", SCHEMA.dump_json(record))
        self._folder.write(USAGE, self.usage)

    @property
    def is_within_budget(self) -> bool:
        return self.usage.tokens < self._token_budget

    def may_go_on(self) -> bool:
        return self._has_time() and self.is_within_budget
