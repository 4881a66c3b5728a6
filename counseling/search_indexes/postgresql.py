"""PostgreSQL's index: a GIN index over a function of each turn's text.

It does without pg_trgm and unaccent. Not every user may create them, and what they take for a
letter depends on the server's locale and version.
"""

import json
from collections.abc import Collection

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models.expressions import RawSQL

from counseling.phrases import plain_forms

_RUNS = """
DECLARE
    forms CONSTANT jsonb := $forms${forms}$forms$;
    folded CONSTANT text := array_to_string(ARRAY(
        SELECT coalesce(forms ->> letter, letter) FROM string_to_table(said, NULL) AS letter), '');
    letters CONSTANT text[] := string_to_array(regexp_replace(folded, '  +', ' ', 'g'), NULL);
BEGIN
    RETURN ARRAY(
        SELECT a || b || c FROM unnest(letters, letters[2:], letters[3:]) AS run(a, b, c)
        WHERE c IS NOT NULL);
END"""
# At the default cost, the planner would call it on thousands of turns rather than read the index.
_FUNCTION = """CREATE FUNCTION turn_runs(said text) RETURNS text[]
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 1000 AS %s"""
_INDEX = """CREATE INDEX turn_search ON counseling_turn
    USING gin (turn_runs(text) COLLATE "C")"""
# Planned apart from any LIMIT around it, for which reading the table would look cheaper.
_CANDIDATES = """WITH found AS MATERIALIZED (
    SELECT id FROM counseling_turn WHERE turn_runs(text) COLLATE "C" @> %s::text[])
    SELECT id FROM found"""


def install(connection: BaseDatabaseWrapper) -> None:
    wanted = _RUNS.format(forms=json.dumps(plain_forms(), ensure_ascii=False))
    with connection.cursor() as cursor:
        cursor.execute("SELECT prosrc FROM pg_proc WHERE oid = to_regprocedure('turn_runs(text)')")
        if cursor.fetchone() != (wanted,):
            cursor.execute("DROP FUNCTION IF EXISTS turn_runs(text) CASCADE")  # with the index
            cursor.execute(_FUNCTION, [wanted])
        cursor.execute("SELECT to_regclass('turn_search')")
        if cursor.fetchone() == (None,):  # asked first, since CREATE INDEX waits for every writer
            cursor.execute(_INDEX)


def candidates(runs: Collection[str]) -> RawSQL:
    return RawSQL(_CANDIDATES, [list(runs)])


def purge(connection: BaseDatabaseWrapper) -> None:
    """Does nothing: a deleted turn's runs go when its row does, at the next vacuum."""
