"""`sage backup FILE`."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from sage_web.site.backups.actions import back_up
from sage_web.site.backups.errors import explained
from sage_web.site.backups.passphrases import add_file_option, new_passphrase


class Command(BaseCommand):
    help = "Write the database, the recordings and the keys to one file. People can work on."
    requires_system_checks = []  # a wrong model setting must not stop a backup

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a new file, such as sage-monday.zip")
        parser.add_argument(
            "--encrypt", action="store_true", help="ask for a passphrase, unless a file holds it"
        )
        add_file_option(parser)

    def handle(
        self, *, file: Path, encrypt: bool, passphrase_file: Path | None, **options: Any
    ) -> str:
        passphrase = new_passphrase(passphrase_file) if encrypt or passphrase_file else None
        with explained():
            for warning in back_up(file, passphrase=passphrase):
                self.stderr.write(warning)
        if passphrase:
            return f"Wrote {file}, encrypted. Without its passphrase, nobody can restore it."
        return f"Wrote {file}. It holds every transcript, unencrypted."
