"""The check that every write of a study's lead begins with."""

from django.core.exceptions import PermissionDenied, ValidationError

from review.models.studies import Study
from sage_web.accounts.models import Membership

_REFUSALS: dict[str, str] = {
    Study.State.DRAFT: "This study has not been opened yet.",
    Study.State.OPEN: "This study is open, so its design can no longer change.",
    Study.State.LOCKED: "This study is locked.",
}


def hold(actor: Membership, study: Study, *states: Study.State) -> None:
    """Locks the study's row for this transaction, and refuses unless it is in one of the states."""
    row = Study.objects.run_by(actor).select_for_update().filter(pk=study.pk)
    state = row.values_list("state", flat=True).first()
    if state is None:
        raise PermissionDenied
    if state not in states:
        raise ValidationError(_REFUSALS[state])
    study.state = state
