"""Child processes: a server that can be killed and started again, or one measurement."""

import resource
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, Self, TypeVar

T = TypeVar("T")
HOST = "127.0.0.1"


class Process:
    """Runs inside a `with` block. `options` go to `Popen`."""

    def __init__(
        self,
        command: Sequence[str | Path],
        log: Path,
        stop_with: signal.Signals = signal.SIGKILL,
        **options: Any,
    ) -> None:
        self._command, self._log, self._options = command, log, options
        self._stop_with = stop_with

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._child.send_signal(self._stop_with)
        self._child.wait()

    @property
    def pid(self) -> int:
        return self._child.pid

    def start(self) -> None:
        with self._log.open("ab") as log:
            self._child = subprocess.Popen(self._command, stdout=log, stderr=log, **self._options)

    def kill(self) -> None:
        """As `kill -9` does."""
        self._child.kill()
        self._child.wait()

    def wait_until(self, is_ready: Callable[[], object]) -> None:
        eventually(lambda: self._child.poll() is not None or is_ready())
        if self._child.returncode is not None:
            raise ChildProcessError(f"{self._log.stem} did not start:\n{self._log.read_text()}")


def eventually(condition: Callable[[], T], seconds: float = 300) -> T:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still waiting after {seconds:g} seconds.")
        time.sleep(0.2)
    return result


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        port: int = listener.getsockname()[1]
        return port


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def in_own_process(function: Callable[..., T], *arguments: object) -> T:
    """So that its peak memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def peak_gigabytes() -> float:
    """Of this process's memory."""
    unit = 1 if sys.platform == "darwin" else 1024
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9, 2)
