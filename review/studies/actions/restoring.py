"""Brings an exported study back: locked, and with raters known only by their pseudonyms."""

from collections.abc import Mapping

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import Max

from counseling.models import Session
from review.importing.storing import store_transcripts
from review.instruments.actions import save_instrument
from review.instruments.catalog import current_instruments
from review.instruments.schema import Answers, Choice, Definition, Likert, Text
from review.models.instruments import Instrument
from review.models.studies import (
    Adjudication,
    Assignment,
    Excerpt,
    Item,
    Part,
    Rater,
    Rating,
    Study,
)
from review.studies.archive import Archive, ItemLine
from review.studies.pointing import check_codes
from review.studies.presets import ELSEWHERE
from review.studies.questions import asked
from review.studies.responses import variables
from review.transcripts.errors import TranscriptError
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission

_EXCERPTS: dict[str, int] = {Part.Unit.BACKGROUND: 0, Part.Unit.PAIR: 2, Part.Unit.COMPARISON: 2}


@transaction.atomic
def import_study(*, actor: Membership, archive: Archive) -> Study:
    """Stores an exported study. Raises TranscriptError, storing nothing, if it does not fit."""
    actor.require(Permission.RUN_STUDIES)
    stored = store_transcripts(actor=actor, transcripts=list(archive.sessions.values()))
    sessions = dict(zip(archive.sessions, stored, strict=True))
    settings = archive.studies[0].model_dump(exclude={"type", "item_lines"})
    study = actor.studies.create(team=actor.team, state=Study.State.LOCKED, **settings)
    study.sessions.set(stored)
    raters = {
        number: study.raters.create(**line.model_dump(exclude={"type"}))
        for number, line in archive.raters.items()
    }
    parts = {
        number: study.parts.create(
            instrument=_instrument(actor, line.definition),
            **line.model_dump(exclude={"type", "definition"}),
        )
        for number, line in archive.parts.items()
    }
    for number, line in archive.items.items():
        if problem := _problem(line, archive, parts):
            raise TranscriptError(problem, line=number)
    try:
        _store_items(list(archive.items.values()), parts, sessions, raters)
    except ValidationError as error:
        raise TranscriptError("A rater’s code does not fit its item.") from error
    except IntegrityError as error:
        raise TranscriptError("The file lists an item, rating or decision twice.") from error
    # What a file of the first release says in another way, or leaves to be worked out.
    for number, rater in archive.raters.items():
        if successor := raters.get(rater.successor or 0):
            successor.assignments.update(taken_from=raters[number])
            study.raters.filter(pk=successor.pk).update(joined_later=True)
    for part in parts.values():
        last = part.items.aggregate(last=Max("number", default=0))["last"]
        part.items_drawn = max(part.items_drawn, last)
        part.save(update_fields=["items_drawn"])
    study.raters.recount()
    audit.record(actor, "study.import", study, sessions=len(stored))
    return study


def _instrument(actor: Membership, definition: Definition) -> Instrument:
    """The team's own copy, or a new instrument. It never supersedes one that the team uses."""
    in_use = current_instruments(actor.team).filter(slug=definition.slug).exists()
    for instrument in actor.team.instruments.filter(slug=definition.slug):
        if instrument.definition == definition:
            return instrument
    slug = f"{definition.slug[:41].rstrip('-')}-imported" if in_use else definition.slug
    return save_instrument(actor=actor, definition=definition.model_copy(update={"slug": slug}))


def _problem(line: ItemLine, archive: Archive, parts: Mapping[int, Part]) -> str:
    if (part := parts.get(line.part)) is None:
        return f"The file has no part {line.part}."
    if len(line.excerpts) != _EXCERPTS.get(part.unit, 1):
        return "The item has the wrong number of excerpts for its part."
    for excerpt in line.excerpts:
        transcript = archive.sessions.get(excerpt.session)
        if not transcript or not excerpt.start < excerpt.stop <= len(transcript.turns):
            return "The item refers to a session or to turns that the file lacks."
    definition = asked(part)
    # A spreadsheet of ratings may skip a required question, but never holds a comparison.
    partial = part.study.preset == ELSEWHERE and part.unit != Part.Unit.COMPARISON
    for duty in line.assignments:
        if duty.rater not in archive.raters:
            return f"The file has no rater {duty.rater}."
        if duty.rating and not _fit(duty.rating.answers, definition, partial=partial):
            return f"The answers of rater {duty.rater} do not fit the instrument."
    for decision in line.adjudications:
        if not any(
            v.key == decision.question and decision.value in v.labels for v in variables(part)
        ):
            return "An adjudication does not fit the instrument."
    return ""


def _fit(answers: Answers, definition: Definition, *, partial: bool) -> bool:
    def fits(question: Likert | Choice | Text) -> bool:
        if question.key not in answers:
            return partial or not question.required
        answer = answers[question.key]
        if isinstance(question, Text):
            return isinstance(answer, str)
        offered = question.values if isinstance(question, Likert) else question.options
        return bool(question.not_applicable) if answer is None else answer in offered

    known = answers.keys() <= {question.key for question in definition.questions}
    return known and all(map(fits, definition.questions))


def _store_items(
    lines: list[ItemLine],
    parts: Mapping[int, Part],
    sessions: Mapping[str, Session],
    raters: Mapping[int, Rater],
) -> None:
    items, assignments, ratings, decisions = [], [], [], []
    for line in lines:
        item = Item(part=parts[line.part], number=line.number, is_practice=line.is_practice)
        item.excerpts = [Excerpt(sessions[e.session], e.start, e.stop) for e in line.excerpts]
        items.append(item)
        for duty in line.assignments:
            assignment = Assignment(
                item=item,
                rater=raters[duty.rater],
                order=duty.order,
                swapped=duty.swapped,
                taken_from=raters.get(duty.taken_from or 0),
                submissions=int(bool(duty.rating)),
                **duty.model_dump(include={"codes", "flag", "seconds"}),
            )
            check_codes(assignment, duty.codes)
            assignments.append(assignment)
            if duty.rating:
                ratings.append(Rating(assignment=assignment, **dict(duty.rating)))
        decisions += [Adjudication(item=item, **dict(decision)) for decision in line.adjudications]
    Item.objects.bulk_create(items)
    Assignment.objects.bulk_create(assignments)
    Rating.objects.bulk_create(ratings)
    Adjudication.objects.bulk_create(decisions)
