"""How much one file may hold. Each limit is well above real use."""

from review.transcripts.errors import TranscriptError

MEGABYTE = 1_000_000
FILE_BYTES = 50 * MEGABYTE
UNPACKED_BYTES = 100 * MEGABYTE
UPLOAD_FILES = 100
PASTED_CHARACTERS = 1_000_000
DOCUMENT_BYTES = 30 * MEGABYTE
DOCUMENT_TAGS = 1_000_000
FILE_TURNS = 250_000
SESSION_LINES = 50_000
SESSION_TURNS = 10_000
TURN_CHARACTERS = 100_000
COLUMNS = 500
CELLS = 10_000_000


def check_size(size: int) -> None:
    if size > FILE_BYTES:
        raise TranscriptError(f"The file is larger than {FILE_BYTES // MEGABYTE} MB. Split it.")


def check_turns(count: int) -> None:
    if count > FILE_TURNS:
        raise TranscriptError(f"The file has more than {FILE_TURNS:,} turns or lines. Split it.")


def check_lines(count: int) -> None:
    if count > SESSION_LINES:
        raise TranscriptError(
            f"The session has more than {SESSION_LINES:,} lines or captions. Split the file."
        )


def check_table(rows: int, columns: int) -> None:
    check_turns(rows)
    if columns > COLUMNS:
        raise TranscriptError(f"The table has more than {COLUMNS} columns.")
    check_cells(rows * columns)


def check_cells(count: int) -> None:
    if count > CELLS:
        raise TranscriptError(f"The table has more than {CELLS:,} cells. Split it.")


def check_unpacked(size: int) -> None:
    if size > UNPACKED_BYTES:
        raise TranscriptError(f"The file unpacks to more than {UNPACKED_BYTES // MEGABYTE} MB.")


def check_markup(markup: bytes) -> None:
    """Refuses a Word document or a web page before it is parsed, which is the slow part."""
    if len(markup) > DOCUMENT_BYTES or markup.count(b"<") > DOCUMENT_TAGS:
        raise TranscriptError(
            f"The document holds more than {DOCUMENT_BYTES // MEGABYTE} MB or "
            f"{DOCUMENT_TAGS:,} tags of text and formatting. Split it, or save it as text."
        )
