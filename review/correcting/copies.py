"""Every text in the database that belongs to a session, and so could hold a name said in it.

A test holds this list against the models, so that a new field cannot be forgotten.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import connection
from django.db.models import Model, Q, QuerySet

from counseling.models import Session
from review.instruments.schema import Definition, Text
from review.models.annotations import Annotation
from review.models.judging import ModelRating
from review.models.studies import Adjudication, Assignment, Item, Rating
from review.studies.questions import asked
from review.transcripts.fields import rewrite_fields
from sage_web.accounts.models import Membership


@dataclass(frozen=True)
class Copy:
    """One field of one row. With `keys`, its value is JSON, and the texts are under those keys.

    Of a file's own `fields`, every name and every value counts, even a number.
    """

    row: Model
    field: str
    place: str  # what the preview calls it; empty where the viewer may not read it
    keys: Sequence[str] = ()

    def texts(self) -> list[str]:
        found: list[str] = []

        def note(text: str) -> str:
            found.append(text)
            return text

        self._changed(note)
        return found

    def rewrite(self, change: Callable[[str], str]) -> None:
        if (value := self._changed(change)) != getattr(self.row, self.field):
            limit = getattr(self.row._meta.get_field(self.field), "max_length", None)
            row = type(self.row)._base_manager.filter(pk=self.row.pk)
            row.update(**{self.field: value[:limit] if isinstance(value, str) else value})

    def _changed(self, change: Callable[[str], str]) -> object:
        def walk(value: object, name: str) -> object:
            if isinstance(value, dict) and name == "fields":
                return rewrite_fields(value, change)
            if isinstance(value, dict):
                return value | {key: walk(value[key], key) for key in self.keys if key in value}
            if isinstance(value, list):
                return [walk(each, name) for each in value]
            return change(value) if value and isinstance(value, str) else value

        return walk(getattr(self.row, self.field), self.field)


def copies_in(viewer: Membership, session: Session) -> Iterator[Copy]:
    """Every copy of the session's words outside its turns. A transaction locks the typed ones."""
    yield Copy(session, "title", "Title")
    yield Copy(session, "context", "About the case")
    yield Copy(session, "client_label", "Client")
    yield Copy(session, "experiment_label", "Run")
    yield Copy(session, "fields", "A field of the session")
    if session.case:
        yield Copy(session.case, "label", "Case label, in all of its sessions")
    for turn in session.turns.all():
        yield Copy(turn, "speaker", "Speaker’s label")
        yield Copy(turn, "intention", f"Turn {turn.position}")
        yield Copy(turn, "fields", f"A field of turn {turn.position}")
    yield from _in_annotations(viewer, session)
    for correction in session.corrections.all():
        for field in ("before", "after", "placeholder"):
            yield Copy(correction, field, "History", ("text", "speaker", "intention", "fields"))
    for score in _held(session.assessments.select_related("instrument")):
        yield Copy(score, "answers", "", _text_keys(score.instrument.definition))
    for request in _held(session.review_requests.all()):
        yield from (Copy(request, field, "") for field in ("question", "answer"))
    for decision in _held(session.risk_decisions.all()):
        yield Copy(decision, "note", "Closed risk flag" if decision.closed_at else "")
    for evaluation in _held(session.evaluations.all()):  # what has been signed stays as it is
        yield from (Copy(evaluation, text, "") for text in ("strengths", "next_steps", "response"))
    yield from _in_studies(session)


def _in_annotations(viewer: Membership, session: Session) -> Iterator[Copy]:
    annotations = Annotation.objects.filter(turn__session=session)
    readable = set(annotations.visible_to(viewer).values_list("pk", flat=True))
    for row in _held(annotations.select_related("turn")):
        place = f"Annotation on turn {row.turn.position}" if row.pk in readable else ""
        imported = () if row.instrument_id else ("code_set", "code", "coder")
        yield from (Copy(row, field, place) for field in ("text", "quoted", *imported))
        yield Copy(row, "draft", "")


def _in_studies(session: Session) -> Iterator[Copy]:
    for kept in session.rated_texts.all():
        yield Copy(kept, "turns", "", ("text", "label", "intention", "fields"))
    items = Item.objects.filter(Q(session=session) | Q(second_session=session))
    for item in items.select_related("part__instrument"):
        keys = _text_keys(asked(item.part))
        for duty in _held(Assignment.objects.filter(item=item)):
            yield Copy(duty, "draft", "", keys)
            yield Copy(duty, "flag", "")
        for rating in Rating.objects.filter(assignment__item=item):
            yield Copy(rating, "answers", "", keys)
        for verdict in ModelRating.objects.filter(item=item):
            yield Copy(verdict, "answers", "", keys)
        for decision in _held(Adjudication.objects.filter(item=item)):
            yield Copy(decision, "reason", "")


def _text_keys(definition: Definition) -> list[str]:
    return [question.key for question in definition.questions if isinstance(question, Text)]


def _held(rows: QuerySet[Any]) -> QuerySet[Any]:
    return rows.select_for_update(of=["self"], no_key=True) if connection.in_atomic_block else rows
