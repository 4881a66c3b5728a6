"""Gets a backup's passphrase from a file or the keyboard, as others can read a command line."""

import sys
import unicodedata
from argparse import ArgumentParser
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from getpass import getpass
from pathlib import Path

from sage_web.site.backups.errors import BackupError

SHORTEST, LONGEST = 12, 1000  # characters


def add_file_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--passphrase-file", type=Path, metavar="FILE", help="holds the passphrase, on one line"
    )


def new_passphrase(file: Path | None) -> str:
    passphrase = known_passphrase(file)
    if len(passphrase) < SHORTEST:
        raise BackupError(f"A passphrase needs {SHORTEST} characters. Use several random words.")
    if not file and _ask("The same again: ") != passphrase:
        raise BackupError("The two passphrases differ.")
    return passphrase


def known_passphrase(file: Path | None) -> str:
    return _read(file) if file else _ask("Passphrase: ")


def _ask(prompt: str) -> str:
    if not sys.stdin.isatty():
        raise BackupError(
            "An encrypted backup needs a passphrase. Use a terminal, or pass --passphrase-file."
        )
    try:
        return _tidy(getpass(prompt))
    except EOFError:
        raise BackupError("No passphrase was given.") from None


def _read(file: Path) -> str:
    """Reads the passphrase. No error names the file, in case the passphrase was typed in its place.

    Nor is the encoding guessed: a wrong guess would make a passphrase that nobody can type.
    """
    try:
        with file.open("rb") as opened:
            data = opened.read(8 * LONGEST)
        is_utf16 = data.startswith((BOM_UTF16_LE, BOM_UTF16_BE))  # as Windows PowerShell writes
        return _tidy(data.decode("utf-16" if is_utf16 else "utf-8-sig"))
    except OSError as error:
        raise BackupError(f"The passphrase file: {error.strerror}.") from None
    except UnicodeError:
        raise BackupError("Save the passphrase file as UTF-8 text.") from None


def _tidy(text: str) -> str:
    """Normalises a passphrase, so that it is the same on every keyboard and from every editor."""
    passphrase = unicodedata.normalize("NFC", text).strip()
    if len(passphrase.splitlines()) != 1 or len(passphrase) > LONGEST or "\0" in passphrase:
        raise BackupError(f"A passphrase is one line of text, of at most {LONGEST:,} characters.")
    return passphrase
