"""Stores ratings that were collected elsewhere as a locked study."""

import secrets
from collections import defaultdict
from collections.abc import Sequence
from itertools import count

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Count, Q
from django.utils import timezone

from counseling.models import Session
from counseling.models.cases import NO_RESEARCH
from review.analysis.long_ratings import GivenAnswer, read_answers
from review.analysis.sheets import SheetError, name_key
from review.instruments.actions import save_instrument
from review.instruments.inferring import as_stored, infer, question_for
from review.models.instruments import Instrument
from review.models.studies import Assignment, Item, Part, Rating, Study
from review.studies.factors import telling_bots_apart
from review.studies.presets import ELSEWHERE
from review.transcripts.fields import IDS, named
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission

MAX_RATERS = 2000

Unit = tuple[Session, int | None]  # with the turn, where a single reply was rated


@transaction.atomic
def import_ratings(
    *, actor: Membership, title: str, data: bytes, instrument: Instrument | None = None
) -> Study:
    """Makes a locked study of outside ratings. Raters are numbered in order, and not named."""
    actor.require(Permission.RUN_STUDIES)
    if instrument and instrument.team_id != actor.team_id:
        raise PermissionDenied
    try:
        answers = read_answers(data)
        units = _units(actor, answers)
        if instrument is None:
            definition = infer(f"ratings-{secrets.token_hex(4)}", title[:100], answers)
            instrument = save_instrument(actor=actor, definition=definition)
        ratings: dict[tuple[Unit, str], dict[str, int | str | None]] = defaultdict(dict)
        for answer, unit in zip(answers, units, strict=True):
            question = question_for(instrument.definition, answer)
            if question.key in ratings[unit, answer.rater]:
                raise SheetError("This rater has answered this question already.", answer.line)
            if (value := as_stored(question, answer)) != "":
                ratings[unit, answer.rater][question.key] = value
    except ValueError as error:
        raise ValidationError(str(error)) from None
    study = _store(actor, title, instrument, ratings)
    audit.record_each(actor, "session.add_to_study", study.sessions.only("pk"))
    audit.record(actor, "study.import", study, sessions=study.sessions_at_opening)
    return study


def _units(actor: Membership, answers: Sequence[GivenAnswer]) -> list[Unit]:
    known = defaultdict(set)
    length = Count("turns", filter=Q(turns__replaced=False))
    for session in Session.objects.visible_to(actor).annotate(length=length).select_related("case"):
        for name in filter(None, (str(session.pk), session.title, named(session.fields, *IDS))):
            known[name_key(name)].add(session)
    units: list[Unit] = []
    for answer in answers:
        found, name = known[name_key(answer.item)], repr(answer.item[:60])
        if len(found) != 1:
            problem = f"{len(found)} sessions are called {name}. Give their whole titles."
            problem = problem if found else f"No session has the title or id {name}."
            raise SheetError(problem, answer.line)
        [session] = found
        if session.case and session.case.consent in NO_RESEARCH:
            raise SheetError(f"The client of {name} does not consent to research.", answer.line)
        if (answer.turn or 1) > session.length:
            raise SheetError(f"{name} has only {session.length} turns.", answer.line)
        units.append((session, answer.turn))
    return units


def _store(
    actor: Membership,
    title: str,
    instrument: Instrument,
    ratings: dict[tuple[Unit, str], dict[str, int | str | None]],
) -> Study:
    now, units = timezone.now(), list(dict.fromkeys(unit for unit, _ in ratings))
    sessions, names = {session for session, _ in units}, dict.fromkeys(by for _, by in ratings)
    if len(names) > MAX_RATERS:
        raise ValidationError(f"The file names more than {MAX_RATERS:,} raters.")
    study = actor.studies.create(
        team=actor.team,
        title=title,
        preset=ELSEWHERE,
        seed=0,
        state=Study.State.LOCKED,
        opened_at=now,
        sessions_at_opening=len(sessions),
    )
    study.sessions.set(sessions)
    study.compare_by = telling_bots_apart(study)
    study.save(update_fields=["compare_by"])
    items = {}
    for number, of_replies in enumerate(sorted({bool(turn) for _, turn in units}), 1):
        own = [(session, turn) for session, turn in units if bool(turn) == of_replies]
        part = study.parts.create(
            number=number,
            title=instrument.title,
            instrument=instrument,
            unit=Part.Unit.REPLY if of_replies else Part.Unit.SESSION,
            items_drawn=len(own),
        )
        for place, (session, turn) in enumerate(own, 1):
            stop = turn or vars(session)["length"]
            items[session, turn] = Item(part=part, number=place, session=session, stop=stop)
    Item.objects.bulk_create(items.values())
    raters = {name: study.raters.create(number=number) for number, name in enumerate(names, 1)}
    orders = {name: count(1) for name in names}
    duties = Assignment.objects.bulk_create(
        Assignment(item=items[unit], rater=raters[by], order=next(orders[by]), submissions=1)
        for unit, by in ratings
    )
    Rating.objects.bulk_create(
        Rating(assignment=duty, answers=answers, submitted_at=now)
        for duty, answers in zip(duties, ratings.values(), strict=True)
    )
    study.raters.recount()
    return study
