"""Giving a session its recording, erasing that, and setting how long the team keeps them."""

from datetime import timedelta

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils import timezone

from counseling.models import Session
from review.models.recordings import NOTICE, Recording, Retention
from review.recordings import erasing
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.locks import lock


def may_attach(member: Membership, session: Session) -> bool:
    """Whether a member may add a recording: to an import in their care, and never to a chat."""
    return member.can(Permission.IMPORT) and Session.objects.shareable_by(member).contains(session)


def may_erase(member: Membership, session: Session) -> bool:
    """Whether a member may erase it, whatever its feedback, since a client can withdraw consent."""
    is_ours = session.team_id == member.team_id
    return may_attach(member, session) or (is_ours and member.can(Permission.DELETE_ANY_SESSION))


def check_attachable(member: Membership, session: Session) -> None:
    if not may_attach(member, session):
        raise PermissionDenied
    if Recording.objects.filter(session=session, erased_at=None).exists():
        raise ValidationError("The session has a recording already. Erase that one first.")


@transaction.atomic
def attach(*, actor: Membership, recording: Recording, session: Session) -> None:
    lock(session)
    check_attachable(actor, session)
    Recording.objects.filter(session=session).update(session=None)  # the note of an erased one
    recording.session, recording.upload = session, None
    recording.save()
    audit.record(actor, "recording.attach", session, erase_on=recording.erase_on.isoformat())


def erase_recording(*, actor: Membership, recording: Recording) -> None:
    if not (recording.session and may_erase(actor, recording.session)):
        raise PermissionDenied
    erasing.erase(actor, recording, "recording.erase")


@transaction.atomic
def set_retention(*, actor: Membership, days: int) -> int:
    """Sets how long the team keeps recordings, and returns how many stored ones now go sooner.

    Each still gets its full notice. None is kept longer, since its date was part of the consent.
    """
    actor.require(Permission.MANAGE_TEAM)
    lock(actor.team)
    Retention.objects.update_or_create(team=actor.team, defaults={"days": days})
    earliest, moved = timezone.localdate() + NOTICE, []
    for recording in Recording.objects.kept().filter(uploaded_by__team=actor.team):
        uploaded = timezone.localdate(recording.consent_confirmed_at)
        if (date := max(uploaded + timedelta(days), earliest)) < recording.erase_on:
            recording.erase_on = date
            moved.append(recording)
    Recording.objects.bulk_update(moved, ["erase_on"], batch_size=500)
    audit.record(actor, "recording.schedule", actor.team, days=days, sooner=len(moved))
    return len(moved)
