"""Supervision's part of other pages: the home page's panels and a transcript's buttons."""

from django import template

from counseling.models import Case, Session
from review.correcting.following import latest_revision
from review.models.annotations import awaiting_release
from review.supervision import queues, rules
from review.supervision.request_notices import answers, requests_to_answer
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.notifications.telling import mark_read

register = template.Library()

PANEL_SIZE = 5


@register.inclusion_tag("review/supervision/panels.html")
def supervision_panels(member: Membership) -> dict[str, object]:
    trainees = list(rules.trainees_of(member))
    to_score = (
        queues.waiting_for_supervisor(member, trainees) if trainees else Session.objects.none()
    )
    own = queues.waiting_for_trainee(member)
    return {
        "member": member,
        "supervises": member.can(Permission.SUPERVISE),
        "to_score": queues.entries(member, to_score[:PANEL_SIZE]),
        "to_score_count": to_score.count(),
        "own": queues.entries(member, own[:PANEL_SIZE]),
    }


@register.inclusion_tag("review/supervision/links.html")
def supervision_links(member: Membership, session: Session) -> dict[str, object]:
    finished = session.assessments.filter(queues.FINISHED, author=member)
    return {
        "session": session,
        "is_therapist": member == session.therapist,
        "trainee": awaiting_release(session, member),
        "to_assess": rules.can_assess(member, session) and not finished.exists(),
        "to_ask": rules.can_ask(member, session) and not session.review_requests.waiting().exists(),
        "case": Case.objects.visible_to(member).filter(sessions=session).first(),
        "can_describe": rules.can_describe(member, session),
    }


@register.inclusion_tag("review/supervision/requests.html")
def review_requests(member: Membership, session: Session, base: str = "") -> dict[str, object]:
    """A session's requests, newest first. `base` is the transcript's address, if elsewhere."""
    if not session.review_requests.exists():
        return {}
    sent = session.review_requests.visible_to(member).exclude(sent_at=None).order_by("-sent_at")
    requests = [
        (each, session.turns.filter(position__in=each.moments), rules.can_answer(member, each))
        for each in sent.select_related("author__user", "answered_by__user")
    ]
    for request, _, _ in requests:
        mark_read(
            member, requests_to_answer, *([answers] if request.answered_at else []), about=request
        )
    revision = latest_revision(session) if requests else 0
    return {"member": member, "requests": requests, "base": base, "revision": revision}
