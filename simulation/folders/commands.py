"""The base of the commands that work in a folder, a piece at a time."""

import json
import time
from argparse import ArgumentParser
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from pydantic import ValidationError

from counseling.language.hub import ModelError
from sage_web.accounts.commands import acting_member, add_team_arguments
from sage_web.accounts.models import Membership, Team
from sage_web.accounts.roles import Permission
from simulation.clients.at_risk import people_at_risk
from simulation.fields import first_problem
from simulation.folders.folder import Folder, FolderError
from simulation.roster import client_choices


class FolderCommand(BaseCommand):
    """Prints one JSON object, whose `finished` says whether there is more to do."""

    actor: Membership | None
    team: Team | None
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
        self.actor = acting_member(team, user, Permission.SIMULATE) if team else None
        self.team = self.actor.team if self.actor else None
        given = {name: value for name, value in options.items() if value is not None}
        self.until = time.monotonic() + 60 * given.get("minutes", float("inf"))
        with problems_named(given), Folder.held(folder) as held:
            self.stdout.write(json.dumps(self.work(held, given)))

    def has_time(self) -> bool:
        return time.monotonic() < self.until

    def report(self, progress: object) -> None:
        self.stderr.write(str(progress), style_func=str)


@contextmanager
def problems_named(options: Container[str] = ()) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        name, message = first_problem(error)
        name = f"--{name}" if name in options else name
        raise CommandError(f"{name}: {message}" if name else message) from None
    except (FolderError, ModelError) as error:
        raise CommandError(str(error)) from None
    except OSError as error:
        raise CommandError(f"{error.filename or 'Writing failed'}: {error.strerror}.") from None


def require_clients(keys: Iterable[str], team: Team | None) -> None:
    known = [*client_choices(team), *people_at_risk()]
    for key in keys:
        if key not in known:
            raise CommandError(f"There is no client {key!r}. Choose from {', '.join(known)}.")
