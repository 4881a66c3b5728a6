"""The error that every reader raises."""


class TranscriptError(ValueError):
    """A file that cannot be read. The message says where, why and, if it can, what to do."""

    def __init__(self, problem: str, *, line: int | None = None, place: str = "") -> None:
        where = ", ".join(filter(None, [f"line {line}" if line else "", place]))
        super().__init__(f"{where}: {problem}" if where else problem)
