"""Fetches a session for a viewer and logs the reading, so that no page can forget either."""

from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.shortcuts import get_object_or_404

from counseling.models import Session
from sage_web.accounts import audit
from sage_web.accounts.models import Membership


def get_session(viewer: Membership, session_id: UUID) -> Session:
    """Fetches a session and logs the reading. One that the viewer may not read is not found."""
    session = find_session(viewer, session_id)
    record_view(viewer, session.pk)
    return session


def find_session(viewer: Membership, session_id: UUID) -> Session:
    """Fetches a session for a page that shows none of its turns, and so logs no reading."""
    if session := Session.objects.visible_to(viewer).filter(pk=session_id).first():
        return session
    get_object_or_404(Session.objects.visible_to(viewer, despite_blinding=True), pk=session_id)
    raise PermissionDenied(
        "You are rating this session in a blinded study. It opens again when you have finished."
    )


def record_view(
    viewer: Membership, *session_ids: UUID | None, action: str = "session.view"
) -> None:
    """Logs a reading. Whatever shows a session's words without `get_session` must call it."""
    audit.record_reading(viewer, action, [Session(pk=pk) for pk in session_ids if pk])
