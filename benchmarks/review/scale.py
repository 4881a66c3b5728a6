"""Times Sage on a large install and on a tenth of it: `python -m benchmarks.review.scale`.

Pages are asked for in this process, so the times hold no network. Each ratio is the large
install's time over the small one's: pages should stay near 1, and bulk work at or under 10.
"""

import json
import time
from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from random import Random
from statistics import median
from tempfile import mkdtemp

from django.db import connection
from django.test import Client

from benchmarks.processes import HOST
from benchmarks.review.corpus import add_table_argument, cut_up
from benchmarks.review.homes import database_of, scratch_folder
from benchmarks.review.load import draw_answers
from benchmarks.review.tools import ToolError
from counseling.engine.dialogue import Dialogue

TURNS = 20  # in each session
RATERS = 10  # who have each rated every session
REPEATS = 15
RARE = "an unheard-of phrase"  # said in one session

Figures = dict[str, dict[str, float]]


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.review.scale", description=__doc__)
    add_table_argument(parser)
    parser.add_argument("--sessions", type=int, default=10_000)
    options = parser.parse_args()
    if options.sessions < 10 * (REPEATS + 1):
        parser.error(f"It takes at least {10 * (REPEATS + 1)} sessions.")
    found = []
    with scratch_folder() as scratch:
        for count in (options.sessions // 10, options.sessions):
            with database_of(Path(mkdtemp(dir=scratch))):
                found.append(measure(sessions(options.transcripts, count)))
    small, large = found
    for name, figures in large.items():
        ratio = round(figures["ms"] / small[name]["ms"], 2)
        print(json.dumps({"task": name, "small": small[name], "large": figures, "ratio": ratio}))


def sessions(transcripts: Sequence[Dialogue], count: int) -> list[Dialogue]:
    """The oldest of them holds the rare phrase."""
    oldest, *others = islice(cut_up(transcripts, TURNS), count)
    first, *rest = oldest.turns
    return [replace(oldest, turns=(replace(first, text=RARE), *rest)), *others]


def measure(transcripts: Sequence[Dialogue]) -> Figures:
    from benchmarks.review import seeding  # these need Django
    from benchmarks.review.sage import form_fields
    from review.importing.storing import store_transcripts

    lead, *finished, fresh = seeding.install([f"member{n}" for n in range(RATERS + 2)])
    figures = {"import": timed(lambda: store_transcripts(actor=lead, transcripts=transcripts), 1)}
    seeding.stand_in_for_models(lead)
    study = seeding.open_study(lead, list(lead.team.sessions.all()), [*finished, fresh])
    seeding.rate_everything(study, finished)
    place = study.raters.get(member=fresh)
    waiting = iter([duty.get_absolute_url() for duty in place.assignments.order_by("order")])

    leading, rating = Client(SERVER_NAME=HOST), Client(SERVER_NAME=HOST)
    leading.force_login(lead.user)
    rating.force_login(fresh.user)
    fields = form_fields(draw_answers(Random(1)))

    def page(client: Client, path: str, repeats: int = REPEATS) -> dict[str, float]:
        return timed(lambda: expect(200, client.get(path, follow=True).status_code), repeats)

    def save() -> None:
        expect(200, rating.post(f"{next(waiting)}draft/", fields).status_code)

    return figures | {
        "session list": page(leading, "/sessions/"),
        "search, common word": page(leading, "/sessions/?q=think"),
        "search, less common word": page(leading, "/sessions/?q=doctor"),
        "search, rare phrase": page(leading, f"/sessions/?q={RARE}"),
        "study list": page(leading, "/studies/"),
        "rater's list": page(rating, f"/studies/mine/{place.pk}/"),
        "submit, with the next item": timed(save, REPEATS),
        "next item": page(rating, f"/studies/mine/{place.pk}/next/"),
        "export sessions": page(leading, "/sessions/export/", 1),
        "export ratings": page(leading, f"{study.get_absolute_url()}export/csv/", 1),
        "statistics": page(leading, f"{study.get_absolute_url()}results/", 2),
    }


def timed(work: Callable[[], object], repeats: int) -> dict[str, float]:
    """The median time, and the queries of the last run."""
    seconds, queries = [], 0

    def counting(execute: Callable[..., object], *arguments: object) -> object:
        nonlocal queries
        queries += 1
        return execute(*arguments)

    with connection.execute_wrapper(counting):
        for _ in range(repeats):
            queries, start = 0, time.perf_counter()
            work()
            seconds.append(time.perf_counter() - start)
    return {"ms": round(median(seconds) * 1000, 1), "queries": queries}


def expect(wanted: int, status: int) -> None:
    if status != wanted:
        raise ToolError(f"A page answered {status}.")


if __name__ == "__main__":
    main()
