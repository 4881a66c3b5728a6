"""The transcripts and the questions that every tool is given."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator, Sequence
from itertools import count, cycle, islice
from pathlib import Path

from counseling.engine.dialogue import Dialogue
from review.instruments.files import shipped
from review.transcripts import files
from review.transcripts.errors import TranscriptError

ANNOMI = Path(__file__).parents[3] / "shared" / "data" / "annomi" / "transcripts.csv"

_SURVEY = shipped()["deepsage-dialogue"]
QUESTIONS = _SURVEY.likerts
INSTRUMENT = _SURVEY.model_copy(update={"slug": "benchmark", "questions": QUESTIONS})


def add_table_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "transcripts",
        metavar="TABLE",
        nargs="?",
        type=_read,
        default=str(ANNOMI),
        help="a table of turns that Sage can import; by default AnnoMI, in ../shared/data",
    )


def _read(name: str) -> list[Dialogue]:
    """Without the table's codes, which the other tools would not be given."""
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
