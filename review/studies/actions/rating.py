"""What a rater writes: consent, drafts and ratings."""

from django import forms
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from review.instruments.answers import AnswerForm, as_fields
from review.instruments.schema import Answers
from review.models.studies import Assignment, Rater, Rating, Study
from review.studies.pointing import check_codes
from review.studies.questions import asked
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.drafts import Changes, Merged, merge
from sage_web.saving import checked


class FlagForm(forms.Form):
    flag = forms.CharField(required=False, max_length=2000)


@transaction.atomic
def give_consent(*, actor: Membership, rater: Rater) -> None:
    _require_own(actor, rater)
    if Rater.objects.filter(pk=rater.pk, consented_at=None).update(consented_at=timezone.now()):
        audit.record(actor, "study.consent", rater.study, rater=rater.number)


@transaction.atomic
def save_answers(
    *,
    actor: Membership,
    assignment: Assignment,
    changes: Changes,
    submit: bool = False,
    seconds: int | None = None,
) -> tuple[Merged, AnswerForm]:
    """Merges changed answers into the stored ones. The form has the errors of any that are missing.

    They are a draft until they are submitted. After that, each change that leaves them complete
    goes into the rating at once, so that what a rater sees saved is what the results hold.
    A draft is written every few keystrokes, and has no audit row.
    """
    _require_own(actor, assignment.rater)
    _lock(assignment)
    definition, stored = asked(assignment.item.part), assignment.answers
    beside = {"codes": assignment.codes, "flag": assignment.flag}
    merged = merge({**as_fields(stored), **{k: v for k, v in beside.items() if v}}, changes)
    if changes.keys() & beside.keys():
        _point(actor, assignment, merged)
    form = AnswerForm(definition, merged.data)
    if not form.is_valid():
        checked(AnswerForm(definition, merged.data, draft=True))
    if form.is_valid() and (assignment.submissions or (submit and not merged.clashes)):
        if assignment.draft is not None or form.answers != assignment.submitted_answers:
            _submit(actor, assignment, form.answers, seconds)
    elif form.answers != stored:
        _write(assignment, draft=form.answers)
    return merged, form


def _point(actor: Membership, assignment: Assignment, merged: Merged) -> None:
    """Stores the codes on turns and the flag, which need no submitting."""
    codes, flag = merged.data.getlist("codes"), checked(FlagForm(merged.data))["flag"]
    check_codes(assignment, codes)
    if flag and not assignment.flag:
        audit.record(actor, "study.flag", assignment.rater.study, item=str(assignment.item))
    _write(assignment, codes=codes, flag=flag)


@transaction.atomic
def submit_rating(*, actor: Membership, assignment: Assignment, answers: Answers) -> None:
    """Stores complete answers as the rating, in place of any earlier ones."""
    _require_own(actor, assignment.rater)
    _lock(assignment)
    _submit(actor, assignment, answers)


def _lock(assignment: Assignment) -> None:
    """Locks the assignment, and reads what another tab may have saved."""
    assignment.refresh_from_db(
        fields=["draft", "submissions", "codes", "flag"],
        from_queryset=Assignment.objects.select_for_update(),
    )


def _submit(
    actor: Membership, assignment: Assignment, answers: Answers, seconds: int | None = None
) -> None:
    timed = {} if assignment.submissions else {"seconds": seconds}
    _write(assignment, draft=None, submissions=assignment.submissions + 1, **timed)
    if assignment.submissions == 1:
        Rater.objects.filter(pk=assignment.rater_id).update(waiting=F("waiting") - 1)
    Rating.objects.bulk_create(
        [Rating(assignment=assignment, answers=answers, submitted_at=timezone.now())],
        update_conflicts=True,
        unique_fields=["assignment"],
        update_fields=["answers", "submitted_at"],
    )
    audit.record(actor, "study.rate", assignment.rater.study, item=str(assignment.item))


def why_closed(rater: Rater) -> str:
    """Why this rater cannot answer now, or nothing if they can."""
    if rater.study.state != Study.State.OPEN:
        return "This study is locked, so answers can no longer change."
    if rater.unblinded_at:
        return "You have seen this study's results, so your answers can no longer change."
    if rater.needs_consent:
        return "This study asks for your consent first."
    return ""


def _write(assignment: Assignment, **values: object) -> None:
    """Updates the row, if it is still open when the UPDATE runs: a lock may have come since."""
    if reason := why_closed(assignment.rater):
        raise ValidationError(reason)
    still_rating = Rater.objects.blind().filter(
        pk=assignment.rater_id, study__state=Study.State.OPEN
    )
    if not Assignment.objects.filter(pk=assignment.pk, rater__in=still_rating).update(**values):
        raise ValidationError("This item has just been closed, so the answers were not stored.")
    vars(assignment).update(values)


def _require_own(actor: Membership, rater: Rater) -> None:
    actor.require(Permission.RATE)
    if rater.member_id != actor.pk:
        raise PermissionDenied
