"""What a lead does once a study is open: lock it, delete it, see the results."""

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils import timezone

from review.models.studies import Assignment, Study
from review.studies.actions.guards import hold
from review.studies.blinding import why_withheld
from sage_web.accounts import audit
from sage_web.accounts.models import Membership

OPEN, LOCKED = Study.State.OPEN, Study.State.LOCKED
_NAMES_SESSIONS = {"answers", "csv", "jsonl", "codes"}  # of what `unblind` opens


class StillRatingError(PermissionDenied):
    """The viewer is one of the study's raters, and the results would unblind them."""


@transaction.atomic
def set_locked(*, actor: Membership, study: Study, locked: bool) -> None:
    hold(actor, study, OPEN, LOCKED)
    study.state = LOCKED if locked else OPEN
    study.save(update_fields=["state"])
    audit.record(actor, "study.lock" if locked else "study.unlock", study)


@transaction.atomic
def delete_study(*, actor: Membership, study: Study) -> None:
    """Deletes a study that nobody has rated. One with ratings is locked instead."""
    hold(actor, study, *Study.State)
    # Waits for a rating that is being saved, and keeps out any later one.
    list(Assignment.objects.filter(rater__study=study).select_for_update(of=["self"]).only("pk"))
    if study.has_ratings():
        raise ValidationError("This study has ratings, so it cannot be deleted. Lock it instead.")
    audit.record(actor, "study.delete", study)
    study.delete()


@transaction.atomic
def stop_rating(*, actor: Membership, study: Study) -> None:
    """Ends a lead's own rating, and their changing of ratings, so that they may see the results."""
    hold(actor, study, OPEN, LOCKED)
    if study.raters.filter(member=actor, unblinded_at=None).update(unblinded_at=timezone.now()):
        audit.record(actor, "study.stop_rating", study)


@transaction.atomic
def unblind(*, actor: Membership, study: Study, to: str, ask: bool = True) -> None:
    """Ends the rating of a lead who also rates. Call it before showing anyone's answers.

    Raises StillRatingError until they have agreed to that, with `stop_rating`. Where nobody can be
    asked, it is enough that they have submitted all that they can. What names each session and its
    condition is refused whole, with ValidationError, while they rate any of those elsewhere.
    """
    hold(actor, study, OPEN, LOCKED)
    place = study.raters.blind().filter(member=actor)
    unsubmitted = Assignment.objects.unsubmitted().filter(rater__in=place, rater__study__state=OPEN)
    if (place if ask else unsubmitted).exists():
        raise StillRatingError("Finish your own ratings first: the results would unblind you.")
    if to in _NAMES_SESSIONS and (reason := why_withheld(actor, study)):
        raise ValidationError(reason)
    stop_rating(actor=actor, study=study)
    audit.record(actor, "study.read", study, what=to)
