"""Who may correct a session or redact a name from it, and which turns are settled."""

from counseling.models import Session
from counseling.records.deleting import may_delete
from review.models.annotations import reviews
from review.models.marks import GOAL, Mark
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission

CONFIRMED_RISK = (
    "A colleague has confirmed a risk in this turn, so only a supervisor can change it."
)
EVIDENCE = "This turn is evidence in a released score, so only a supervisor can change it."
ASK_TO_REDACT = (
    "A redaction cannot be taken back, and others have a stake in this session’s words. "
    "Ask a supervisor or a researcher to make it."
)


def may_correct(member: Membership, session: Session) -> bool:
    """True of an upload's owner and therapist, and any supervisor or researcher who can read it.

    A chat or a simulation is its own record, with no sound or file that it could get wrong.
    """
    is_theirs = member.pk in (session.owner_id, session.therapist_id)
    return (
        session.is_upload
        and not session.is_example
        and (is_theirs or reviews(member))
        and Session.objects.visible_to(member).contains(session)
    )


def may_redact(member: Membership, session: Session) -> bool:
    """True of a corrector who also oversees or may delete it, as it erases the history too."""
    return may_correct(member, session) and (
        oversees(member, session) or may_delete(member, session)
    )


def settled_turns(member: Membership, session: Session) -> dict[int, str]:
    """By id, the turns that this member cannot change, and why.

    Feedback that has not been released settles nothing, since that would give it away.
    """
    if oversees(member, session):
        return {}
    released = session.assessments.filter(released_at__isnull=False).exclude(author=member)
    cited = {at for score in released for turns in score.evidence.values() for at in turns}
    evidence = session.turns.filter(position__in=cited).values_list("pk", flat=True)
    risks = Mark.objects.filter(turn__session=session, holds=True).exclude(subject=GOAL)
    confirmed = risks.exclude(author=member).values_list("turn", flat=True)
    return dict.fromkeys(evidence, EVIDENCE) | dict.fromkeys(confirmed, CONFIRMED_RISK)


def oversees(member: Membership, session: Session) -> bool:
    """True of a researcher, and of a supervisor for anyone's work but their own."""
    is_own_work = member.pk == (session.therapist_id or session.owner_id)
    return member.can(Permission.DELETE_ANY_SESSION) or (
        member.can(Permission.SUPERVISE) and not is_own_work
    )
