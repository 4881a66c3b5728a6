"""The transcripts and the questions that every tool is given."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator, Sequence
from itertools import count, cycle, islice
from pathlib import Path

from review.instruments.files import shipped
from review.transcripts import files
from review.transcripts.transcript import Transcript, TranscriptError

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


def _read(name: str) -> list[Transcript]:
    """Without the table's codes, which the other tools would not be given."""
    try:
        return files.parse(name, Path(name).read_bytes()).transcripts(codes=())
    except (OSError, TranscriptError) as error:
        raise ArgumentTypeError(f"{name}: {error}") from error


def cut_up(transcripts: Sequence[Transcript], turns: int) -> Iterator[Transcript]:
    """Endless sessions of one length, from the table's turns laid end to end."""
    spoken = cycle(utterance for transcript in transcripts for utterance in transcript.utterances)
    return (Transcript(tuple(islice(spoken, turns)), title=f"Session {n}") for n in count(1))


def dialogue(transcript: Transcript) -> list[dict[str, str]]:
    """In the shape that both peers read."""
    return [{"speaker": u.role or u.label, "text": u.text} for u in transcript.utterances]
