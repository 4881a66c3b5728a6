"""`sage import_transcripts`: prints the sessions in transcripts or recordings, or stores them."""

import json
from argparse import ArgumentParser
from collections import Counter
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from django.core.management import BaseCommand, CommandError
from django.db import transaction

from counseling.engine.dialogue import Dialogue
from counseling.engine.utterances import Speaker
from review.importing import duplicates
from review.importing.storing import store_transcripts
from review.management.transcript_files import explained, read_file
from review.recordings import on_disk
from review.recordings.actions import attach
from review.recordings.heard import speech_models
from review.recordings.limits import is_recording
from review.speech.languages import LANGUAGES
from review.speech.transcribing import MAX_SPEAKERS, Options
from review.transcripts.casting import Part, cast, gather
from review.transcripts.columns import MEANINGS
from review.transcripts.lines import to_line
from review.transcripts.words import normalize
from sage_web.accounts.commands import acting_member, add_team_arguments
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission

_PARTS: dict[str, Part] = {
    "counselor": Speaker.COUNSELOR,
    "client": Speaker.CLIENT,
    "other": Speaker.OTHER,
    "not_a_speaker": "words",
}


class Source(NamedTuple):
    path: Path
    sound: list[Path]  # the recording's files, if it has or is one

    @property
    def to_transcribe(self) -> bool:
        return self.path in self.sound


class Command(BaseCommand):
    help = "Read transcripts or recordings. Prints a JSON line a session or, given a team, stores."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", metavar="FILE", nargs="+", type=Path)
        parser.add_argument("--dry-run", action="store_true", help="print, even if given a team")
        add_team_arguments(parser)
        for option, part in _PARTS.items():
            what = "that is part of the turn above" if part == "words" else f"whose role is {part}"
            parser.add_argument(
                f"--{option.replace('_', '-')}",
                metavar="LABEL",
                action="append",
                default=[],
                help=f"a label {what}; may be repeated",
            )
        for meaning in MEANINGS:
            parser.add_argument(f"--{meaning.replace('_', '-')}-column", metavar="NAME")
        parser.add_argument(
            "--codes", metavar="NAME", nargs="*", help="the columns that hold codes"
        )
        parser.add_argument("--duplicates", action="store_true", help="store duplicates too")
        sound = parser.add_argument_group("recordings")
        sound.add_argument("--speakers", type=int, default=2, choices=range(1, MAX_SPEAKERS + 1))
        sound.add_argument("--language", default="", choices=["", *LANGUAGES], metavar="CODE")
        sound.add_argument(
            "--per-speaker", action="store_true", help="the files are one session's speakers"
        )
        sound.add_argument(
            "--recording",
            type=Path,
            action="append",
            default=[],
            help="the recording of the one transcript; repeat it for a file of each speaker",
        )
        sound.add_argument(
            "--consent", action="store_true", help="confirm that the client has consented"
        )

    def handle(self, *, paths: list[Path], team: str | None, **options: Any) -> None:
        roles = {label: part for option, part in _PARTS.items() for label in options[option]}
        sources = _sources(paths, options["recording"], per_speaker=options["per_speaker"])
        member = None
        if team and not options["dry_run"]:
            member = acting_member(team, options["user"], Permission.IMPORT)
            if any(source.sound for source in sources) and not options["consent"]:
                raise CommandError("To store a recording, confirm the client’s consent: --consent.")
            if any(source.to_transcribe for source in sources) and not roles:
                raise CommandError('Say who is speaking, as with --counselor "Speaker 1".')
        for source in filter(lambda source: source.sound, sources):  # before any long wait
            with explained(source.sound[0]):
                on_disk.check(source.sound)
        read = [(source, self._read(source, options)) for source in sources]
        labels = {u.label for _, found in read for t in found for u in t.turns}
        if missing := roles.keys() - labels:
            raise CommandError(f"No speaker is called “{min(missing)}”.")
        if member:
            ready = [(s, [self._ready(s.path, t, roles) for t in found]) for s, found in read]
            self._store(member, ready, keep_duplicates=options["duplicates"])
            return
        for transcript in (transcript for _, found in read for transcript in found):
            shown = cast(transcript, roles) if roles else transcript
            shown = gather(shown, roles) if options["not_a_speaker"] else shown
            self.stdout.write(json.dumps(to_line(shown)))
        if not options["dry_run"]:
            self.stderr.write("Nothing was stored. To store these sessions, give --team.")

    def _read(self, source: Source, options: dict[str, Any]) -> list[Dialogue]:
        columns = {m: name for m in MEANINGS if (name := options[f"{m}_column"]) is not None}
        if options["codes"] is not None:
            columns["codes"] = tuple(options["codes"])
        with explained(path := source.path):
            if source.to_transcribe:
                transcripts = self._transcribe(source, options)
            else:
                transcripts = read_file(path, **columns)
        if source.sound and len(transcripts) > 1:
            raise CommandError(f"{path}: A recording belongs to one session, and this has several.")
        for transcript in transcripts:
            for remark in (*transcript.warnings, *transcript.left_out):
                self._tell(path, remark)
        return transcripts

    def _transcribe(self, source: Source, options: dict[str, Any]) -> list[Dialogue]:
        told = set()

        def report(share: float) -> None:
            if (tenth := int(10 * share)) not in told:
                told.add(tenth)
                self._tell(source.path, f"Transcribing, {10 * tenth}%.")

        if not (models := speech_models()).ready():
            self._tell(source.path, "Downloading the speech models. This happens once.")
        how = Options(options["speakers"], options["language"], models)
        return on_disk.transcribe(source.sound, how, report)

    def _ready(self, path: Path, transcript: Dialogue, roles: dict[str, Part]) -> Dialogue:
        ready = gather(cast(transcript, roles), roles)
        if uncast := {u.label for u in ready.turns if not u.speaker}:
            labels = ", ".join(f"“{label}”" for label in sorted(uncast))
            raise CommandError(
                f"{path}: Give {labels} a role with --counselor, --client or --other."
            )
        unstated = {u.label for u in transcript.turns if not u.speaker} - roles.keys()
        for (label, role), count in Counter((u.label, u.speaker) for u in ready.turns).items():
            if role == "unknown":
                self._tell(path, f"Turns whose speaker is unknown: {count:,}. They are screened.")
            elif label and label in unstated:
                self._tell(path, f"“{label}” is taken as the {role}.")
        return ready

    def _tell(self, path: Path, remark: object) -> None:
        self.stderr.write(normalize(f"{path}: {remark}"), style_func=str)

    def _store(
        self,
        member: Membership,
        ready: list[tuple[Source, list[Dialogue]]],
        *,
        keep_duplicates: bool,
    ) -> None:
        prints = [list(map(duplicates.fingerprint, transcripts)) for _, transcripts in ready]
        seen = set(duplicates.stored_before(member, chain(*prints)))
        fresh: list[Dialogue] = []
        sounds: dict[int, list[Path]] = {}  # by their transcript's place in `fresh`
        for (source, transcripts), fingerprints in zip(ready, prints, strict=True):
            for transcript, fingerprint in zip(transcripts, fingerprints, strict=True):
                if keep_duplicates or fingerprint not in seen:
                    sounds |= {len(fresh): source.sound} if source.sound else {}
                    fresh.append(transcript)
                else:
                    self.stderr.write(f"“{transcript.title}” is a duplicate, and is left out.")
            seen.update(fingerprints)
        with ExitStack() as stack:
            recordings = {}
            for place, paths in sounds.items():
                with explained(paths[0]):
                    recordings[place] = stack.enter_context(on_disk.encrypted(member, paths))
            with transaction.atomic():
                sessions = store_transcripts(actor=member, transcripts=fresh)
                for place, recording in recordings.items():
                    attach(actor=member, recording=recording, session=sessions[place])
        for place, session in enumerate(sessions):
            line = {"id": str(session.pk), "title": session.title}
            if place in recordings:
                line["erase_on"] = recordings[place].erase_on.isoformat()
            self.stdout.write(json.dumps(line))
        turns = sum(len(transcript.turns) for transcript in fresh)
        self.stderr.write(f"Sessions stored: {len(fresh):,}. Turns: {turns:,}.")


def _sources(paths: list[Path], recording: list[Path], *, per_speaker: bool) -> list[Source]:
    if per_speaker and not recording:
        return [Source(paths[0], paths)]
    if not recording:
        return [Source(path, [path] * is_recording(path.name)) for path in paths]
    if len(paths) > 1 or is_recording(paths[0].name):
        raise CommandError("--recording goes with one transcript.")
    return [Source(paths[0], recording)]
