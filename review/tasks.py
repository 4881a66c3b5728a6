"""The review app's background work: uploads, and what models rate and code."""

from datetime import timedelta

from django.db import transaction

from counseling.language.hub import ModelError
from review.importing import drafts
from review.importing.duplicates import digest
from review.importing.planning import make_plan
from review.importing.storing import IncomingSession, store
from review.models.imports import Upload
from review.recordings.actions import attach
from review.recordings.erasing import erase_due
from review.recordings.jobs import check_recording
from review.studies.judging import rate_study
from review.suggesting.learning import learn_code_set
from review.suggesting.storing import suggest_missing
from review.transcripts import identifiers, placeholders
from sage_web.jobs.kinds import JobError, Progress, Steps, housekeeping, job_kind
from sage_web.jobs.models import Job, Queue

__all__ = ["check_recording", "find_identifiers", "learn_code_set", "rate_study", "store_upload"]

SCAN_BATCH = 64  # texts
STORE_BATCH = 100  # sessions

housekeeping(drafts.expire)
housekeeping(erase_due)
housekeeping(suggest_missing, every=timedelta(seconds=30))


@job_kind("find-identifiers", Queue.QUICK, slice_seconds=30)
def find_identifiers(job: Job) -> Steps:
    upload = _upload(job, Upload.Step.PREVIEW)
    plan, scan = make_plan(upload), drafts.load_scan(upload)
    texts = list(dict.fromkeys(plan.corpus))
    unread = [text for text in texts if digest(text) not in scan.mentions]
    while unread:
        batch, unread = unread[:SCAN_BATCH], unread[SCAN_BATCH:]
        try:
            scan.mentions.update(zip(map(digest, batch), identifiers.find(batch), strict=True))
        except ModelError as error:
            raise JobError(str(error)) from error
        drafts.save_scan(_upload(job, Upload.Step.PREVIEW), scan)
        yield Progress(len(texts) - len(unread), len(texts))
    speakers = placeholders.speaker_names(session.final for session in plan.included)
    found = {text: scan.mentions[digest(text)] for text in texts}
    proposals = placeholders.propose(speakers, plan.corpus, found, plan.draft.added)
    with drafts.editing(upload) as draft:
        draft.proposals, draft.proposed_for = proposals, plan.digest


@job_kind("import", Queue.QUICK)
def store_upload(job: Job) -> Steps:
    upload = _upload(job, Upload.Step.STORING)
    plan = make_plan(upload)
    proposals = plan.draft.corrected_proposals() if plan.draft.options.deidentify else []
    deidentify = placeholders.Replacer(proposals)
    # A session that was left out when the user confirmed has not been searched for identifiers.
    sessions = [plan.sessions[place] for place in plan.draft.confirmed]
    for start in range(upload.next_session, len(sessions), STORE_BATCH):
        yield Progress(start, len(sessions))
        batch = sessions[start : start + STORE_BATCH]
        incoming = [IncomingSession(deidentify(s.final), s.fingerprint, s.therapist) for s in batch]
        with transaction.atomic():
            mine = Upload.objects.filter(pk=upload.pk, next_session=start)
            if not mine.update(next_session=start + len(batch)):
                return  # It was discarded, or another worker took it over.
            stored = store(actor=upload.owner, incoming=incoming)
            upload.sessions.add(*stored)
            if recording := upload.recordings.first():  # then there is one session
                attach(actor=upload.owner, recording=recording, session=stored[0])
    Upload.objects.filter(pk=upload.pk).update(step=Upload.Step.DONE)
    drafts.erase(upload.folder)


def _upload(job: Job, step: Upload.Step) -> Upload:
    if upload := Upload.objects.filter(pk=job.params["upload"], step=step).first():
        return upload
    raise JobError("The upload was imported, was discarded or has expired.")
