"""A scratch server: PostgreSQL, Redis, web processes, workers and the stand-in endpoint."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import django

from benchmarks import standin
from benchmarks.processes import HOST, Process, free_port, is_listening
from benchmarks.server import services

SAGE = [sys.executable, "-m", "sage_web"]


@dataclass(frozen=True)
class Deployment:
    webs: dict[str, Process]  # by address
    workers: list[Process]
    redis: Process
    endpoint: Process
    logs: Path


@contextmanager
def deployed(*, webs: int, queues: Sequence[str], latency: float) -> Iterator[Deployment]:
    """Also sets Django up in this process, on the same database. The scorers are the real ones."""
    with ExitStack() as stack:
        logs = Path(stack.enter_context(TemporaryDirectory(prefix="sage-server-")))
        redis_url, redis = stack.enter_context(services.redis())
        endpoint_url, endpoint = stack.enter_context(standin.running(latency, logs))
        ports = [free_port() for _ in range(webs)]
        for name in [name for name in os.environ if name.startswith("SAGE_")]:
            del os.environ[name]
        os.environ.update(
            DJANGO_SETTINGS_MODULE="sage_web.settings",
            DATABASE_URL=stack.enter_context(services.postgresql()),
            REDIS_URL=redis_url,
            SAGE_HOME=str(logs / "home"),
            SAGE_CHAT_MODEL="stand-in",
            SAGE_ENDPOINT_URL=endpoint_url,
            SAGE_ENDPOINT_OPTIONS=json.dumps({"in_flight": 50}),
            OMP_NUM_THREADS=str(max((os.cpu_count() or 1) // webs, 1)),
        )
        subprocess.run([*SAGE, "prepare"], check=True, stdout=subprocess.DEVNULL)

        def start(name: str, *command: str) -> Process:
            return stack.enter_context(Process(command, logs / f"{name}.log"))

        workers = [start(f"{queue}-{n}", *SAGE, "worker", queue) for n, queue in enumerate(queues)]
        serving = {port: start(f"web-{port}", *SAGE, "web", f"--port={port}") for port in ports}
        for port, process in serving.items():
            process.wait_until(partial(is_listening, port))
        django.setup()
        addresses = {f"http://{HOST}:{port}": process for port, process in serving.items()}
        yield Deployment(addresses, workers, redis, endpoint, logs)
