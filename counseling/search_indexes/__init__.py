"""For each database, an index of the three-letter runs in the turns' folded text."""

from collections.abc import Collection
from typing import Protocol

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models.expressions import RawSQL


class Index(Protocol):
    """A database's search index. Each module of this package is one."""

    def install(self, connection: BaseDatabaseWrapper) -> None:
        """Builds the index anew if it is missing, or is not as this release defines it."""

    def candidates(self, runs: Collection[str]) -> RawSQL:
        """Selects the ids of the turns that have all these runs, in any order."""

    def purge(self, connection: BaseDatabaseWrapper) -> None:
        """Removes the runs of deleted text, as far as the database allows."""
