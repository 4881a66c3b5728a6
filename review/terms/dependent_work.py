"""How a term bears on a session: who reads it, and what its deletion does."""

from collections.abc import Iterator

from django.db.models import Exists, OuterRef, Q

from counseling.models import Session
from counseling.models.sessions import UPLOAD
from counseling.records.deleting import DependentWork
from review.models.terms import Enrolment, Evaluation
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission


def in_term_directed_by(member: Membership) -> Q:
    """True of a term's session, so that its evidence stays open once the supervision has ended."""
    if not member.can(Permission.DIRECT):
        return Q()
    enrolled = Enrolment.objects.filter(
        trainee=OuterRef("therapist"),
        term__starts__lte=OuterRef("date"),
        term__ends__gte=OuterRef("date"),
    )
    return UPLOAD & Q(Exists(enrolled))


def evaluations_citing(session: Session) -> Iterator[DependentWork]:
    """The evaluations that cite a session, so a trainee cannot delete what they were judged on."""
    if session.evaluations.exclude(state=Evaluation.State.DRAFT).exists():
        loses = (
            "A signed evaluation cites it. That stays as it was signed, with this session’s date "
            "and scores, but can no longer open it."
        )
        yield DependentWork("Term evaluation", loses, session.get_absolute_url())
