"""The audit log's page, and the page that deletes a session."""

import re
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from counseling.models import Session
from counseling.reads import find_session
from counseling.records import deleting, history
from sage_web.accounts.access import requires
from sage_web.accounts.deeds import Kind
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.leftovers import STILL_READ, erase_leftovers

PAGE_SIZE = 50


class LogFilter(forms.Form):
    actor = forms.ModelChoiceField(
        Membership.objects.none(), label="Who", empty_label="Anyone", required=False
    )
    kind = forms.ChoiceField(
        label="What", choices=[("", "Anything"), *Kind.choices], required=False
    )
    session = forms.CharField(
        required=False,
        max_length=300,
        widget=forms.TextInput({"placeholder": "Its id or address, even if deleted"}),
    )
    since = forms.DateField(label="From", required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label="To", required=False, widget=forms.DateInput({"type": "date"}))

    def __init__(self, *args: Any, viewer: Membership) -> None:
        super().__init__(*args)
        members = viewer.team.members.select_related("user")
        self.fields["actor"].queryset = members  # type: ignore[attr-defined]

    def clean_session(self) -> str:
        typed = self.cleaned_data["session"].lower()
        found = re.search(rf"\b[0-9a-f]{{{history.SHORT_ID}}}(-[0-9a-f]+)*\b", typed)
        if typed and not found:
            raise ValidationError(
                "Give a session’s address, or its id as the log shows it, such as 1bea3d6a."
            )
        return found[0] if found else ""


@require_safe
@requires(Permission.READ_AUDIT_LOG)
def audit_log(request: HttpRequest, member: Membership) -> HttpResponse:
    form = LogFilter(request.GET, viewer=member)
    context: dict[str, object] = {"form": form}
    if form.is_valid():
        events = history.events(member, **form.cleaned_data)
        page = Paginator(events, PAGE_SIZE).get_page(request.GET.get("page"))
        entries = history.entries(member, page)
        context |= {"page": page, "entries": entries}
        if entries and form.cleaned_data["session"]:
            session = member.team.sessions.filter(pk=entries[0].session_id).first()
            context["subject"] = session and SessionCard.of(member, session)
    return render(request, "counseling/records/audit_log.html", context)


@dataclass(frozen=True)
class SessionCard:
    """A session as someone who might delete it may see it."""

    session: Session
    name: str
    is_readable: bool
    may_delete: bool
    dependents: list[deleting.DependentWork]
    obstacles: list[str]

    @classmethod
    def of(cls, member: Membership, session: Session) -> "SessionCard":
        is_readable = Session.objects.visible_to(member).contains(session)
        may_delete = deleting.may_delete(member, session)
        return cls(
            session,
            history.session_names(member, {str(session.pk)})[str(session.pk)],
            is_readable,
            may_delete,
            deleting.work_depending_on(session) if may_delete else [],
            deleting.obstacles(session) if may_delete else [],
        )


@requires(Permission.VIEW_SESSIONS)
def delete(request: HttpRequest, member: Membership, session_id: UUID) -> HttpResponse:
    session = _to_delete(member, session_id)
    if not deleting.may_delete(member, session):
        return render(request, "counseling/records/kept.html", {"session": session}, status=403)
    copies = deleting.copies_of(session)
    if request.method != "POST":
        context = {
            "subject": SessionCard.of(member, session),
            "copies": [SessionCard.of(member, copy) for copy in copies],
        }
        return render(request, "counseling/records/delete.html", context)
    ticked = [copy for copy in copies if str(copy.pk) in request.POST.getlist("copies")]
    try:
        deleting.delete_sessions(actor=member, sessions=[session, *ticked])
    except ValidationError:
        return redirect("counseling:delete", session_id)  # which says what is in the way
    messages.success(request, f"The session was deleted{', with its copies' if ticked else ''}.")
    if kept := len(copies) - len(ticked):
        messages.warning(request, f"Copies of it that remain in the team: {kept}.")
    if not erase_leftovers():
        messages.warning(request, STILL_READ)
    return redirect("review:sessions")


def _to_delete(member: Membership, session_id: UUID) -> Session:
    """Fetches a session to delete. A researcher can erase an upload that they cannot read."""
    if member.can(Permission.DELETE_ANY_SESSION):
        session = get_object_or_404(member.team.sessions, pk=session_id)
        if not Session.objects.visible_to(member, despite_blinding=True).contains(session):
            return session
    return find_session(member, session_id)
