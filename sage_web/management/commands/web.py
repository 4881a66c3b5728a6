"""`sage web`: one web process, of which a server can run several."""

import gc
import os
import signal
import socket
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

import uvicorn
from django.core.management import BaseCommand, CommandError
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from counseling.chat.consumer import MAX_FRAME_BYTES
from counseling.chat.responder import resume_chats
from sage_web.jobs.repeating import repeat
from sage_web.leases import HEARTBEAT

HOST = "127.0.0.1"


class Command(BaseCommand):
    help = "Serve pages and chats until stopped. Run `sage prepare` first, and workers beside it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--host", default=HOST, help="an address that only the proxy reaches")

    def handle(self, *, port: int, host: str, **options: Any) -> None:
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            raise CommandError("The database is not ready for this release. Run `sage prepare`.")
        with listen(port, host) as listener:
            serve(listener)
        os._exit(0)  # a model that is loading cannot be interrupted


def listen(port: int, host: str = HOST) -> socket.socket:
    try:
        return socket.create_server((host, port))
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot use port {port} ({error}). Pick another with --port.") from None


def serve(listener: socket.socket) -> None:
    connection.close()  # this thread has no more use for it
    repeat(resume_chats, HEARTBEAT)
    config = uvicorn.Config(
        "sage_web.asgi:application",
        lifespan="off",
        log_config=None,
        access_log=False,  # addresses hold search terms and invitation tokens
        ws_max_size=MAX_FRAME_BYTES,
        timeout_graceful_shutdown=3,
    )
    config.load()
    gc.freeze()  # or each full collection would stop a request to go through all of Django
    # uvicorn raises the signal that stopped it again, once it has shut down.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
