"""What an upload would store if it were confirmed now. The preview shows it; the job stores it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from uuid import UUID

from django.core.exceptions import ValidationError

from counseling.engine.dialogue import Dialogue, Omission
from counseling.engine.utterances import Speaker
from counseling.models import Session
from review.importing import drafts, duplicates
from review.importing.drafts import Draft, FileDraft, Options, SessionDraft, Sound
from review.importing.duplicates import Duplicate
from review.models.imports import Upload
from review.session_dates import check_session_date
from review.transcripts import files, placeholders
from review.transcripts.casting import Part, cast, gather
from review.transcripts.errors import TranscriptError
from review.transcripts.speakers import is_personal, is_unnamed
from review.transcripts.tables import Table

MAX_SPEAKERS = 200
SAMPLE_SECONDS = 8


@dataclass(frozen=True)
class Voice:
    """A label in a file. `stated` is its role in the file; `role` is the one that it will get."""

    label: str
    turns: int
    sample: str
    first_session: int
    stated: Speaker | None
    role: Speaker | None
    moment: tuple[float, float] | None = None  # of the sample, in the upload's recording

    @property
    def is_unnamed(self) -> bool:
        return is_unnamed(self.label)


@dataclass(frozen=True)
class SessionPlan:
    file_key: int
    index: int
    original: Dialogue
    transcript: Dialogue  # with the user's choices; its utterances match the original's
    parts: Mapping[str, Part]  # by label
    therapist: UUID | None
    fingerprint: str
    skipped: bool
    duplicate: Duplicate | None = None
    is_repeat: bool = False  # of a session in an earlier file of this upload

    @property
    def is_duplicate(self) -> bool:
        return self.is_repeat or bool(self.duplicate and self.duplicate.exact)

    @cached_property
    def roles(self) -> Counter[str]:
        return Counter(utterance.speaker or "none" for utterance in self.final.turns)

    @cached_property
    def final(self) -> Dialogue:
        return gather(self.transcript, self.parts)


@dataclass(frozen=True)
class FilePlan:
    key: int
    name: str
    table: Table | None
    error: str = ""
    speakers: tuple[Voice, ...] = ()
    warnings: tuple[str, ...] = ()
    left_out: tuple[Omission, ...] = ()
    session_count: int = 0
    code_count: int = 0


@dataclass(frozen=True)
class ImportPlan:
    draft: Draft
    files: list[FilePlan]
    sessions: list[SessionPlan]

    @cached_property
    def included(self) -> list[SessionPlan]:
        return [session for session in self.sessions if not session.skipped]

    @cached_property
    def included_files(self) -> set[int]:
        return {session.file_key for session in self.included}

    @property
    def turn_count(self) -> int:
        return sum(len(session.final.turns) for session in self.included)

    @property
    def code_count(self) -> int:
        return sum(file.code_count for file in self.files)

    @cached_property
    def field_names(self) -> list[str]:
        originals = [session.original for session in self.sessions]
        every = [*(s.fields for s in originals), *(t.fields for s in originals for t in s.turns)]
        return list(dict.fromkeys(name for fields in every for name in fields))

    @property
    def duplicate_count(self) -> int:
        return sum(session.is_duplicate for session in self.sessions)

    @property
    def obstacle(self) -> str:
        """Why it cannot be imported yet."""
        if unread := [file.name for file in self.files if file.error]:
            return f"Choose the columns of {unread[0]}, or remove it."
        if not self.included:
            return "Every session is left out, so there is nothing to import."
        if self.draft.sound and len(self.included) > 1:
            return "A recording belongs to one session. Open the others, and leave them out."
        if uncast := [session for session in self.included if session.roles["none"]]:
            name = self.draft.files[uncast[0].file_key].name
            return f"Say who is speaking in “{uncast[0].transcript.title}” ({name})."
        typed = [
            s.details.date for file in self.draft.files.values() for s in file.sessions.values()
        ]
        try:
            for date in filter(None, [self.draft.options.date, *typed]):
                check_session_date(date)
        except ValidationError as error:
            return error.messages[0]
        return ""

    @property
    def unknown_count(self) -> int:
        return sum(session.roles["unknown"] for session in self.included)

    @cached_property
    def corpus(self) -> list[str]:
        """All the text that would be stored."""
        return list(filter(None, placeholders.texts(session.final for session in self.included)))

    @property
    def digest(self) -> str:
        return duplicates.digest(repr([self.corpus, self.draft.added]))

    @property
    def has_proposals(self) -> bool:
        """Whether the search for identifiers has covered the text as it now stands."""
        return self.draft.proposed_for == self.digest


def make_plan(upload: Upload) -> ImportPlan:
    draft = drafts.load(upload)
    # A person who is the counselor in one file is taken to be the counselor in the others.
    known = {
        label: role
        for file in draft.files.values()
        for label, role in file.roles.items()
        if is_personal(label)
    }
    file_plans, sessions = [], []
    for key, file in draft.files.items():
        document = files.parse(file.name, drafts.file_path(upload, key).read_bytes())
        try:
            originals = document.transcripts(**(asdict(file.columns) if file.columns else {}))
            planned = [
                _session(key, index, original, file, known, draft.options)
                for index, original in enumerate(originals)
            ]
            file_plan = _file(FilePlan(key, file.name, document.table), planned)
            if draft.sound:
                file_plan = _with_sound(file_plan, originals[0], draft.sound, upload)
            file_plans.append(file_plan)
            sessions += planned
        except TranscriptError as error:
            file_plans.append(FilePlan(key, file.name, document.table, str(error)))
    return ImportPlan(draft, file_plans, _mark_duplicates(upload, sessions, draft.options))


def _session(
    key: int,
    index: int,
    original: Dialogue,
    file: FileDraft,
    known: Mapping[str, Part],
    options: Options,
) -> SessionPlan:
    chosen = file.sessions.get(index, SessionDraft())
    details, parts = chosen.details, {**known, **file.roles}
    transcript = replace(
        cast(original, parts, chosen.roles),
        title=details.title or original.title,
        date=details.date or original.date or options.date,
        case_label=details.case_label or original.case_label or options.case_label,
    )
    if not options.codes:
        uncoded = tuple(replace(utterance, annotations=()) for utterance in transcript.turns)
        transcript = replace(transcript, turns=uncoded)
    if not options.other_fields:
        bare = tuple(replace(utterance, fields={}) for utterance in transcript.turns)
        transcript = replace(transcript, turns=bare, fields={})
    therapist = details.therapist or options.therapist
    fingerprint = duplicates.fingerprint(transcript)
    return SessionPlan(
        key, index, original, transcript, parts, therapist, fingerprint, details.skip
    )


def _file(file: FilePlan, sessions: list[SessionPlan]) -> FilePlan:
    utterances = [utterance for session in sessions for utterance in session.original.turns]
    turns = Counter(utterance.label for utterance in utterances)
    if len(turns) > MAX_SPEAKERS:
        raise TranscriptError(f"There are more than {MAX_SPEAKERS} different speakers.")
    speakers: dict[str, Voice] = {}
    for session in sessions:
        pairs = zip(session.original.turns, session.transcript.turns, strict=True)
        for before, after in pairs:
            if (label := before.label) not in speakers:
                speakers[label] = Voice(
                    label, turns[label], before.text, session.index, before.speaker, after.speaker
                )
    return replace(
        file,
        speakers=tuple(speakers.values()),
        warnings=tuple(warning for session in sessions for warning in session.original.warnings),
        left_out=tuple(omission for session in sessions for omission in session.original.left_out),
        session_count=len(sessions),
        code_count=sum(len(utterance.annotations) for utterance in utterances),
    )


def _with_sound(file: FilePlan, transcript: Dialogue, sound: Sound, upload: Upload) -> FilePlan:
    """Samples each voice from its longest turn, where it is least likely to be another's."""
    timed = [
        (turn.start, turn.end or turn.start + SAMPLE_SECONDS, turn)
        for turn in transcript.turns
        if turn.start is not None
    ]
    longest = {
        turn.label: (turn.text, (start, min(end, start + SAMPLE_SECONDS)))
        for start, end, turn in sorted(timed, key=lambda each: len(each[2].text))
    }
    speakers = []
    for speaker in file.speakers:
        sample, moment = longest.get(speaker.label, (speaker.sample, None))
        speakers.append(replace(speaker, sample=sample, moment=moment))
    warnings = [*sound.warnings, *file.warnings]
    if not timed:
        warnings.append("The transcript has no times, so its words cannot play their moments.")
    elif upload.recordings.filter(seconds__lt=max(start for start, *_ in timed)).exists():
        warnings.append("The transcript goes on after the recording ends. Do they belong together?")
    return replace(file, speakers=tuple(speakers), warnings=tuple(warnings))


def _mark_duplicates(
    upload: Upload, sessions: list[SessionPlan], options: Options
) -> list[SessionPlan]:
    """Marks duplicates of sessions that the uploader may read, so a match reveals nothing."""
    earlier = Session.objects.visible_to(upload.owner).exclude(pk__in=upload.sessions.all())
    found = duplicates.find(earlier, (session.fingerprint for session in sessions))
    first_file: dict[str, int] = {}
    marked = []
    for session in sessions:
        is_repeat = not session.skipped and (
            first_file.setdefault(session.fingerprint, session.file_key) != session.file_key
        )
        session = replace(session, duplicate=found.get(session.fingerprint), is_repeat=is_repeat)
        skipped = session.skipped or (session.is_duplicate and not options.duplicates)
        marked.append(replace(session, skipped=skipped))
    return marked
