"""The audit log, in words that a person can read."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date

from django.apps import apps
from django.db.models import Q, QuerySet
from django.utils.text import Truncator, capfirst

from counseling.models import CrisisResources, Session
from sage_web.accounts.deeds import deeds
from sage_web.accounts.models import AuditEvent, Membership
from sage_web.accounts.roles import Permission

SESSION = Session._meta.label_lower
SHORT_ID = 8  # characters


@dataclass(frozen=True)
class Entry:
    event: AuditEvent
    deed: str
    target: str
    session_id: str  # empty if it concerns none


def events(
    viewer: Membership,
    *,
    session: str,
    actor: Membership | None,
    kind: str,
    since: date | None,
    until: date | None,
) -> QuerySet[AuditEvent]:
    """The audit log's rows, newest first. `session` is an id or the start of one."""
    viewer.require(Permission.READ_AUDIT_LOG)
    found = viewer.team.audit_events.all()
    if kind:
        found = found.filter(action__in=[a for a, deed in deeds().items() if deed.kind == kind])
    if session:
        found = found.filter(
            Q(target_type=SESSION, target_id__startswith=session)
            | Q(details__session__startswith=session)
        )
    limits = {"actor": actor, "at__date__gte": since, "at__date__lte": until}
    found = found.filter(**{lookup: value for lookup, value in limits.items() if value})
    return found.select_related("actor__user").order_by("-pk")


def entries(viewer: Membership, shown: Iterable[AuditEvent]) -> list[Entry]:
    ids = {
        e: e.target_id if e.target_type == SESSION else e.details.get("session", "") for e in shown
    }
    sessions = session_names(viewer, set(ids.values()) - {""})
    members = {str(member.pk): str(member) for member in viewer.team.members.select_related("user")}
    return [
        Entry(event, _deed(event, members), sessions[pk] if pk else _target(event), pk)
        for event, pk in ids.items()
    ]


def session_names(viewer: Membership, ids: set[str]) -> dict[str, str]:
    """Titles by id, only for those who may read the session, since a title can name a client."""
    stored = viewer.team.sessions.filter(pk__in=ids).select_related("owner__user")
    granted = set(stored.visible_to(viewer, despite_blinding=True))
    readable = set(stored.visible_to(viewer))

    def name(session: Session) -> str:
        short = str(session.pk)[:SHORT_ID]
        if session in readable:
            return session.title
        if session in granted:
            return f"Session {short}, which you are rating blind"
        return f"Private upload {short} of {session.owner}"

    deleted = {pk: f"Deleted session {pk[:SHORT_ID]}" for pk in ids}
    return deleted | {str(session.pk): name(session) for session in stored}


def _deed(event: AuditEvent, members: Mapping[str, str]) -> str:
    def worded(value: object) -> str:
        if isinstance(value, list):
            return ", ".join(map(worded, value)) or "none"
        return members.get(str(value), str(value))

    recorded = {name: worded(value) for name, value in event.details.items()}
    details = defaultdict(lambda: "(not recorded)", recorded)
    return deeds()[event.action].sentence.format_map(details)


def _target(event: AuditEvent) -> str:
    model = apps.get_model(event.target_type)
    kind = "Member" if model is Membership else capfirst(str(model._meta.verbose_name))
    if model is CrisisResources:  # their text is no name, and has changed since
        return kind
    short = f"{kind} {event.target_id[:SHORT_ID]}"
    if (target := model._base_manager.filter(pk=event.target_id).first()) is None:
        return f"{short}, since removed"
    name = Truncator(str(target)).chars(100)
    return short if name in (kind, f"{kind} {target.pk}") else f"{kind}: {name}"
