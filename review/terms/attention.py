"""What in a term needs someone's attention: overdue reviews and open risk flags."""

from collections import Counter
from collections.abc import Iterable
from datetime import timedelta
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from counseling.models import Session
from review.models.supervision import ReviewRequest
from review.models.terms import Enrolment, Term
from review.risks.flags import has_open_risk
from review.terms.reads import sessions_of
from sage_web.accounts.models import Membership


def overdue(
    viewer: Membership, term: Term, enrolments: Iterable[Enrolment]
) -> QuerySet[ReviewRequest]:
    """The requests that have waited longer than the term allows, the oldest first.

    A director learns that one waits, and not what it asks.
    """
    sent_by = timezone.now() - timedelta(days=term.review_days)
    late = ReviewRequest.objects.waiting().filter(sent_at__lt=sent_by)
    # Asked of the few that wait, this spares reading the whole term.
    theirs = sessions_of(viewer, term, enrolments).filter(pk=OuterRef("session"))
    return late.filter(Exists(theirs)).order_by("sent_at", "pk")


def at_risk(viewer: Membership, term: Term, enrolments: Iterable[Enrolment]) -> QuerySet[Session]:
    """The sessions with an open risk flag, the oldest first."""
    theirs = sessions_of(viewer, term, enrolments).filter(pk=OuterRef("pk"))
    return Session.objects.filter(has_open_risk(), Exists(theirs)).order_by("date", "created_at")


def counts(
    viewer: Membership, term: Term, enrolments: list[Enrolment]
) -> tuple[Counter[UUID | None], Counter[UUID | None]]:
    """By trainee: their overdue reviews, and their sessions with an open flag."""
    late = overdue(viewer, term, enrolments).values_list("session__therapist", flat=True)
    flagged = at_risk(viewer, term, enrolments).values_list("therapist", flat=True)
    return Counter(late.order_by()), Counter(flagged.order_by())
