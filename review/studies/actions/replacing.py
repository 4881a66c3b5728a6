"""A rater leaves an open study and others take over, or comes back."""

from collections.abc import Sequence
from random import Random

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Max, Q

from review.models.studies import Assignment, Item, Part, Rater, Study
from review.studies.actions.guards import hold
from review.studies.design import has_access
from review.studies.handover import plan_handover, possible_successors
from review.studies.notices import tell_of_items
from sage_web.accounts import audit
from sage_web.accounts.models import Membership

_EVERYONES = Q(is_practice=True) | Q(part__unit=Part.Unit.BACKGROUND)


@transaction.atomic
def replace_rater(
    *, actor: Membership, rater: Rater, successors: Sequence[Membership], keep_ratings: bool
) -> None:
    """Shares out a rater's unfinished items, or all of them if their ratings are set aside.

    The rater keeps their own queue and drafts, for `reinstate_rater`. Calling this again hands on
    whatever still lacks a rater.
    """
    study = rater.study
    _hold_queues(actor, study)
    if not set(successors) <= set(possible_successors(rater)):
        raise PermissionDenied
    rater.state = Rater.State.WITHDRAWN if keep_ratings else Rater.State.EXCLUDED
    rater.save(update_fields=["state"])
    _drop_surplus(rater)
    plan = plan_handover(rater, successors, keep_ratings=keep_ratings)
    for member, duties in plan.shares.items():
        if duties:
            _take_over(member, rater, duties)
    study.raters.recount()
    audit.record(actor, "study.replace_rater", study, rater=rater.number, state=rater.state)


@transaction.atomic
def reinstate_rater(*, actor: Membership, rater: Rater) -> None:
    """Undoes a replacement. Those who took over keep only the items that they have begun."""
    _hold_queues(actor, rater.study)
    rater.refresh_from_db()
    if not rater.can_rate:
        raise ValidationError(f"{rater} can no longer rate, so cannot come back.")
    if rater.state == Rater.State.ACTIVE:
        return
    rater.state = Rater.State.ACTIVE
    rater.save(update_fields=["state"])
    missing = rater.handed_over.exclude(item__assignments__rater=rater).order_by("order")
    sides = dict(missing.values_list("item", "swapped"))  # an item may have been handed on twice
    _append(rater, [Assignment(item_id=item, swapped=swapped) for item, swapped in sides.items()])
    _drop_surplus(rater)
    rater.study.raters.recount()
    audit.record(actor, "study.reinstate_rater", rater.study, rater=rater.number)


def _hold_queues(actor: Membership, study: Study) -> None:
    """Locks the study and its waiting assignments, which a submit too takes before its rater."""
    hold(actor, study, Study.State.OPEN)
    waiting = Assignment.objects.filter(rater__in=study.raters.all(), submissions=0)
    list(waiting.select_for_update().values("pk"))


def _take_over(member: Membership, leaver: Rater, duties: list[Assignment]) -> None:
    study = leaver.study
    queue = [Assignment(item=d.item, swapped=d.swapped, taken_from=leaver) for d in duties]
    if not (successor := study.raters.filter(member=member).first()):
        number = study.raters.aggregate(last=Max("number"))["last"] + 1
        successor = Rater(study=study, member=member, number=number, joined_later=True)
        successor.had_access = has_access(study, successor)
        successor.save()
        first = Item.objects.filter(_EVERYONES, part__study=study).order_by("pk")
        queue += [Assignment(item=item) for item in first.select_related("part")]
    Random(f"{study.seed} rater {successor.number}").shuffle(queue)
    queue.sort(key=lambda duty: (duty.item.part.number, not duty.item.is_practice))
    _append(successor, queue)


def _append(rater: Rater, queue: list[Assignment]) -> None:
    last = rater.assignments.aggregate(last=Max("order", default=0))["last"]
    for order, duty in enumerate(queue, start=last + 1):
        duty.rater, duty.order = rater, order
    Assignment.objects.bulk_create(queue)
    tell_of_items(rater)


def _drop_surplus(rater: Rater) -> None:
    """Where one of the rater's items has a rater too many, takes it from one who has not begun.

    Successors give way first. A newcomer who is left with nothing to rate goes too.
    """
    study = rater.study
    lacks = {item: lack for part in study.parts.all() for item, lack in part.shortfall().items()}
    idle = Assignment.objects.counted().not_begun().select_for_update(of=["self"])
    idle = idle.filter(Q(taken_from__isnull=False) | Q(rater=rater), item__assignments__rater=rater)
    for duty in sorted(idle, key=lambda duty: duty.rater_id == rater.pk):
        if lacks.get(duty.item_id, 0) < 0:
            lacks[duty.item_id] += 1
            duty.delete()
    for newcomer in study.raters.filter(joined_later=True, state=Rater.State.ACTIVE):
        duties = list(newcomer.assignments.select_for_update())
        if newcomer != rater and not any(d.item_id in lacks or d.is_begun for d in duties):
            newcomer.delete()
