"""The one thread in a process that runs models.

torch spreads each operation over all cores, so two threads that run models slow each other by far
more than half. Work here takes turns instead: the risk screen first, then the scorers, and a chat
model gives way to both at each of its layers.
"""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T")


@dataclass(eq=False)
class _Call:
    function: Callable[[Sequence[Any]], Sequence[Any]]
    items: Sequence[Any]
    is_urgent: bool
    results: Future[list[Any]] = field(default_factory=Future)


_NAME = "models"
_thread = ThreadPoolExecutor(1, thread_name_prefix=_NAME)
_waiting: list[_Call] = []  # any thread appends, and only the models' removes


def submit(function: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> Future[R]:
    """Queues long work, which is to `give_way` often."""
    return _thread.submit(function, *args, **kwargs)


def call(function: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
    """Runs ahead of long work and waits for the result, so not for use from the thread itself."""
    return call_on_each(lambda _: [function(*args, **kwargs)], [None])[0]


def call_on_each(
    function: Callable[[Sequence[T]], Sequence[R]], items: Sequence[T], *, urgent: bool = False
) -> list[R]:
    """Calls a function with a result for each item. Its waiting calls run as one batch."""
    if not items:
        return []
    _waiting.append(waiting := _Call(function, items, urgent))
    _thread.submit(give_way)
    return waiting.results.result()


def give_way() -> None:
    """Runs the calls that are waiting. In any other thread it does nothing."""
    while _waiting and threading.current_thread().name.startswith(_NAME):
        first = max(_waiting, key=lambda waiting: waiting.is_urgent)
        batch = [waiting for waiting in _waiting if waiting.function == first.function]
        for taken in batch:
            _waiting.remove(taken)
        _run(batch)


def _run(batch: Sequence[_Call]) -> None:
    try:
        results = iter(batch[0].function([item for each in batch for item in each.items]))
    except BaseException as error:
        if len(batch) == 1:
            batch[0].results.set_exception(error)
            return
        for each in batch:  # so that one caller's input does not fail the others
            _run([each])
    else:
        for each in batch:
            each.results.set_result(list(islice(results, len(each.items))))
