"""What a rater writes: consent, drafts and ratings."""

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from review.instruments.schema import Answers
from review.models.studies import Assignment, Rater, Rating, Study
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission

OVERTAKEN = "This item was submitted or closed elsewhere. Reload the page."


@transaction.atomic
def give_consent(*, actor: Membership, rater: Rater) -> None:
    _require_own(actor, rater)
    if Rater.objects.filter(pk=rater.pk, consented_at=None).update(consented_at=timezone.now()):
        audit.record(actor, "study.consent", rater.study, rater=rater.number)


def save_draft(*, actor: Membership, assignment: Assignment, answers: Answers, after: str) -> None:
    """`after` is the page's count of submissions, so that a late draft cannot cover a newer one.

    A draft is one statement, written every few keystrokes, and has no audit row.
    """
    row = _writable(actor, assignment).filter(submissions=assignment.submissions)
    if after != str(assignment.submissions) or not row.update(draft=answers):
        raise ValidationError(OVERTAKEN)
    assignment.draft = answers


@transaction.atomic
def submit_rating(*, actor: Membership, assignment: Assignment, answers: Answers) -> None:
    """Submitting again replaces the answers, so a repeated request does no harm."""
    if not _writable(actor, assignment).update(draft=None, submissions=F("submissions") + 1):
        raise ValidationError("This item has just been closed, so the answers were not stored.")
    Rating.objects.bulk_create(
        [Rating(assignment=assignment, answers=answers, submitted_at=timezone.now())],
        update_conflicts=True,
        unique_fields=["assignment"],
        update_fields=["answers", "submitted_at"],
    )
    audit.record(actor, "study.rate", assignment)


def why_closed(rater: Rater) -> str:
    """Why this rater cannot answer now, or nothing if they can."""
    if rater.study.state != Study.State.OPEN:
        return "This study is locked, so answers can no longer change."
    if rater.unblinded_at:
        return "You have seen this study's results, so your answers can no longer change."
    if rater.needs_consent:
        return "This study asks for your consent first."
    return ""


def _writable(actor: Membership, assignment: Assignment) -> QuerySet[Assignment]:
    """The row, if it is still open when the UPDATE runs: a lock may have come in between."""
    _require_own(actor, assignment.rater)
    if reason := why_closed(assignment.rater):
        raise ValidationError(reason)
    still_rating = Rater.objects.filter(
        pk=assignment.rater_id,
        state=Rater.State.ACTIVE,
        unblinded_at=None,
        study__state=Study.State.OPEN,
    )
    return Assignment.objects.filter(pk=assignment.pk, rater__in=still_rating)


def _require_own(actor: Membership, rater: Rater) -> None:
    actor.require(Permission.RATE)
    if rater.member_id != actor.pk:
        raise PermissionDenied
