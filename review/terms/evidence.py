"""The sessions and scores behind a cell of a term's tables."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet
from django.http import Http404, QueryDict

from counseling.models import Session
from review.instruments.schema import Likert
from review.models.terms import Enrolment, Term
from review.terms.reads import followed, sessions_of
from review.terms.standings import Cell
from review.terms.tally import Score, Scored, Tally
from review.terms.tallying import counted, scores_by_session, tallies
from sage_web.accounts.models import Membership


@dataclass(frozen=True)
class Line:
    supervisor: Membership
    score: Score
    values: list[int | None]  # of each competency that is shown


@dataclass(frozen=True)
class Evidence:
    """One trainee's scored sessions, or everyone's that one or two supervisors scored."""

    viewer: Membership
    term: Term
    members: Mapping[UUID, Membership]
    tallies: Mapping[Enrolment, Tally]
    enrolment: Enrolment | None
    supervisors: list[Membership]
    competency: Likert | None

    @classmethod
    def picked(cls, viewer: Membership, term: Term, query: QueryDict) -> Self:
        """The evidence that an address picks. Raises `Http404` unless it names a cell."""
        trainee, competency = query.get("trainee", ""), query.get("competency", "")
        members = term.team.members.select_related("user").in_bulk()
        competencies = {each.key: each for each in term.competencies}
        try:
            chosen = [members[pk] for pk in sorted(set(map(UUID, query.getlist("supervisor"))))]
            asked = competencies[competency] if competency else None
        except (KeyError, ValueError):
            raise Http404 from None
        enrolments = followed(viewer, term, trainee)
        found = tallies(viewer, enrolments)
        scorers = {pk for tally in found.values() for pk in tally.supervisors}
        if len(chosen) > 2 or any(each.pk not in scorers for each in chosen):
            raise Http404
        return cls(viewer, term, members, found, enrolments[0] if trainee else None, chosen, asked)

    @property
    def competencies(self) -> tuple[Likert, ...]:
        return (self.competency,) if self.competency else self.term.competencies

    @property
    def count(self) -> int:
        """The number of `sessions()`, without asking the database."""
        if len(self.supervisors) < 2:
            return sum(part.sessions for part in self._parts())
        first, second = (each.pk for each in self.supervisors)
        pairs = (tally.pairs.get(first, {}).get(second) for tally in self.tallies.values())
        return sum(pair.sessions for pair in pairs if pair)

    @property
    def cell(self) -> Cell | None:
        """The mean on the picked competency. Two supervisors have no mean in common."""
        if self.competency is None or len(self.supervisors) == 2:
            return None
        return Cell.of(self.term, self.competency, self._parts())

    def sessions(self) -> QuerySet[Session]:
        found = sessions_of(self.viewer, self.term, self.tallies)
        scores = counted(self.term).filter(session=OuterRef("pk"))
        by_each = [scores.filter(author=each) for each in self.supervisors]
        return found.filter(*map(Exists, by_each or [scores]))

    def rows(self, sessions: Iterable[Session]) -> list[tuple[Session, Membership, list[Line]]]:
        """Each of these sessions, with its trainee and its scores."""
        sessions = list(sessions)
        scores = scores_by_session(self.term, sessions)
        return [
            (each, self.members[each.therapist_id], self._lines(scores.get(each.pk, [])))
            for each in sessions
            if each.therapist_id
        ]

    def _lines(self, scores: Iterable[Score]) -> list[Line]:
        keys = [each.key for each in self.competencies]
        return [
            Line(self.members[score.supervisor], score, [score.values.get(key) for key in keys])
            for score in scores
            if not self.supervisors or self.members[score.supervisor] in self.supervisors
        ]

    def _parts(self) -> list[Scored]:
        if not self.supervisors:
            return list(self.tallies.values())
        pk = self.supervisors[0].pk
        return [tally.supervisors[pk] for tally in self.tallies.values() if pk in tally.supervisors]
