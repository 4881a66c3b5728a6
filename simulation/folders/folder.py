"""A run's folder. Each file in it is written whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeVar

from filelock import FileLock, Timeout
from pydantic import BaseModel, TypeAdapter, ValidationError

from counseling.engine.dialogue import SCHEMA, Dialogue
from sage_web.home import written_whole

S = TypeVar("S")

RECORD = "record.json"  # what the run began with
LOCK = ".lock"


class FolderError(Exception):
    """A folder cannot be used. The message is for the user."""


@dataclass(frozen=True)
class Folder:
    path: Path

    @classmethod
    @contextmanager
    def held(cls, path: Path) -> Iterator[Self]:
        """Holds a folder for this process alone. It must be new, empty or a run's own."""
        path.mkdir(parents=True, exist_ok=True)
        others = [entry for entry in path.iterdir() if not entry.name.startswith(".")]
        if others and not (path / RECORD).exists():
            raise FolderError(f"{path} holds other files. Give a new or empty folder.")
        lock = FileLock(path / LOCK)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise FolderError(f"Another run is at work in {path}.") from None
        try:
            yield cls(path)
        finally:
            lock.release()

    def read(self, name: str, shape: type[S] | TypeAdapter[S]) -> S | None:
        adapter = shape if isinstance(shape, TypeAdapter) else TypeAdapter(shape)
        try:
            return adapter.validate_json((self.path / name).read_bytes())
        except FileNotFoundError:
            return None
        except ValidationError:
            raise FolderError(f"{self.path / name} is damaged, or another command’s.") from None

    def write(self, name: str, content: bytes | str | BaseModel) -> None:
        if isinstance(content, BaseModel):
            content = content.model_dump_json(indent=1)
        target = self.path / name
        target.parent.mkdir(exist_ok=True)
        with written_whole(target) as file:
            file.write(content.encode() if isinstance(content, str) else content)

    def sessions(self) -> dict[int, Dialogue]:
        """An evaluation's sessions, by their place in its design."""
        names = sorted(file.stem for file in self.path.glob("sessions/[0-9]*.json"))
        found = {int(name): self.read(f"sessions/{name}.json", SCHEMA) for name in names}
        return {place: record for place, record in found.items() if record}


def require_same(folder: Folder, begun: BaseModel, asked: BaseModel, *but: str) -> None:
    for name, value in begun:
        if name not in but and getattr(asked, name) != value:
            shown = f"{begun.model_dump(mode='json')[name]}"[:100]
            raise FolderError(f"{folder.path} began with {name} = {shown}, which cannot change.")
