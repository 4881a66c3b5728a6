"""The base of the commands that work in a folder, a piece at a time."""

import json
import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from sage_web.accounts.commands import add_team_arguments
from simulation.commands import SimulationCommand
from simulation.folders.folder import Folder


class FolderCommand(SimulationCommand):
    """Prints one JSON object, whose `finished` says whether there is more to do."""

    until: float  # monotonic time

    def work(self, folder: Folder, given: dict[str, Any]) -> dict[str, Any]:
        """Goes on with the run. `given` holds the typed options; the rest are as it began."""
        raise NotImplementedError

    def size(self, given: dict[str, Any]) -> tuple[int, int]:
        """The fewest and the most exchanges that a new run with these options can play."""
        raise NotImplementedError

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, help="give it again to go on")
        parser.add_argument("--minutes", type=float, help="stop cleanly after about this long")
        add_team_arguments(parser)

    def handle(self, *, folder: Path, team: str | None, user: str | None, **options: Any) -> None:
        self.act_for(team, user)
        given = {name: value for name, value in options.items() if value is not None}
        self.until = time.monotonic() + 60 * given.get("minutes", float("inf"))
        with Folder.held(folder) as held:
            self.stdout.write(json.dumps(self.work(held, given)))

    def has_time(self) -> bool:
        return time.monotonic() < self.until
