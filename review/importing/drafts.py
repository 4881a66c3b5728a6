"""An upload's folder: its files, and what the user has decided about them so far."""

import datetime
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from pydantic import BaseModel, Field, NonNegativeInt

from counseling.engine.utterances import Speaker
from review.models.imports import LIFETIME, Upload, uploads_folder
from review.models.recordings import Recording
from review.transcripts.casting import Part
from review.transcripts.columns import Columns
from review.transcripts.identifiers import Kind, Mention
from review.transcripts.placeholders import Proposal
from sage_web.home import written_whole


class Details(BaseModel):
    """A session's typed details. What is empty comes from the file, or the upload's options."""

    title: str = ""
    date: datetime.date | None = None
    case_label: str = ""
    therapist: UUID | None = None
    skip: bool = False


class SessionDraft(BaseModel):
    details: Details = Details()
    roles: dict[int, Speaker] = {}  # by the turn's index


class FileDraft(BaseModel):
    name: str
    columns: Columns | None = None
    roles: dict[str, Part] = {}  # by the speaker's label
    sessions: dict[int, SessionDraft] = {}


class Options(BaseModel):
    date: datetime.date | None = None
    case_label: str = ""
    therapist: UUID | None = None
    codes: bool = True
    other_fields: bool = True
    duplicates: bool = False
    deidentify: bool = False


class Track(BaseModel):
    """A file of a recording, as it is sent. A browser that is still recording knows no size."""

    id: UUID = Field(default_factory=uuid4)  # of its Recording
    name: str = Field(min_length=1, max_length=255)
    size: NonNegativeInt | None = None


class Sound(BaseModel):
    """The recording of the upload's one session."""

    tracks: list[Track]  # several are a file for each speaker
    speakers: int = 2
    language: str = ""
    session: UUID | None = None  # a stored one that gets the recording, with no preview
    to_transcribe: bool = False
    played: UUID | None = None  # the Recording that the session gets, once it is ready
    warnings: list[str] = []


class Draft(BaseModel):
    sound: Sound | None = None
    files: dict[int, FileDraft] = {}
    refused: list[str] = []
    options: Options = Options()
    added: dict[str, Kind] = {}  # identifiers that the user found
    proposals: list[Proposal] = []
    proposed_for: str = ""  # a digest of the text that was searched
    corrections: dict[str, Proposal] = {}
    confirmed: list[int] = []  # the places in the plan of the sessions to store

    def corrected_proposals(self) -> list[Proposal]:
        return [p.chosen_as(self.corrections.get(p.key, p)) for p in self.proposals]


class Scan(BaseModel):
    """How far the search for identifiers has come."""

    mentions: dict[str, list[Mention]] = {}  # by the digest of each text that has been read


def create(upload: Upload, draft: Draft, contents: dict[int, bytes]) -> None:
    upload.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for key, data in contents.items():
        file_path(upload, key).write_bytes(data)
    _write(upload.folder / "draft.json", draft)


def file_path(upload: Upload, key: int) -> Path:
    return upload.folder / str(key)


def load(upload: Upload) -> Draft:
    return Draft.model_validate_json((upload.folder / "draft.json").read_bytes())


@contextmanager
def editing(upload: Upload, step: Upload.Step = Upload.Step.PREVIEW) -> Iterator[Draft]:
    """Locks an upload's draft for an edit. Raises `Upload.DoesNotExist` at any other step."""
    with transaction.atomic():
        locked = Upload.objects.select_for_update().get(pk=upload.pk, step=step)
        draft = load(upload)
        yield draft
        _write(upload.folder / "draft.json", draft)
        locked.save(update_fields=["changed_at"])


def load_scan(upload: Upload) -> Scan:
    path = upload.folder / "scan.json"
    return Scan.model_validate_json(path.read_bytes()) if path.exists() else Scan()


def save_scan(upload: Upload, scan: Scan) -> None:
    _write(upload.folder / "scan.json", scan)


def erase(folder: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(folder)


def expire() -> None:
    """Erases abandoned uploads, and any folder that a crash left without its row.

    One with a recording waits until that is to be erased, since it may be the only copy, or have
    taken an hour to transcribe. Half of a file that its owner still has is not worth keeping.
    """
    cutoff = timezone.now() - LIFETIME
    half_sent = Q(upload__step=Upload.Step.RECEIVING, final_size__isnull=False)
    waiting = Recording.objects.kept().filter(upload__isnull=False).exclude(half_sent)
    due = Q(changed_at__lt=cutoff) | Q(recordings__erase_on__lte=timezone.localdate())
    for upload in Upload.objects.filter(due).exclude(pk__in=waiting.values("upload")).distinct():
        erase(upload.folder)
        upload.delete()
    wanted = {upload.folder for upload in Upload.objects.exclude(step=Upload.Step.DONE)}
    for folder in set(uploads_folder().glob("*")) - wanted:
        if folder.stat().st_mtime < cutoff.timestamp():
            erase(folder)


def _write(path: Path, content: BaseModel) -> None:
    with written_whole(path) as file:
        file.write(content.model_dump_json().encode())
