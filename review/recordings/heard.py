"""What transcribing has heard so far, and the transcript that is made of it.

The results hold voice prints as well as words, so they are encrypted as the recording is. They
stay until the upload ends, so that its voices can be sorted again without listening again.
"""

import json
from itertools import count, takewhile
from pathlib import Path

from django.conf import settings

from review.importing import drafts
from review.importing.drafts import Draft, FileDraft, SessionDraft, Sound
from review.models.imports import Upload
from review.recordings import keys
from review.speech.models import Models
from review.speech.transcribing import assemble
from review.transcripts.lines import to_line
from sage_web.home import written_whole


def speech_models() -> Models:
    return Models(
        settings.SAGE_SPEECH_MODEL, settings.SAGE_SEGMENTATION_MODEL, settings.SAGE_VOICE_ENCODER
    )


def save(upload: Upload, sound: Sound, number: int, result: str) -> None:
    with written_whole(_path(upload, number)) as file:
        file.write(keys.notes_cipher(_key(upload, sound)).encrypt(result.encode()))


def load(upload: Upload, sound: Sound) -> list[str]:
    cipher = keys.notes_cipher(_key(upload, sound))
    paths = takewhile(Path.exists, (_path(upload, number) for number in count()))
    return [cipher.decrypt(path.read_bytes()).decode() for path in paths]


def write_transcript(upload: Upload, draft: Draft) -> None:
    """Makes it the upload's one file, in Sage's own format, with no choices made about it yet."""
    sound = draft.sound
    assert sound
    transcript = assemble(load(upload, sound), sound.speakers).transcript
    with written_whole(drafts.file_path(upload, 0)) as file:
        file.write(json.dumps(to_line(transcript)).encode())
    described = (each for file in draft.files.values() for each in file.sessions.items())
    sessions = {number: SessionDraft(details=old.details) for number, old in described}
    draft.files = {0: FileDraft(name=sound.tracks[0].name, sessions=sessions)}
    sound.warnings = list(transcript.warnings)


def _path(upload: Upload, number: int) -> Path:
    return upload.folder / f"heard-{number}"


def _key(upload: Upload, sound: Sound) -> str:
    assert sound.played
    return upload.recordings.get(pk=sound.played).wrapped_key
