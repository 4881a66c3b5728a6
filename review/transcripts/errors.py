"""The error that every reader raises."""

from collections.abc import Iterator
from contextlib import contextmanager


class TranscriptError(ValueError):
    """A file that cannot be read. The message says where, why and, if it can, what to do."""

    def __init__(self, problem: str, *, line: int | None = None, place: str = "") -> None:
        where = ", ".join(filter(None, [f"line {line}" if line else "", place]))
        super().__init__(f"{where}: {problem}" if where else problem)


@contextmanager
def within(place: str, *, line: int | None = None) -> Iterator[None]:
    """Says where in a file any TranscriptError of the block lies."""
    try:
        yield
    except TranscriptError as error:
        raise TranscriptError(str(error), line=line, place=place) from None
