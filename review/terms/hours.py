"""A trainee's log of client and supervision hours."""

import datetime
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import QuerySet, Sum

from review.models.terms import Enrolment, HoursEntry, Term
from review.session_dates import check_session_date
from review.terms.durations import in_words
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.locks import lock

DAY = 24 * 60


@dataclass(frozen=True)
class Minutes:
    client: int = 0
    supervision: int = 0


def logged_in(term: Term, enrolments: Iterable[Enrolment]) -> QuerySet[HoursEntry]:
    trainees = [each.trainee_id for each in enrolments]
    return HoursEntry.objects.filter(trainee__in=trainees, date__range=(term.starts, term.ends))


def totals(entries: QuerySet[HoursEntry]) -> defaultdict[UUID, Minutes]:
    """Sums the minutes, by trainee."""
    sums = entries.order_by().values_list("trainee")
    rows = sums.annotate(Sum("client_minutes"), Sum("supervision_minutes"))
    return defaultdict(Minutes, {trainee: Minutes(*minutes) for trainee, *minutes in rows})


@transaction.atomic
def log_hours(*, actor: Membership, date: datetime.date, client: int, supervision: int) -> None:
    """Adds these minutes to any that the day has already."""
    actor.require(Permission.VIEW_SESSIONS)
    check_session_date(date)
    if not (client or supervision):
        raise ValidationError("Give your time with clients, in supervision, or both.")
    lock(actor)
    earlier = totals(actor.hours.filter(date=date))[actor.pk]
    if (total := earlier.client + earlier.supervision + client + supervision) > DAY:
        raise ValidationError(f"That would make {in_words(total)} on one day.")
    entry = actor.hours.create(date=date, client_minutes=client, supervision_minutes=supervision)
    _record(actor, "hours.log", entry)


@transaction.atomic
def remove_hours(*, actor: Membership, entry: HoursEntry) -> None:
    """Removes an entry. A signed evaluation keeps the totals that it was signed with."""
    actor.require(Permission.VIEW_SESSIONS)
    if entry.trainee_id != actor.pk:
        raise PermissionDenied
    _record(actor, "hours.remove", entry)
    entry.delete()


def _record(actor: Membership, action: str, entry: HoursEntry) -> None:
    minutes = {"client": entry.client_minutes, "supervision": entry.supervision_minutes}
    audit.record(actor, action, entry, date=str(entry.date), **minutes)
