"""Released feedback in the trainee's inbox."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from counseling.models import Session
from review.models.annotations import POSTED, Annotation, released_to
from review.models.supervision import Assessment
from sage_web.accounts.models import Membership
from sage_web.notifications.kinds import news


def released_scores(trainee: Membership) -> QuerySet[Assessment]:
    return Assessment.objects.filter(session__therapist=trainee, released_at__isnull=False)


def has_released_notes(trainee: Membership) -> Exists:
    """True of a session on which someone else's annotations have been released to the trainee."""
    notes = Annotation.objects.filter(POSTED, released_to(trainee), turn__session=OuterRef("pk"))
    return Exists(notes.exclude(author=trainee))


@news("feedback", "New feedback", row="review/supervision/released_row.html", rank=30)
def new_feedback(member: Membership) -> QuerySet[Session]:
    """The sessions with new feedback. Unless one `has_score`, it is all on the transcript."""
    return (
        Session.objects.visible_to(member)
        .annotate(has_score=Exists(released_scores(member).filter(session=OuterRef("pk"))))
        .filter(Q(has_score=True) | has_released_notes(member))
    )
