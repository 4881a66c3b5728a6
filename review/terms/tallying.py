"""Keeps each enrolment's tally in step with the released scores.

A term's pages read the tallies, so they cost the same however many sessions it has. A released
score never changes. What can change a tally is a release, a new date for a session, a deletion,
or an edit of the term, and each of those recounts in its own transaction.
"""

from collections import defaultdict
from collections.abc import Iterable
from uuid import UUID

from django.db.models import QuerySet

from counseling.models import Session
from review.models.instruments import Instrument
from review.models.supervision import Assessment
from review.models.terms import Enrolment, Term
from review.studies.blinding import hidden_sessions
from review.terms.tally import Score, Tally
from sage_web.accounts.models import Membership
from sage_web.locks import lock


def recount(trainee: Membership) -> None:
    """Recounts all of a trainee's terms. Call it in the transaction that made the change."""
    lock(trainee)
    for enrolment in trainee.enrolments.select_related("term__instrument"):
        enrolment.tally = _count(enrolment.term, enrolment.sessions()).model_dump(mode="json")
        enrolment.save(update_fields=["tally"])


def recount_therapist_of(session: Session) -> None:
    if session.therapist:
        recount(session.therapist)


def tallies(viewer: Membership, enrolments: Iterable[Enrolment]) -> dict[Enrolment, Tally]:
    """Each trainee's tally, counted afresh if a blinded study hides sessions from the viewer."""
    if hidden_sessions(viewer).exists():
        return {each: _count(each.term, each.sessions().visible_to(viewer)) for each in enrolments}
    return {each: Tally.model_validate(each.tally) for each in enrolments}


def released() -> QuerySet[Assessment]:
    return Assessment.objects.filter(released_at__isnull=False)


def counted(term: Term) -> QuerySet[Assessment]:
    """The released scores on any version of the term's instrument."""
    return released().filter(instrument__in=_versions(term))


def scores_by_session(
    term: Term, sessions: QuerySet[Session] | Iterable[Session]
) -> dict[UUID, list[Score]]:
    """Each session's scores. Of a supervisor's on two versions, the later one stands."""
    comparable = {each.pk: _comparable(term, each) for each in _versions(term)}
    rows = counted(term).filter(session__in=sessions).order_by("finished_at", "pk")
    found: defaultdict[UUID, dict[UUID, Score]] = defaultdict(dict)
    for session, author, instrument, answers, finished_at, released_at in rows.values_list(
        "session", "author", "instrument", "answers", "finished_at", "released_at"
    ):
        values = {k: answers[k] for k in comparable[instrument] if answers.get(k) is not None}
        found[session][author] = Score(author, values, finished_at, released_at)  # type: ignore[arg-type]
    return {session: list(by_author.values()) for session, by_author in found.items()}


def _count(term: Term, sessions: QuerySet[Session]) -> Tally:
    others = released().filter(session__in=sessions).exclude(instrument__in=_versions(term))
    return Tally.of(scores_by_session(term, sessions).values(), others.count())


def _versions(term: Term) -> QuerySet[Instrument]:
    return Instrument.objects.filter(team_id=term.team_id, slug=term.instrument.slug)


def _comparable(term: Term, version: Instrument) -> list[str]:
    """The keys of the term's competencies that this version asks on the same scale."""
    scales = {question.key: question.values for question in version.definition.likerts}
    return [each.key for each in term.competencies if scales.get(each.key) == each.values]
