"""Lets named members read an upload, and takes that back."""

from collections.abc import Collection
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet

from counseling.models import Session
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.locks import lock


def possible_readers(actor: Membership) -> QuerySet[Membership]:
    """The members who can be let in. An expert cannot: they see sessions only in a study."""
    return actor.team.members.who_can(Permission.VIEW_SESSIONS)


@transaction.atomic
def share_sessions(
    *, actor: Membership, session_ids: Collection[UUID], members: Collection[Membership]
) -> None:
    """Lets members read these sessions. Sharing one again changes nothing."""
    sessions = _hold(actor, session_ids)
    if not set(members) <= set(possible_readers(actor)):
        raise PermissionDenied
    for member in members:
        new = list(sessions.exclude(shared_with=member))
        member.shared_sessions.add(*new)
        audit.record_each(actor, "session.share", new, member=str(member.pk))


@transaction.atomic
def unshare_sessions(
    *, actor: Membership, session_ids: Collection[UUID], member: Membership
) -> None:
    """Takes a member's share away. Their annotations stay on the sessions."""
    shared = list(_hold(actor, session_ids).filter(shared_with=member))
    member.shared_sessions.remove(*shared)
    audit.record_each(actor, "session.unshare", shared, member=str(member.pk))


def _hold(actor: Membership, session_ids: Collection[UUID]) -> QuerySet[Session]:
    """Locks the team, and checks that the actor may share these. It passes over any deleted."""
    lock(actor.team)
    sessions = Session.objects.filter(pk__in=session_ids).only("pk")
    if sessions.count() != sessions.shareable_by(actor).count():
        raise PermissionDenied
    return sessions
