"""A team's outcome measures. It gets its own copy of the shipped ones when it first looks."""

from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import QuerySet
from pydantic import RootModel

from counseling.engine.datafiles import Record, load
from review.models.outcomes import Measure
from sage_web.accounts import audit
from sage_web.accounts.models import Membership, Team
from sage_web.accounts.roles import Permission
from sage_web.locks import lock


class _Shipped(Record):
    name: str
    lowest: Decimal
    highest: Decimal
    reliable_change: Decimal
    cutoff: Decimal


@cache
def _shipped() -> dict[str, _Shipped]:
    return load(RootModel[dict[str, _Shipped]], Path(__file__).with_suffix(".toml")).root


def measures_of(team: Team) -> QuerySet[Measure]:
    shipped = _shipped()
    missing = shipped.keys() - set(team.measures.values_list("slug", flat=True))
    copies = [Measure(team=team, slug=slug, **shipped[slug].model_dump()) for slug in missing]
    Measure.objects.bulk_create(copies, ignore_conflicts=True)  # two first looks can race
    return team.measures.all()


def may_define(member: Membership) -> bool:
    """Whether the member may change a measure, whose thresholds hold for every case in the team."""
    return any(map(member.can, (Permission.SUPERVISE, Permission.DIRECT, Permission.MANAGE_TEAM)))


@transaction.atomic
def save_measure(*, actor: Membership, measure: Measure, **fields: Any) -> None:
    """Stores the fields that are given. A new measure is passed unsaved, with its team."""
    if not may_define(actor) or measure.team_id != actor.team_id:
        raise PermissionDenied
    lock(actor.team)
    if not measure._state.adding:
        lock(measure)
        measure.refresh_from_db()
    vars(measure).update(fields)
    if faults := _faults(measure):
        raise ValidationError(faults)
    measure.save()
    audit.record(actor, "measure.save", measure)


def _faults(measure: Measure) -> dict[str, str]:
    low, high = measure.lowest, measure.highest
    if measures_of(measure.team).exclude(pk=measure.pk).filter(name__iexact=measure.name).exists():
        return {"name": "Another measure has this name."}
    if low >= high:
        return {"highest": "This must be above the lowest score."}
    if measure.cutoff is not None and not low <= measure.cutoff <= high:
        return {"cutoff": "This must lie between the lowest and the highest score."}
    if measure.reliable_change is not None and not 0 < measure.reliable_change <= high - low:
        return {"reliable_change": "This must be above 0, and no more than the measure’s range."}
    if measure.outcomes.exclude(score__range=(low, high)).exists():
        return {"highest": "Some stored scores lie outside this range."}
    return {}
