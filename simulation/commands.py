"""The base of the simulation app's commands."""

from collections.abc import Iterable
from typing import Any

from django.core.management import BaseCommand, CommandError
from pydantic import BaseModel, ValidationError

from counseling.language.hub import ModelError
from sage_web.accounts.commands import acting_member
from sage_web.accounts.models import Membership, Team
from sage_web.accounts.roles import Permission
from simulation.clients.at_risk import people_at_risk
from simulation.clients.files.documents import FileError
from simulation.fields import first_problem
from simulation.folders.folder import FolderError
from simulation.roster import client_choices


class SimulationCommand(BaseCommand):
    """Exits with a message that names the cause if an option, a file or a model is at fault."""

    actor: Membership | None = None
    team: Team | None = None

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except ValidationError as error:
            name, message = first_problem(error)
            name = name if options.get(name) is None else f"--{name}"
            raise CommandError(f"{name}: {message}" if name else message) from None
        except (FileError, FolderError, ModelError) as error:
            raise CommandError(str(error)) from None
        except OSError as error:
            raise CommandError(f"{error.filename or 'Writing failed'}: {error.strerror}.") from None

    def act_for(self, team: str | None, user: str | None) -> None:
        """Sets `actor` and `team` from the options. With no team, a command stores nothing."""
        if team:
            self.actor = acting_member(team, user, Permission.SIMULATE)
            self.team = self.actor.team

    def require_clients(self, keys: Iterable[str]) -> None:
        known = [*client_choices(self.team), *people_at_risk()]
        for key in keys:
            if key not in known:
                raise CommandError(f"There is no client {key!r}. Choose from {', '.join(known)}.")

    def report(self, progress: object) -> None:
        self.stderr.write(str(progress), style_func=str)


def fields_of(shape: type[BaseModel], options: dict[str, Any]) -> dict[str, Any]:
    """The options that are named after a field of this record."""
    return {name: options[name] for name in shape.model_fields if name in options}
