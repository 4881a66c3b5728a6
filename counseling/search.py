"""Finds the sessions that hold a phrase. On SQLite, an index of three-letter runs helps."""

import sqlite3
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.models import Exists, OuterRef, Q
from django.db.models.expressions import RawSQL

from counseling.models import Turn

COMMON = 3000  # turns. With more, reading the newest sessions fills a page sooner than the index

# It holds which turns have each run, but neither their text nor where in it the run stands.
_INDEX = """CREATE VIRTUAL TABLE IF NOT EXISTS turn_search USING fts5(
    text, content=counseling_turn, content_rowid=id, tokenize=trigram, detail=none, columnsize=0)"""
_CANDIDATES = "SELECT rowid FROM turn_search(%s)"
_ADD = "INSERT INTO turn_search(rowid, text) VALUES (new.id, new.text);"
_REMOVE = "INSERT INTO turn_search(turn_search, rowid, text) VALUES ('delete', old.id, old.text);"
_TRIGGERS = {
    "turn_search_add": f"AFTER INSERT ON counseling_turn BEGIN {_ADD} END",
    "turn_search_remove": f"AFTER DELETE ON counseling_turn BEGIN {_REMOVE} END",
    "turn_search_change": f"""AFTER UPDATE OF text ON counseling_turn WHEN old.text != new.text
        BEGIN {_REMOVE} {_ADD} END""",
}


def _is_indexed(alias: str = DEFAULT_DB_ALIAS) -> bool:
    return connections[alias].vendor == "sqlite" and sqlite3.sqlite_version_info >= (3, 34)


def has_phrase(phrase: str) -> Q:
    """True of a session in which it is said."""
    turns = Turn.objects.current().filter(text__icontains=phrase)
    runs = {phrase[start : start + 3].replace('"', '""') for start in range(len(phrase) - 2)}
    if runs and _is_indexed():
        candidates = RawSQL(_CANDIDATES, [" ".join(f'"{run}"' for run in runs)])
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            cursor.execute(f"{candidates.sql} LIMIT 1 OFFSET {COMMON}", candidates.params)
            if not cursor.fetchone():
                return Q(pk__in=turns.filter(pk__in=candidates).values("session"))
    return Q(Exists(turns.filter(session=OuterRef("pk"))))


def install_index(using: str, **_: Any) -> None:
    """After every `migrate`, as a migration that rebuilds the turns' table drops its triggers."""
    connection = connections[using]
    if not _is_indexed(using) or "counseling_turn" not in connection.introspection.table_names():
        return
    with transaction.atomic(using), connection.cursor() as cursor:
        cursor.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'")
        if missing := _TRIGGERS.keys() - {name for (name,) in cursor.fetchall()}:
            cursor.execute(_INDEX)
            for name in missing:
                cursor.execute(f"CREATE TRIGGER {name} {_TRIGGERS[name]}")
            cursor.execute("INSERT INTO turn_search(turn_search) VALUES ('rebuild')")


def purge_index() -> None:
    """Until this, a deleted turn's runs are only marked as gone."""
    if _is_indexed():
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            cursor.execute("INSERT INTO turn_search(turn_search) VALUES ('optimize')")
