"""Transcribes and stores recordings that lie on the server's own disk, for the command line."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from counseling.engine.dialogue import Dialogue
from review.models.recordings import Recording
from review.recordings import converting, limits, store
from review.speech import media, transcribing
from review.transcripts.errors import within
from review.transcripts.finishing import finish
from review.transcripts.words import tidy
from sage_web.accounts.models import Membership


def check(paths: Sequence[Path]) -> None:
    """Refuses what an upload would. `paths` are one file, or one for each speaker."""
    limits.check_files((path.name, path.stat().st_size) for path in paths)
    with _opened(paths) as files:
        for path, file in zip(paths, files, strict=True):
            with within(path.name if len(paths) > 1 else ""):
                media.probe(file)


def transcribe(
    paths: Sequence[Path], options: transcribing.Options, report: Callable[[float], None]
) -> list[Dialogue]:
    """Transcribes one session's files, and calls `report` with the share that is done."""
    with _opened(paths) as files:
        transcript = transcribing.transcribe(files, options, report).transcript
    return finish([transcript], tidy(paths[0].stem))


@contextmanager
def encrypted(uploader: Membership, paths: Sequence[Path]) -> Iterator[Recording]:
    """A recording to attach to a session within the block. Its file is removed if that fails."""
    limits.check_room(sum(path.stat().st_size for path in paths))
    recording = store.new_recording(uploader)
    try:
        with _opened(paths) as files:
            for _ in store.fill(recording, converting.needed_for(files), files):
                pass
        yield recording
    except BaseException:
        recording.path.unlink(missing_ok=True)
        raise


@contextmanager
def _opened(paths: Sequence[Path]) -> Iterator[list[BinaryIO]]:
    with ExitStack() as stack:
        yield [stack.enter_context(path.open("rb")) for path in paths]
