"""Sets up, changes and deletes a term."""

import datetime
from collections.abc import Collection, Iterator
from decimal import Decimal
from typing import TypedDict, Unpack

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet

from review.models.instruments import Instrument
from review.models.terms import Enrolment, Evaluation, Term
from review.session_dates import EARLIEST
from review.terms.tallying import recount
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.locks import lock

LONGEST = datetime.timedelta(days=731)
CHANGED = (
    "This term has been changed since you opened the form, so nothing was saved. Look at it in "
    "another tab, or save again to replace those changes with what is below."
)


class Settings(TypedDict):
    name: str
    starts: datetime.date
    ends: datetime.date
    instrument: Instrument
    pass_level: Decimal
    review_days: int


def possible_trainees(term: Term) -> QuerySet[Membership]:
    """Who can be enrolled. That opens their sessions to the director, so they need a supervisor."""
    supervised = Membership.objects.active().supervised()
    enrolled = Enrolment.objects.filter(term_id=term.pk).values("trainee")
    members = Membership.objects.filter(Q(pk__in=supervised) | Q(pk__in=enrolled))
    return members.filter(team_id=term.team_id).select_related("user").order_by("user__name")


@transaction.atomic
def save_term(
    *,
    actor: Membership,
    term: Term,
    revision: int,
    trainees: Collection[Membership],
    **settings: Unpack[Settings],
) -> None:
    """Saves a term. `revision` is the one that the actor saw; a new term comes unsaved."""
    _hold(actor, term)
    if revision != term.revision:
        raise ValidationError(CHANGED)
    is_ours = settings["instrument"].team_id == actor.team_id
    if not (is_ours and set(trainees) <= set(possible_trainees(term))):
        raise PermissionDenied
    if faults := dict(_faults(term, settings, trainees)):
        raise ValidationError(faults)
    for name, value in settings.items():
        setattr(term, name, value)
    term.revision += 1
    term.save()
    for trainee in sorted(trainees, key=lambda each: each.pk):
        term.enrolments.get_or_create(trainee=trainee)
        recount(trainee)
    for enrolment in term.enrolments.exclude(trainee__in=trainees).select_related("trainee"):
        lock(enrolment.trainee)  # a release may be recounting this row
        enrolment.delete()
    audit.record(actor, "term.save", term, trainees=[str(each.pk) for each in trainees])


@transaction.atomic
def delete_term(*, actor: Membership, term: Term) -> None:
    """Deletes a term. Sessions, scores and hours belong to no term, and stay."""
    _hold(actor, term)
    if Evaluation.objects.filter(enrolment__term=term).exists():
        raise ValidationError("This term has evaluations, so it cannot be deleted.")
    audit.record(actor, "term.delete", term)
    term.delete()


def _hold(actor: Membership, term: Term) -> None:
    actor.require(Permission.DIRECT)
    if term.team_id != actor.team_id:
        raise PermissionDenied
    lock(actor.team)  # or two new terms could take one name
    if not term._state.adding:
        lock(term)
        term.refresh_from_db()


def _faults(
    term: Term, new: Settings, trainees: Collection[Membership]
) -> Iterator[tuple[str, str]]:
    if Term.objects.filter(team=term.team_id, name=new["name"]).exclude(pk=term.pk).exists():
        yield "name", "Another term has this name."
    if new["starts"] < EARLIEST:
        yield "starts", "Check the year."
    elif new["ends"] < new["starts"]:
        yield "ends", "The last day comes before the first."
    elif new["ends"] - new["starts"] > LONGEST:
        yield "ends", "A term lasts two years at most. Check the year."
    for each in new["instrument"].definition.likerts:
        low, high = each.values[0], each.values[-1]
        if not low <= new["pass_level"] <= high:
            yield "pass_level", f"“{each.text}” is scored from {low} to {high}. Choose within that."
            break
    evaluated = Membership.objects.filter(
        enrolments__term=term.pk, enrolments__evaluation__isnull=False
    ).select_related("user")
    if evaluated and new["instrument"] != term.instrument:
        yield "instrument", f"Evaluations have been begun on {term.instrument}, so it must stay."
    if dropped := [str(each) for each in evaluated if each not in trainees]:
        yield "trainees", f"Keep those who have an evaluation: {', '.join(dropped)}."
