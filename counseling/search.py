"""Finds the sessions that hold a phrase. An index says which turns are worth reading."""

import sqlite3
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from counseling.models import Turn
from counseling.phrases import fold, pattern
from counseling.search_indexes import Index, postgresql, sqlite

COMMON = 3000  # turns. With more, reading the newest sessions fills a page sooner than the index


def turns_with(phrase: str) -> QuerySet[Turn]:
    """The turns that hold a phrase. It reads each one, so narrow it to some sessions."""
    return Turn.objects.current().filter(text__regex=pattern(phrase))


def has_phrase(phrase: str) -> Q:
    """True of a session that has it in its title, its case label or a turn."""
    spelled = pattern(phrase)
    return Q(title__regex=spelled) | Q(case__label__regex=spelled) | _is_said(phrase)


def _is_said(phrase: str) -> Q:
    plain, turns = fold(phrase), turns_with(phrase)
    runs = {plain[start : start + 3] for start in range(len(plain) - 2)}
    if runs and (index := _index()):
        candidates = index.candidates(runs)
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            cursor.execute(f"{candidates.sql} LIMIT 1 OFFSET {COMMON}", candidates.params)
            if not cursor.fetchone():
                return Q(pk__in=turns.filter(pk__in=candidates).values("session"))
    return Q(Exists(turns.filter(session=OuterRef("pk"))))


def _index(alias: str = DEFAULT_DB_ALIAS) -> Index | None:
    if connections[alias].vendor == "postgresql":
        return postgresql
    return sqlite if sqlite3.sqlite_version_info >= sqlite.OLDEST else None


def install_index(using: str, **_: Any) -> None:
    """Builds the index after every `migrate`, as one that rebuilds the turns' table loses it."""
    connection = connections[using]
    if (index := _index(using)) and "counseling_turn" in connection.introspection.table_names():
        with transaction.atomic(using):
            index.install(connection)


def purge_index() -> None:
    """Removes what the index still holds of deleted text."""
    if index := _index():
        index.purge(connections[DEFAULT_DB_ALIAS])
