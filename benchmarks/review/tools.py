"""What the benchmark asks of a tool: a server on loopback, raters, and what it has stored."""

import os
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from signal import SIGKILL

import httpx2

from benchmarks.processes import HOST, Process, free_port, is_listening
from counseling.engine.dialogue import Dialogue

PASSWORD = "only for a benchmark"

Answers = dict[str, int]
Ratings = dict[tuple[str, str], Answers]  # by rater and item


class ToolError(Exception):
    """A tool did not do what its own page relies on."""


class Rater(ABC):
    """Signed in, with their first item open. `item` is None once they have rated everything."""

    item: str | None

    def __init__(self, address: str, name: str) -> None:
        self.address, self.name = address, name
        self.client = httpx2.Client(
            base_url=address, timeout=120, trust_env=False, event_hooks={"response": [_check]}
        )

    @abstractmethod
    def rate(self, answers: Answers) -> None:
        """Sends the requests by which the page stores the answers and gets the next item."""


def _check(response: httpx2.Response) -> None:
    if response.is_error:
        raise ToolError(f"{response.request.url.path} answered {response.status_code}")


@dataclass(frozen=True)
class Site:
    """A running tool. `pages` are the paths at which the first rater reads their item, by name."""

    raters: Sequence[Rater]
    pages: Mapping[str, str]


@dataclass(frozen=True)
class Tool:
    """`serve` sets a new install up in a folder; `stored` reads that folder after it is killed."""

    name: str
    serve: Callable[[Path, Sequence[Dialogue], Sequence[str]], AbstractContextManager[Site]]
    stored: Callable[[Path], Ratings]
    turn_selector: str


@contextmanager
def server(
    command: Sequence[str | Path], folder: Path, variables: Mapping[str, str]
) -> Iterator[str]:
    """Gives the address. It ends with a kill, so that what is only in memory counts as lost."""
    port = free_port()
    options = {"cwd": folder, "env": {**os.environ, **variables}, "stdin": subprocess.DEVNULL}
    with Process([*command, "--port", str(port)], folder / "server.log", SIGKILL, **options) as it:
        it.wait_until(lambda: is_listening(port))
        yield f"http://{HOST}:{port}"
