"""`sage suggest_codes`: prints a file's sessions with a model's code on each turn."""

import json
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from counseling.engine.dialogue import Dialogue
from counseling.engine.utterances import Speaker
from counseling.language.hub import ModelError
from review.coders.coder import Coder, Reading, learn
from review.coders.features import encode
from review.coders.skills import can_read, guess_skills
from review.management.transcript_files import explained, read_file
from review.transcripts.casting import cast
from review.transcripts.lines import to_line
from review.transcripts.words import normalize

BUILT_IN = {Speaker.COUNSELOR: "skills", Speaker.CLIENT: "client_talk"}


class Command(BaseCommand):
    help = 'Print a JSON line for each session, with "suggested" codes on its turns.'
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar="FILE", type=Path)
        parser.add_argument("--learn-from", metavar="CODED_FILE", type=Path)
        for role in BUILT_IN:
            parser.add_argument(
                f"--{role}", metavar="LABEL", action="append", default=[], help=f"of the {role}"
            )

    def handle(self, *, path: Path, learn_from: Path | None, **options: Any) -> None:
        roles = {label: role for role in BUILT_IN for label in options[role]}
        sessions = self._read(path, roles)
        try:
            coders = self._learn(learn_from, self._read(learn_from, roles)) if learn_from else {}
            for session in sessions:
                self.stdout.write(json.dumps(self._suggested(session, coders)))
        except ModelError as error:
            raise CommandError(str(error)) from error

    def _read(self, path: Path, roles: dict[str, Speaker]) -> list[Dialogue]:
        with explained(path):
            sessions = [cast(each, roles) for each in read_file(path)]
        for session in sessions:
            for remark in (*session.warnings, *session.left_out):
                self._tell(f"{path}: {remark}")
        if not any(turn.speaker in BUILT_IN for each in sessions for turn in each.turns):
            raise CommandError(f"{path}: Say who is who, with --counselor LABEL --client LABEL.")
        return sessions

    def _learn(self, path: Path, sessions: list[Dialogue]) -> dict[str, Coder]:
        coded = [(each, names) for each in sessions if (names := set(_code_sets(each)))]
        readings = []
        for done, (session, names) in enumerate(coded, 1):
            readings.append((Reading(session.turns, encode(session.turns)), names))
            self._tell(f"Read {done} of {len(coded)} coded sessions.")
        coders = {
            name: learn([reading for reading, names in readings if name in names], name)
            for name in sorted({name for _, names in coded for name in names})
        }
        if not any(coder.heads for coder in coders.values()):
            raise CommandError(f"{path}: It takes turns with at least two different codes.")
        return coders

    def _suggested(self, session: Dialogue, coders: dict[str, Coder]) -> dict[str, Any]:
        line, reading = to_line(session), Reading(session.turns, encode(session.turns))
        found: list[dict[str, str]] = [{} for _ in session.turns]
        skills = guess_skills(reading)
        if not skills and not can_read(session.turns):
            self._tell(f"“{session.title}” is not in English, so it gets no built-in skills.")
        for place, guess in skills.items():
            found[place][BUILT_IN[Speaker(str(session.turns[place].speaker))]] = guess.code
        for name, coder in coders.items():
            for place, guess in coder.guess(reading).items():
                found[place] |= {name: guess.code} if guess.code else {}
        for turn, suggested in zip(line["turns"], found, strict=True):
            turn["suggested"] = suggested
        return line

    def _tell(self, remark: str) -> None:
        self.stderr.write(normalize(remark), style_func=str)


def _code_sets(session: Dialogue) -> Iterator[str]:
    return (note.code_set for turn in session.turns for note in turn.annotations if note.code)
