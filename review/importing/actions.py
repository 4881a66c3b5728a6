"""What a user does with an upload, from sending its files to confirming or discarding it."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction

from counseling.models import Session
from review.importing import drafts
from review.importing.drafts import Draft, FileDraft, Options, SessionDraft, Sound
from review.importing.forms import PreviewForm, ProposalsForm, SessionForm, shown_in
from review.importing.planning import ImportPlan, SessionPlan, make_plan
from review.models.imports import Upload
from review.recordings import heard, limits
from review.recordings.actions import check_attachable
from review.recordings.erasing import remove_files
from review.recordings.store import new_recording
from review.tasks import find_identifiers, store_upload
from review.transcripts import files
from review.transcripts.columns import Columns
from review.transcripts.errors import TranscriptError
from review.transcripts.identifiers import Kind
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.drafts import Changes, Merged, merge
from sage_web.jobs.actions import cancel_job, start_job
from sage_web.jobs.kinds import JobKind
from sage_web.locks import lock
from sage_web.saving import checked

NamedFiles = Sequence[tuple[str, bytes]]


def start_upload(*, actor: Membership, named_files: NamedFiles) -> Upload:
    """Keeps the files that can be read, and a message about each of the others."""
    actor.require(Permission.IMPORT)
    draft, contents = _read(actor, named_files)
    if not contents:
        raise ValidationError(draft.refused)
    with transaction.atomic():
        upload = Upload(owner=actor)
        drafts.create(upload, draft, contents)
        upload.save()
        audit.record(actor, "upload.create", upload, files=len(contents))
    return upload


def start_recording_upload(*, actor: Membership, sound: Sound, transcripts: NamedFiles) -> Upload:
    """Makes room for a recording to be sent. The actor has confirmed the client's consent.

    Files with the names and sizes of an upload that was interrupted go on with that one.
    """
    actor.require(Permission.IMPORT)
    limits.check_files((track.name, track.size) for track in sound.tracks)
    if len(transcripts) > (0 if sound.session else 1):
        raise ValidationError("A recording goes with one transcript. Import the others apart.")
    draft, contents = _read(actor, transcripts)
    if draft.refused:
        raise ValidationError(draft.refused)
    with transaction.atomic():
        lock(actor)  # so that two tabs with the same file make one upload
        if sound.session:
            check_attachable(actor, Session.objects.get(pk=sound.session))
        if upload := _half_sent(actor, sound):
            earlier = drafts.load(upload)
            assert earlier.sound
            sound.tracks, draft.files = earlier.sound.tracks, draft.files or earlier.files
        else:
            limits.check_room(sum(track.size or 0 for track in sound.tracks))
            upload = Upload.objects.create(owner=actor, step=Upload.Step.RECEIVING)
            for track in sound.tracks:
                new_recording(actor, id=track.id, upload=upload, final_size=track.size).save()
            audit.record(actor, "recording.upload", upload)
        sound.to_transcribe = not (sound.session or draft.files)
        draft.sound = sound
        drafts.create(upload, draft, contents)
    return upload


def sort_voices(*, actor: Membership, upload: Upload, speakers: int) -> None:
    """Makes the transcript again for this many people, whose roles must then be given anew."""
    with _editing(actor, upload) as draft:
        if draft.sound and draft.sound.to_transcribe and speakers != draft.sound.speakers:
            draft.sound.speakers = speakers
            heard.write_transcript(upload, draft)


def choose_options(
    *, actor: Membership, upload: Upload, plan: ImportPlan, changes: Changes
) -> Merged:
    """Saves the preview's options and its speakers' roles."""
    with _editing(actor, upload) as draft:
        form_for = partial(PreviewForm, member=actor, plan=replace(plan, draft=draft))
        merged = merge(shown_in(form_for(None)), changes)
        checked(form := form_for(merged.data))
        draft.options = form.options()
        for key, roles in form.roles().items():
            draft.files[key].roles = roles
    return merged


def choose_columns(*, actor: Membership, upload: Upload, key: int, columns: Columns) -> None:
    """Sets a table's columns. They can make other sessions, so choices about those start anew."""
    with _editing(actor, upload) as draft:
        file = draft.files[key]
        draft.files[key] = FileDraft(name=file.name, roles=file.roles, columns=columns)


def describe_session(
    *,
    actor: Membership,
    upload: Upload,
    session: SessionPlan,
    turns: Sequence[int],
    changes: Changes,
) -> Merged:
    """Saves one session's details, and the roles of the `turns` on one page of it."""
    with _editing(actor, upload) as draft:
        sessions = draft.files[session.file_key].sessions
        chosen = sessions.get(session.index, SessionDraft())
        form_for = partial(SessionForm, member=actor, session=session, chosen=chosen, turns=turns)
        merged = merge(shown_in(form_for(None)), changes)
        checked(form := form_for(merged.data))
        roles = {turn: role for turn, role in (chosen.roles | form.roles(changes)).items() if role}
        sessions[session.index] = SessionDraft(details=form.details(), roles=roles)
    return merged


def remove_file(*, actor: Membership, upload: Upload, key: int) -> None:
    with _editing(actor, upload) as draft:
        draft.files.pop(key, None)
    drafts.file_path(upload, key).unlink(missing_ok=True)


def search_for_identifiers(
    *, actor: Membership, upload: Upload, added: Mapping[str, Kind] | None = None
) -> None:
    """Starts a search for identifiers. `added` are those that an earlier search missed."""
    with _editing(actor, upload) as draft:
        draft.added |= added or {}
        _start(find_identifiers, actor, upload, "Looking for names, places and dates")


def correct_proposals(
    *, actor: Membership, upload: Upload, version: str, shown: slice, changes: Changes
) -> Merged:
    """Saves one page of proposals, unless a later search than `version` has renumbered them."""
    with _editing(actor, upload) as draft:
        if version != draft.proposed_for:
            raise ValidationError("The proposals have changed. Reload the page.")
        form_for = partial(ProposalsForm, proposals=draft.corrected_proposals()[shown])
        merged = merge(shown_in(form_for(None)), changes)
        checked(form := form_for(merged.data))
        corrections = draft.corrections | {proposal.key: proposal for proposal in form.corrected()}
        untouched = set(draft.proposals)
        draft.corrections = {key: p for key, p in corrections.items() if p not in untouched}
    return merged


def confirm_upload(*, actor: Membership, upload: Upload) -> None:
    plan = make_plan(upload)
    if plan.obstacle:
        raise ValidationError(plan.obstacle)
    if plan.draft.options.deidentify and not plan.has_proposals:
        raise ValidationError("The text has changed since it was searched for identifiers.")
    with _editing(actor, upload) as draft:
        if draft != plan.draft:
            raise ValidationError("The upload has just changed. Check it, and import it again.")
        draft.confirmed = [place for place, s in enumerate(plan.sessions) if not s.skipped]
        count = len(draft.confirmed)
        _start(store_upload, actor, upload, f"Importing {count} session{'s' * (count != 1)}")
        Upload.objects.filter(pk=upload.pk).update(step=Upload.Step.STORING)
        audit.record(actor, "upload.confirm", upload, deidentified=draft.options.deidentify)


def discard_upload(*, actor: Membership, upload: Upload) -> None:
    """Discards an upload. Sessions that it has already stored stay."""
    _require_owner(actor, upload)
    folder = upload.folder
    with transaction.atomic():
        if upload.job:
            cancel_job(actor=actor, job=upload.job)
        audit.record(actor, "upload.discard", upload)
        upload.delete()
    drafts.erase(folder)
    remove_files()


def _read(actor: Membership, named_files: NamedFiles) -> tuple[Draft, dict[int, bytes]]:
    is_trainee = not (actor.can(Permission.SUPERVISE) or actor.can(Permission.VIEW_TEAM_SESSIONS))
    draft = Draft(options=Options(therapist=actor.pk if is_trainee else None))
    contents = {}
    for key, (name, data) in enumerate(named_files):
        try:
            document = files.parse(name, data)
            if not document.table:  # A table's columns can still be chosen.
                document.transcripts()
        except TranscriptError as error:
            draft.refused.append(f"{name}: {error}")
        else:
            draft.files[key], contents[key] = FileDraft(name=name), data
    return draft, contents


def _half_sent(actor: Membership, sound: Sound) -> Upload | None:
    def identity(each: Sound | None) -> object:
        return each and (each.session, [(track.name, track.size) for track in each.tracks])

    if any(track.size is None for track in sound.tracks):
        return None
    begun = actor.uploads.filter(step=Upload.Step.RECEIVING).select_for_update()
    return next((u for u in begun if identity(drafts.load(u).sound) == identity(sound)), None)


def _start(kind: JobKind, actor: Membership, upload: Upload, label: str) -> None:
    if upload.job:
        cancel_job(actor=actor, job=upload.job)
    params, url = {"upload": str(upload.pk)}, upload.get_absolute_url()
    upload.job = start_job(kind, actor=actor, label=label, params=params, result_url=url)
    upload.save(update_fields=["job"])


def _editing(actor: Membership, upload: Upload) -> AbstractContextManager[Draft]:
    _require_owner(actor, upload)
    return drafts.editing(upload)


def _require_owner(actor: Membership, upload: Upload) -> None:
    actor.require(Permission.IMPORT)
    if upload.owner_id != actor.pk:
        raise PermissionDenied
