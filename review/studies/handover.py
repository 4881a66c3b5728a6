"""Works out who gets the items of a rater who leaves. The question and the deed use one plan."""

from collections import ChainMap, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from review.models.studies import Assignment, Rater, Study
from sage_web.accounts.models import AuditEvent, Membership
from sage_web.accounts.roles import Permission


@dataclass(frozen=True)
class Handover:
    """The leaver's assignments that each successor takes, and those that none of them can."""

    shares: dict[Membership, list[Assignment]]
    left_over: list[Assignment]


def possible_successors(rater: Rater) -> QuerySet[Membership]:
    """The study's other raters and any newcomer, unless they have left or seen the results."""
    study = rater.study
    gone = ~Q(state=Rater.State.ACTIVE) | Q(unblinded_at__isnull=False) | Q(pk=rater.pk)
    barred = study.raters.filter(gone, member__isnull=False).values("member")
    readings = AuditEvent.objects.filter(action="study.read", target_id=str(study.pk))
    members = study.team.members.who_can(Permission.RATE)
    return members.exclude(pk__in=barred).exclude(pk__in=readings.values("actor"))


def successors_by_leaver(study: Study) -> dict[Rater, list[Rater]]:
    raters = study.raters.in_bulk()
    taken = Assignment.objects.filter(taken_from__in=raters).order_by("rater__number")
    found = defaultdict(list)
    for leaver, successor in taken.values_list("taken_from", "rater").distinct():
        found[raters[leaver]].append(raters[successor])
    return dict(found)


def plan_handover(
    rater: Rater, successors: Sequence[Membership], *, keep_ratings: bool
) -> Handover:
    """Gives each item that would lack a rating to the least loaded successor who is new to it."""
    study = rater.study
    lacks = ChainMap(*(part.shortfall(without=rater) for part in study.parts.all()))
    theirs = Assignment.objects.filter(rater__study=study, rater__member__in=successors)
    held = set(theirs.values_list("rater__member", "item"))
    plan = Handover({member: [] for member in successors}, [])
    for duty in rater.assignments.select_related("item__part").order_by("order"):
        stays = keep_ratings and duty.submissions > 0
        if lacks.get(duty.item_id, 0) > int(stays):
            free = [plan.shares[m] for m in successors if (m.pk, duty.item_id) not in held]
            min(free, key=len, default=plan.left_over).append(duty)
    return plan
