"""`sage restore FILE`."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from sage_web.management.commands.up import only_one
from sage_web.site.backups.actions import restore
from sage_web.site.backups.encryption import is_encrypted
from sage_web.site.backups.errors import explained
from sage_web.site.backups.passphrases import add_file_option, known_passphrase


class Command(BaseCommand):
    help = "Bring back a backup of this release or an earlier one, into SQLite or PostgreSQL."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--replace", action="store_true", help="overwrite the present data")
        add_file_option(parser)

    def handle(
        self, *, file: Path, replace: bool, passphrase_file: Path | None, **options: Any
    ) -> str:
        with only_one(), explained():
            needs_one = passphrase_file or is_encrypted(file)
            passphrase = known_passphrase(passphrase_file) if needs_one else None
            for warning in restore(file, replace=replace, passphrase=passphrase):
                self.stderr.write(warning)
        return f"Restored {file}."
