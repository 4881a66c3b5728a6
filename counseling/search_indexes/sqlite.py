"""SQLite's index: a full-text table that triggers keep up to date."""

from collections.abc import Collection
from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.db.models.expressions import RawSQL
from django.dispatch import receiver

from counseling.phrases import fold

OLDEST = (3, 34)  # the first SQLite that splits text into runs

# It holds which turns have each run, but neither their text nor where in it the run stands.
_INDEX = """CREATE VIRTUAL TABLE turn_search USING fts5(
    text, content='', tokenize=trigram, detail=none, columnsize=0)"""
_FILL = "INSERT INTO turn_search(rowid, text) SELECT id, fold(text) FROM counseling_turn"
_ADD = "INSERT INTO turn_search(rowid, text) VALUES (new.id, fold(new.text));"
_REMOVE = """INSERT INTO turn_search(turn_search, rowid, text)
    VALUES ('delete', old.id, fold(old.text));"""
_TRIGGERS = {
    "turn_search_add": f"AFTER INSERT ON counseling_turn BEGIN {_ADD} END",
    "turn_search_remove": f"AFTER DELETE ON counseling_turn BEGIN {_REMOVE} END",
    "turn_search_change": f"""AFTER UPDATE OF text ON counseling_turn WHEN old.text != new.text
        BEGIN {_REMOVE} {_ADD} END""",
}


@receiver(connection_created)
def _give_triggers_their_function(connection: BaseDatabaseWrapper, **_: Any) -> None:
    if connection.vendor == "sqlite":
        connection.connection.create_function("fold", 1, fold, deterministic=True)


def install(connection: BaseDatabaseWrapper) -> None:
    wanted = {f"CREATE TRIGGER {name} {body}" for name, body in _TRIGGERS.items()}
    with connection.cursor() as cursor:
        cursor.execute("SELECT sql FROM sqlite_master WHERE type = 'trigger'")
        if wanted - {sql for (sql,) in cursor.fetchall()}:
            drops = [f"DROP TRIGGER IF EXISTS {name}" for name in _TRIGGERS]
            for statement in [*drops, "DROP TABLE IF EXISTS turn_search", _INDEX, _FILL, *wanted]:
                cursor.execute(statement)


def candidates(runs: Collection[str]) -> RawSQL:
    quoted = ('"{}"'.format(run.replace('"', '""')) for run in runs)
    return RawSQL("SELECT rowid FROM turn_search(%s)", [" ".join(quoted)])


def purge(connection: BaseDatabaseWrapper) -> None:
    """Erases the runs of deleted turns, which until then are only marked as gone."""
    with connection.cursor() as cursor:
        cursor.execute("INSERT INTO turn_search(turn_search) VALUES ('optimize')")
