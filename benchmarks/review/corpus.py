"""The transcripts and the questions that every tool is given."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator, Sequence
from itertools import count, cycle, islice
from pathlib import Path

from benchmarks import public_data
from counseling.engine.dialogue import Dialogue
from review.instruments.files import shipped
from review.transcripts import files
from review.transcripts.errors import TranscriptError

_SURVEY = shipped()["deepsage-dialogue"]
QUESTIONS = _SURVEY.likerts
INSTRUMENT = _SURVEY.model_copy(update={"slug": "benchmark", "questions": QUESTIONS})


def add_table_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "transcripts",
        metavar="TABLE",
        nargs="?",
        type=_read,
        default="",
        help="a table of turns that Sage can import; by default AnnoMI, from the public data",
    )


def _read(name: str) -> list[Dialogue]:
    """Without the table's codes, which the other tools would not be given."""
    name = name or str(public_data.find("annomi/transcripts.csv"))
    try:
        return files.parse(name, Path(name).read_bytes()).transcripts(codes=())
    except (OSError, TranscriptError) as error:
        raise ArgumentTypeError(f"{name}: {error}") from error


def cut_up(transcripts: Sequence[Dialogue], turns: int) -> Iterator[Dialogue]:
    """Endless sessions of one length, from the table's turns laid end to end."""
    spoken = cycle(utterance for transcript in transcripts for utterance in transcript.turns)
    return (Dialogue(turns=tuple(islice(spoken, turns)), title=f"Session {n}") for n in count(1))


def dialogue(transcript: Dialogue) -> list[dict[str, str]]:
    """In the shape that both peers read."""
    return [{"speaker": u.speaker or u.label, "text": u.text} for u in transcript.turns]
