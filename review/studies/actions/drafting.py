"""Setting a study up, and opening it."""

import secrets
from collections.abc import Collection, Iterable
from dataclasses import asdict

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils import timezone

from counseling.models import Session
from review.instruments.catalog import shipped_instrument
from review.models.studies import Assignment, Item, Part, Rater, Study
from review.studies.actions.guards import hold
from review.studies.design import has_access, plan_study
from review.studies.factors import telling_bots_apart
from review.studies.notices import tell_of_items
from review.studies.presets import CHATBOTS, PRESETS
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission

DRAFT = Study.State.DRAFT
SETTINGS = ["title", "consent", "compare_by", "sampling", "sample_size", "seed", "hide_sessions"]


@transaction.atomic
def create_study(
    *,
    actor: Membership,
    title: str,
    preset: str,
    sessions: Iterable[Session],
    raters: Collection[Membership],
) -> Study:
    actor.require(Permission.RUN_STUDIES)
    design = PRESETS[preset]
    study = Study.objects.create(
        team=actor.team,
        owner=actor,
        title=title,
        preset=preset,
        sampling=design.sampling,
        sample_size=design.sample_size,
        seed=secrets.randbelow(100_000),
    )
    for number, part in enumerate(design.parts, start=1):
        instrument = shipped_instrument(actor.team, part.instrument)
        study.parts.create(
            number=number,
            title=instrument.title,
            instructions=instrument.definition.instructions,
            **asdict(part) | {"instrument": instrument},
        )
    audit.record(actor, "study.create", study, preset=preset)
    choose_sessions(actor=actor, study=study, sessions=sessions)
    if preset == CHATBOTS:
        study.compare_by = telling_bots_apart(study)
        study.save(update_fields=["compare_by"])
    choose_raters(actor=actor, study=study, raters=raters)
    return study


@transaction.atomic
def save_settings(*, actor: Membership, study: Study) -> None:
    hold(actor, study, DRAFT)
    study.save(update_fields=SETTINGS)
    audit.record(actor, "study.change", study)


@transaction.atomic
def choose_sessions(*, actor: Membership, study: Study, sessions: Iterable[Session]) -> None:
    hold(actor, study, DRAFT)
    chosen = set(sessions)
    added = chosen - set(study.sessions.only("pk"))
    if not added <= set(Session.objects.visible_to(actor).only("pk")):
        raise PermissionDenied
    study.sessions.set(chosen)
    audit.record_each(actor, "session.add_to_study", added)
    audit.record(actor, "study.choose_sessions", study, sessions=len(chosen))


@transaction.atomic
def choose_raters(*, actor: Membership, study: Study, raters: Collection[Membership]) -> None:
    hold(actor, study, DRAFT)
    if not set(raters) <= set(study.team.members.who_can(Permission.RATE)):
        raise PermissionDenied
    study.raters.all().delete()
    Rater.objects.bulk_create(Rater(study=study, member=member) for member in set(raters))
    audit.record(actor, "study.choose_raters", study, raters=len(raters))


@transaction.atomic
def save_part(*, actor: Membership, part: Part) -> None:
    """Saves a part, a new one last. An empty title or instructions come from the instrument."""
    hold(actor, part.study, DRAFT)
    if part.instrument.team_id != actor.team_id:
        raise PermissionDenied
    part.number = part.number or part.study.parts.count() + 1
    part.title = part.title or part.instrument.title
    part.instructions = part.instructions or part.instrument.definition.instructions
    if part.unit == Part.Unit.BACKGROUND:
        part.raters_per_item, part.item_count, part.practice_count = None, None, 0
    part.save()
    audit.record(actor, "study.save_part", part.study, part=part.number)


@transaction.atomic
def move_part_up(*, actor: Membership, part: Part) -> None:
    hold(actor, part.study, DRAFT)
    parts = list(part.study.parts.all())
    at = parts.index(part)
    parts.insert(max(at - 1, 0), parts.pop(at))
    _renumber(parts)
    audit.record(actor, "study.move_part", part.study, part=part.number)


@transaction.atomic
def remove_part(*, actor: Membership, part: Part) -> None:
    hold(actor, part.study, DRAFT)
    part.delete()
    _renumber(list(part.study.parts.all()))
    audit.record(actor, "study.remove_part", part.study, part=part.number)


def _renumber(parts: list[Part]) -> None:
    for number, part in enumerate(parts, start=1):
        part.number = number
    Part.objects.bulk_update(parts, ["number"])


@transaction.atomic
def open_study(*, actor: Membership, study: Study) -> None:
    """Stores every item and assignment now, so that raters never compete for one."""
    hold(actor, study, DRAFT)
    study.refresh_from_db()
    # A correction waits, and then finds an open study for which to keep the text.
    list(study.sessions.select_for_update(of=["self"], no_key=True).order_by("pk").only("pk"))
    plan = plan_study(study)
    if plan.problems:
        raise ValidationError(plan.problems)
    Item.objects.bulk_create(item for part in plan.parts for item in (*part.items, *part.practice))
    for index, rater in enumerate(plan.raters):
        rater.number, rater.had_access = index + 1, has_access(study, rater)
        rater.save()
        queue: list[tuple[Item, bool]] = []
        for part in plan.parts:
            queue += [(item, False) for item in part.practice]
            sided = part.part.unit == Part.Unit.COMPARISON
            queue += [
                (part.items[duty.item], sided and duty.swapped) for duty in part.queues[index]
            ]
        Assignment.objects.bulk_create(
            Assignment(rater=rater, item=item, swapped=swapped, order=order)
            for order, (item, swapped) in enumerate(queue, start=1)
        )
        tell_of_items(rater)
    study.raters.recount()
    for planned in plan.parts:
        planned.part.items_drawn = len(planned.items) + len(planned.practice)
        planned.part.save(update_fields=["items_drawn", "show_context", "play_sound"])
    study.state, study.opened_at = Study.State.OPEN, timezone.now()
    study.sessions_at_opening = study.sessions.count()
    study.save(update_fields=["state", "opened_at", "sessions_at_opening"])
    audit.record(actor, "study.open", study, seed=study.seed)
