"""A snapshot is a SQLite file. This takes one of the database, or puts one in its place."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.apps import apps
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.utils import ConnectionHandler

from sage_web.site.backups.copying import applied_migrations, copy_rows

ALIAS = "snapshot"


@contextmanager
def opened(snapshot: Path, alias: str = DEFAULT_DB_ALIAS) -> Iterator[None]:
    """Opens a snapshot for this thread. As the default, it keeps migrations off the real one."""
    scratch = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": snapshot,
        # A migration that rebuilds a table must leave no second copy of its text in the file.
        "OPTIONS": {"init_command": "PRAGMA synchronous=OFF; PRAGMA secure_delete=ON"},
    }
    real = connections[DEFAULT_DB_ALIAS]
    connections[alias] = ConnectionHandler({DEFAULT_DB_ALIAS: {}, alias: scratch})[alias]
    try:
        yield
    finally:
        connections[alias].close()
        del connections[alias]
        connections[DEFAULT_DB_ALIAS] = real
        ContentType.objects.clear_cache()


def take(snapshot: Path) -> None:
    """Copies the database as of one moment, without holding up anyone's writes."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(snapshot)])
        return
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        applied = applied_migrations(DEFAULT_DB_ALIAS)
        with opened(snapshot):
            migrate_to(applied)  # no further, so that a backup before an upgrade works
        with opened(snapshot, ALIAS):
            copy_rows(DEFAULT_DB_ALIAS, ALIAS)


def migrate_to(migrations: list[tuple[str, str]]) -> None:
    """Builds an empty database with exactly these migrations."""
    executor = MigrationExecutor(connections[DEFAULT_DB_ALIAS])
    executor.migrate(migrations, [(executor.loader.graph.nodes[key], False) for key in migrations])


def upgrade(snapshot: Path) -> None:
    with opened(snapshot):
        applied_migrations(DEFAULT_DB_ALIAS)
        call_command("migrate", verbosity=0)


def put_back(snapshot: Path) -> None:
    """Restores an upgraded snapshot in one transaction, so that a failure changes nothing."""
    if connection.vendor == "sqlite":
        _overwrite_sqlite(snapshot)
    else:
        with transaction.atomic(), opened(snapshot, ALIAS):
            drop_tables()
            call_command("migrate", verbosity=0)
            copy_rows(ALIAS, DEFAULT_DB_ALIAS)
    ContentType.objects.clear_cache()


def _overwrite_sqlite(snapshot: Path) -> None:
    connection.close()
    path = Path(connection.settings_dict["NAME"])
    try:
        with closing(sqlite3.connect(snapshot)) as source, closing(sqlite3.connect(path)) as target:
            source.backup(target)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode not in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            raise
        for suffix in ("-wal", "-shm"):
            Path(f"{path}{suffix}").unlink(missing_ok=True)
        snapshot.replace(path)


def drop_tables() -> None:
    """Drops the tables of Sage's apps, even as a later release has left them."""
    ours = ("django_", *(f"{app.label}_" for app in apps.get_app_configs()))
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names(cursor):
            if table.startswith(ours):
                cursor.execute(f"DROP TABLE {connection.ops.quote_name(table)} CASCADE")
