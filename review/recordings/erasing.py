"""Erases recordings: when asked, when their day has come, and when their session has gone.

A row loses its key first, in a transaction, and the file goes afterwards. Housekeeping asks for
both again, so a crash or a restore leaves nothing behind.
"""

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from review.models.recordings import Recording
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.leftovers import erase_leftovers


@transaction.atomic
def erase(actor: Membership, recording: Recording, action: str) -> None:
    """Erases a recording, but not its session or transcript. The caller checks the permission."""
    row = Recording.objects.filter(pk=recording.pk, erased_at=None)
    if row.update(erased_at=timezone.now(), wrapped_key="") and recording.session:
        audit.record(actor, action, recording.session)
    transaction.on_commit(remove_files, robust=True)


def erase_due() -> None:
    """Erases the recordings whose day has come. The log names whoever uploaded each."""
    due = Recording.objects.filter(erased_at=None, erase_on__lte=timezone.localdate())
    for recording in due.exclude(session=None):
        erase(recording.uploaded_by, recording, "recording.expire")
    remove_files()


def remove_files() -> None:
    """Removes the files of recordings that are marked as erased, or belong to nothing any more."""
    ownerless = Q(session=None, upload=None)
    gone = list(Recording.objects.filter(ownerless | Q(erased_at__isnull=False, size__gt=0)))
    for recording in gone:
        recording.path.unlink(missing_ok=True)
    if gone:
        rows = Recording.objects.filter(pk__in=[recording.pk for recording in gone])
        rows.filter(ownerless).delete()
        rows.update(size=0)
        erase_leftovers()  # SQLite's journal still holds their keys
