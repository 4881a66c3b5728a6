"""Reads what earlier runs played, for a probe to branch from and a training to start from."""

from pathlib import Path

from counseling.engine.dialogue import Dialogue
from simulation.evaluation.seeds import Split
from simulation.folders.folder import RECORD, Folder, FolderError
from simulation.folders.records import POINT, ProbeRecord
from simulation.training.prefixes import Prefix, exchanges_of, prefixes_of
from simulation.training.probe import Point, as_exchanges


def read_prefixes(path: Path) -> list[Prefix]:
    """Reads the prefixes in the folder of an evaluation on training seeds."""
    if prefixes := prefixes_of(_training_sessions(path)):
        return prefixes
    raise FolderError(f"{path} holds no sessions with stages. `evaluate` plays them.")


def read_exchanges(path: Path) -> list[Dialogue]:
    """Reads the exchanges with an intention, from a probe or an evaluation on training seeds."""
    folder, exchanges = Folder(path), exchanges_of(_training_sessions(path))
    if (path / POINT).parent.exists() and (record := folder.read(RECORD, ProbeRecord)):
        for number, prefix in enumerate(record.prefixes, 1):
            if point := folder.read(POINT.format(number), Point):
                exchanges += as_exchanges(prefix, point)
    if not exchanges:
        raise FolderError(f"{path} holds no exchanges with an intention. `probe` plays them.")
    return exchanges


def _training_sessions(path: Path) -> list[Dialogue]:
    sessions = list(Folder(path).sessions().values())
    for session in sessions:
        if (split := Split.of(session.seed or 0)) is not Split.TRAINING:
            raise FolderError(
                f"{path}: “{session.title}” has a {split} seed, which training must never see. "
                "Play sessions for it with `evaluate --split training`."
            )
    return sessions
