"""Writes to a case and its outcome scores."""

import datetime
from decimal import Decimal
from typing import TypedDict, Unpack

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet

from counseling.models import Case
from review.cases.courses import points
from review.cases.filing import namesakes
from review.models.outcomes import Measure, Outcome
from review.supervision.rules import trainees_of
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.locks import lock


class Details(TypedDict, total=False):
    label: str
    therapist: Membership | None
    consent: str
    consent_on: datetime.date | None


def possible_therapists(member: Membership, case: Case) -> QuerySet[Membership]:
    """Who can be the case's therapist. They read its scores, so only a supervisor hands it on."""
    offered = Q(pk=member.pk) | Q(pk__in=trainees_of(member)) | Q(pk=case.therapist_id)
    return member.team.members.filter(offered).select_related("user").order_by("user__name")


@transaction.atomic
def save_case(*, actor: Membership, case: Case, **details: Unpack[Details]) -> None:
    """Stores the details that are given. A new case is passed unsaved, with its team."""
    actor.require(Permission.IMPORT)
    if not case._state.adding:
        _hold(actor, case)
    if therapist := details.get("therapist"):
        if not possible_therapists(actor, case).contains(therapist):
            raise PermissionDenied
        case.owner = None
    for name, value in details.items():
        setattr(case, name, value)
    if {"label", "therapist"} & details.keys() and namesakes(case):
        raise ValidationError({"label": f"{case.keeper} has another case with this label."})
    case.save()
    audit.record(actor, "case.save", case, therapist=str(case.therapist_id or "nobody"))
    if "consent" in details:
        audit.record(actor, "case.consent", case, consent=case.get_consent_display().lower())


@transaction.atomic
def delete_case(*, actor: Membership, case: Case) -> None:
    """Deletes a case with its scores. Its sessions go first, each by its own rules."""
    _hold(actor, case)
    if case.sessions.exists():
        raise ValidationError("This case still has sessions. Delete them or move them first.")
    audit.record(actor, "case.delete", case, scores=case.outcomes.count())
    case.delete()


@transaction.atomic
def add_outcome(
    *, actor: Membership, case: Case, measure: Measure, date: datetime.date, score: Decimal
) -> None:
    _hold(actor, case)
    if measure.team_id != actor.team_id:
        raise PermissionDenied
    lock(measure)
    measure.refresh_from_db()
    if not measure.lowest <= score <= measure.highest:
        span = f"{points(measure.lowest)} to {points(measure.highest)}"
        raise ValidationError({"score": f"The {measure} runs from {span}."})
    outcome, is_new = case.outcomes.get_or_create(
        measure=measure, date=date, defaults={"score": score}
    )
    if outcome.score != score:
        held = points(outcome.score)
        raise ValidationError({"score": f"That day has a {measure} of {held}. Remove it first."})
    if is_new:
        audit.record(actor, "outcome.add", case)


@transaction.atomic
def remove_outcome(*, actor: Membership, outcome: Outcome) -> None:
    _hold(actor, outcome.case)
    if Outcome.objects.filter(pk=outcome.pk).delete()[0]:
        audit.record(actor, "outcome.remove", outcome.case)


def _hold(actor: Membership, case: Case) -> None:
    lock(case.keeper or case)
    if not Case.objects.kept_by(actor).contains(case):
        raise PermissionDenied
    case.refresh_from_db()
