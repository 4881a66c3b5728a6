"""`sage up`: the whole product on this machine."""

import os
import subprocess
import sys
import threading
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from filelock import FileLock, Timeout

from counseling.chat.responder import release_claims
from sage_web.jobs.models import Queue
from sage_web.management.commands.prepare import prepare
from sage_web.management.commands.web import HOST, listen, serve


class Command(BaseCommand):
    help = "Migrate, then run the web server and the workers until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="0 picks a free one")
        parser.add_argument(
            "--new-team", action="store_true", help="print a link that sets up another team"
        )

    def handle(self, *, port: int, new_team: bool, **options: Any) -> None:
        with only_one(), listen(port) as listener:
            address = settings.SAGE_URL or f"http://{HOST}:{listener.getsockname()[1]}"
            settings.SAGE_LINK_URL = os.environ["SAGE_LINK_URL"] = address  # the workers' too
            welcome = prepare(address, new_team=new_team)
            release_claims()
            self.stdout.write(f"Sage is at {address}/ and keeps its data in {settings.SAGE_HOME}")
            if welcome:
                self.stdout.write(welcome)
            self.stdout.write("Ctrl-C stops it.")
            self.stdout.flush()
            with _workers():
                serve(listener)
        # A model that is loading cannot be interrupted, and everything worth keeping is stored.
        os._exit(0)


def only_one() -> AbstractContextManager[object]:
    """Takes the home's lock, which a `with` block then holds until it ends."""
    try:
        return FileLock(settings.SAGE_HOME / "up.lock").acquire(blocking=False)
    except Timeout:
        raise CommandError(f"Sage is already running on {settings.SAGE_HOME}.") from None


@contextmanager
def _workers() -> Iterator[None]:
    """Runs a worker for each queue, again if it dies. Each ends with us, as its input closes."""
    stopping = threading.Event()
    running: dict[str, subprocess.Popen[bytes]] = {}

    def keep_running(queue: str) -> None:
        command = [sys.executable, "-P", "-m", "sage_web", "worker", queue, "--until-input-ends"]
        paths = {"PYTHONPATH": os.pathsep.join(sys.path)}
        while not stopping.is_set():
            with subprocess.Popen(
                command, stdin=subprocess.PIPE, env=os.environ | paths, start_new_session=True
            ) as running[queue]:
                running[queue].wait()
            stopping.wait(2)

    for queue in Queue.values:
        threading.Thread(target=keep_running, args=[queue], daemon=True).start()
    try:
        yield
    finally:
        stopping.set()
        for worker in running.values():
            worker.kill()  # its job's row says where to go on from
            worker.wait()
