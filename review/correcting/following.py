"""Finds what a page meant, when the transcript has been corrected since the page was drawn.

Such a page names its revision in each save, as `?revision=N`. With none, it shows the import.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import takewhile

from django import forms
from django.core.exceptions import BadRequest, ValidationError
from django.db import transaction
from django.db.models import Max
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from pydantic import TypeAdapter

from counseling.models import Session, Turn
from review.models.corrections import Revision
from review.transcripts.steps import Place, Span, Step, settle
from sage_web.drafts import JOINERS, Changes
from sage_web.locks import lock

STEPS = TypeAdapter(list[Step])
REDACTED_SINCE = "A name has been redacted since this page was opened. Reload it."


def latest_revision(session: Session) -> int:
    number: int = session.revisions.aggregate(last=Max("number", default=0))["last"]
    return number


def revision_of(session: Session, turns: Iterable[Turn]) -> int:
    """The revision that these turns show, even if another has come since they were read."""
    last = max((turn.revision or 0 for turn in turns), default=0)
    later = session.revisions.filter(number__gt=last)
    return last + len(list(takewhile(lambda revision: not revision.steps, later)))


def revision_in(request: HttpRequest) -> int:
    field = forms.IntegerField(min_value=0, max_value=2**31 - 1, required=False)
    try:
        return field.clean(request.GET.get("revision")) or 0
    except ValidationError:
        raise BadRequest("The address has no such revision.") from None


@dataclass(frozen=True)
class Since:
    """The revisions that a page has not seen. False if there are none."""

    session: Session
    shown: int  # the page's own
    revisions: Sequence[Revision]

    @classmethod
    def revision(cls, session: Session, number: int) -> "Since":
        return cls(session, number, list(session.revisions.filter(number__gt=number)))

    def __bool__(self) -> bool:
        return bool(self.revisions)

    @property
    def latest(self) -> int:
        return self.shown + len(self.revisions)

    @property
    def has_redaction(self) -> bool:
        return any(revision.is_redaction for revision in self.revisions)

    def turn_at(self, position: int, span: Span | None = None) -> tuple[Turn, Span | None]:
        """Where the words that the page showed there are now. Raises Http404."""
        place = Place(position, span)
        for step in self._steps():
            place = step.move(place)
        turn = get_object_or_404(self.session.turns, position=place.position)
        return turn, settle(turn.text, place.span) if self and place.span else place.span

    def positions(self, shown: Iterable[int]) -> list[int]:
        """The positions of the turns that now hold the words of these."""
        positions = set(shown)
        for step in self._steps():
            positions = {heir for position in positions for heir in step.heirs(position)}
        return sorted(positions)

    def kin(self, turn_id: int) -> set[int]:
        """The ids of this turn and of all that have exchanged words with it, some now gone."""
        linked = defaultdict(set)
        for one, other in (link for revision in self.revisions for link in revision.links):
            linked[one].add(other)
            linked[other].add(one)
        found, waiting = set(), {turn_id}
        while waiting:
            found.add(member := waiting.pop())
            waiting |= linked[member] - found
        return found

    def refuse_redacted(self, changes: Changes) -> None:
        """Refuses a text that was open during a redaction, and would put the name back."""
        if self.has_redaction and any(change.kind in JOINERS for change in changes.values()):
            raise ValidationError(REDACTED_SINCE)

    def _steps(self) -> list[Step]:
        return [step for each in self.revisions for step in STEPS.validate_python(each.steps)]


@contextmanager
def since_page(request: HttpRequest, session: Session) -> Iterator[Since]:
    """A transaction in which nobody corrects the session, for a save that points into it."""
    with transaction.atomic():
        lock(session)
        yield Since.revision(session, revision_in(request))
