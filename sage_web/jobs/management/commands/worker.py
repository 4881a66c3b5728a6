"""`sage worker`: a Celery worker for one queue, with its heartbeat."""

import os
import sys
import threading
from argparse import ArgumentParser
from functools import partial
from typing import Any

from django.core.management import BaseCommand

from sage_web.celery import app
from sage_web.jobs.kinds import CHORES
from sage_web.jobs.models import Queue
from sage_web.jobs.repeating import repeat
from sage_web.jobs.runner import beat
from sage_web.leases import HEARTBEAT

# The solo pool, since torch can hang in a forked process. Workers meet in the database alone.
OPTIONS = ["--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"]


class Command(BaseCommand):
    help = "Run the jobs of one queue. `sage up` starts one for each, and more can be added."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queue", choices=Queue.values)
        parser.add_argument(
            "--until-input-ends", action="store_true", help="exit when standard input is closed"
        )

    def handle(self, *, queue: str, until_input_ends: bool, **options: Any) -> None:
        if until_input_ends:
            threading.Thread(target=_exit_when_input_ends, daemon=True).start()
        repeat(partial(beat, queue), HEARTBEAT)
        if queue == Queue.QUICK:
            for chore, interval in CHORES.items():
                repeat(chore, interval)
        app.worker_main(["--quiet", "worker", *OPTIONS, f"--queues={queue}", f"-n{queue}@%h"])


def _exit_when_input_ends() -> None:
    """Exits when the pipe closes, as it does however its other end dies, so no worker lingers."""
    sys.stdin.read()
    os._exit(0)
