"""Copies every row from one database to another that has had the same migrations."""

from itertools import islice
from typing import Any

from django.core.management.color import no_style
from django.db import connections, models, transaction
from django.db.migrations.loader import MigrationLoader

from sage_web.site.backups.errors import BackupError

BATCH = 500  # rows


def applied_migrations(alias: str) -> list[tuple[str, str]]:
    """A database's migrations. Raises `BackupError` if this release does not know them all."""
    loader = MigrationLoader(connections[alias])
    squashed = {key for migration in loader.replacements.values() for key in migration.replaces}
    if set(loader.applied_migrations) - set(loader.disk_migrations) - squashed:
        raise BackupError("The data is from a newer release of Sage. Upgrade first.")
    return [key for key in loader.graph.nodes if key in loader.applied_migrations]


def copy_rows(source: str, target: str) -> None:
    """Copies all rows over the target's, such as content types that migrating gave other ids."""
    # The models as migrated, which may be older than the code's. They are ours to change.
    apps = MigrationLoader(None).project_state(applied_migrations(source)).apps
    stored = [
        model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy
    ]
    connection = connections[target]
    tables = [model._meta.db_table for model in stored]
    # Foreign keys are checked at the end of the transaction, so the order does not matter.
    with transaction.atomic(target), connection.cursor() as cursor:
        connection.check_constraints()  # PostgreSQL empties no table that has checks pending
        connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), tables))
        for model in stored:
            _copy_table(model, source, target)
        for statement in connection.ops.sequence_reset_sql(no_style(), stored):
            cursor.execute(statement)


def _copy_table(model: type[models.Model], source: str, target: str) -> None:
    for field in model._meta.concrete_fields:
        if isinstance(field, models.DateField):
            field.auto_now = field.auto_now_add = False
    rows = model._base_manager.using(source).order_by("pk").iterator(BATCH)
    while batch := list(islice(rows, BATCH)):
        if connections[target].vendor == "postgresql":
            for row in batch:
                _fit_to_postgresql(row)
        model._base_manager.using(target).bulk_create(batch)


def _fit_to_postgresql(row: models.Model) -> None:
    """Fits a row to PostgreSQL, since SQLite stores text of any length and with NUL in it."""
    for field in row._meta.concrete_fields:
        value = getattr(row, field.attname)
        if isinstance(field, models.CharField) and len(value or "") > (field.max_length or 10**9):
            raise BackupError(
                f"PostgreSQL takes at most {field.max_length} characters in {field.column} of "
                f"{row._meta.db_table}, and row {row.pk} has {len(value)}. Shorten it first."
            )
        if isinstance(field, models.CharField | models.TextField | models.JSONField):
            setattr(row, field.attname, _without_nul(value))


def _without_nul(value: Any) -> Any:
    """Replaces each NUL with a zero-width space, so that spans stay on their words."""
    match value:
        case str():
            return value.replace("\0", "\ufeff")
        case list():
            return list(map(_without_nul, value))
        case dict():
            return {_without_nul(key): _without_nul(inner) for key, inner in value.items()}
    return value
