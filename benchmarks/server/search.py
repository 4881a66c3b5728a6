"""Times search on PostgreSQL with its index and without: `python -m benchmarks.server.search`.

Each time is the processor time of the session list's search, in Sage and the database together,
so other work on the machine hardly changes it. `speedup` is for the rare phrase.
"""

import json
import os
import time
from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from statistics import median
from tempfile import TemporaryDirectory
from typing import TypeVar
from unittest.mock import patch

import django
import psutil
from django.db import connection

from benchmarks.review.corpus import add_table_argument
from benchmarks.review.scale import RARE, sessions
from benchmarks.server import services
from counseling.engine.dialogue import Dialogue

T = TypeVar("T")
PHRASES = {
    "a rare phrase": RARE,
    "a phrase that nobody said": "我很焦虑",
    "a less common word": "doctor",
    "a common word": "think",
}
REPEATS, BATCH = 3, 5  # the system counts processor time in hundredths of a second


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.server.search", description=__doc__)
    add_table_argument(parser)
    parser.add_argument("--sessions", type=int, default=10_000)
    options = parser.parse_args()
    with TemporaryDirectory() as home, services.postgresql(durable=False) as url:
        os.environ.update(
            DJANGO_SETTINGS_MODULE="sage_web.settings",
            DATABASE_URL=url,
            SAGE_HOME=home,
            PGOPTIONS="-c max_parallel_workers_per_gather=0",  # one process does all the work
        )
        django.setup()
        with closing(connection):
            measure(sessions(options.transcripts, options.sessions))


def measure(transcripts: Sequence[Dialogue]) -> None:
    from benchmarks.review import seeding  # these need Django
    from counseling import search
    from counseling.models import Session, Turn
    from review.annotating.filters import SessionFilter
    from review.annotating.listing import SearchPaginator
    from review.annotating.views import PAGE_SIZE

    [lead] = seeding.install(["lead"])
    run("DROP INDEX turn_search")
    for transcript in transcripts:
        session = Session.objects.create(
            team=lead.team, owner=lead, title=transcript.title, source=Session.Source.IMPORTED
        )
        Turn.objects.bulk_create(
            Turn(session=session, position=position, text=utterance.text)
            for position, utterance in enumerate(transcript.turns, start=1)
        )
    _, building = spent(partial(search.install_index, connection.alias))
    run("VACUUM ANALYZE")

    def timed(phrase: str) -> tuple[list[object], float]:
        def ask() -> list[object]:
            found = SessionFilter({"q": phrase}, viewer=lead).sessions()
            return [*SearchPaginator(found, PAGE_SIZE, None).object_list]

        batches = (spent(lambda: [ask() for _ in range(BATCH)]) for _ in range(REPEATS))
        return ask(), round(1000 * median(seconds for _, seconds in batches) / BATCH, 1)

    ratios = {}
    for task, phrase in PHRASES.items():
        found, indexed = timed(phrase)
        with patch.object(search, "_index", return_value=None):
            expected, plain = timed(phrase)
        if found != expected:
            raise SystemExit(f"The index finds other sessions for {task}.")
        ratios[phrase] = ratio = round(plain / indexed, 1)
        print(json.dumps({"task": task, "ms": indexed, "ms_without": plain, "ratio": ratio}))
    figures = {
        "turns": Turn.objects.count(),
        "build_seconds": round(building, 1),
        "index_mb": round(run("SELECT pg_relation_size('turn_search')") / 1e6),
        "table_mb": round(run("SELECT pg_table_size('counseling_turn')") / 1e6),
    }
    print(json.dumps(figures | {"speedup": ratios[RARE]}))


def run(statement: str) -> int:
    """The number that the statement selects, if any."""
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return int(cursor.fetchone()[0]) if cursor.description else 0


def spent(work: Callable[[], T]) -> tuple[T, float]:
    """Its result, and the processor seconds that this process and the database gave it."""
    backend = psutil.Process(run("SELECT pg_backend_pid()"))

    def clock() -> float:
        times = backend.cpu_times()
        return time.process_time() + times.user + times.system

    start = clock()
    return work(), clock() - start


if __name__ == "__main__":
    main()
