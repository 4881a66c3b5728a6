"""A term's tables as CSV. None holds a session's title or words, or anyone's comments."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.utils import timezone

from counseling.models import Turn
from counseling.templatetags.risk import risk_label
from counseling.textfiles import csv_text
from review.models.terms import Evaluation, Term
from review.risks.flags import flags_in
from review.terms import attention, hours
from review.terms.reads import followed, sessions_of
from review.terms.scorers import scoring
from review.terms.standings import standings
from review.terms.tallying import released
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission

Rows = Iterator[Sequence[object]]


@dataclass(frozen=True)
class Table:
    label: str
    rows: Callable[[Membership, Term], Rows]  # the header first
    needs: Permission = Permission.VIEW_SESSIONS


def export_table(*, actor: Membership, term: Term, name: str) -> str:
    """Exports a table, with the rows of the trainees whom the actor may follow."""
    table = TABLES[name]
    actor.require(table.needs)
    if not Term.objects.visible_to(actor).contains(term):
        raise PermissionDenied
    audit.record(actor, "term.export", term, table=name)
    rows = table.rows(actor, term)
    return csv_text([*map(str, next(rows))], rows)


def _who(member: Membership) -> tuple[str, str]:
    """A member's name and username, since two people can share a name."""
    return str(member), member.user.username


def _yes(answer: bool | None) -> str:
    return "" if answer is None else "yes" if answer else "no"


def _competencies(viewer: Membership, term: Term) -> Rows:
    yield "trainee username competency mean sessions pass_level meets_level".split()
    for standing in standings(viewer, term):
        for cell in standing.cells:
            yield (
                *_who(standing.enrolment.trainee),
                *(cell.competency.text, cell.mean, cell.sessions, term.pass_level),
                _yes(None if cell.mean is None else not cell.is_below),
            )


def _trainees(viewer: Membership, term: Term) -> Rows:
    yield (
        "trainee username scored_sessions competencies_below_level client_minutes "
        "supervision_minutes overdue_reviews sessions_with_open_risk evaluation"
    ).split()
    for each in standings(viewer, term):
        yield (
            *_who(each.enrolment.trainee),
            *(each.tally.sessions, sum(cell.is_below for cell in each.cells)),
            *(each.minutes.client, each.minutes.supervision),
            *(each.overdue_reviews, each.open_risks),
            each.evaluation.label if each.evaluation else "Not begun",
        )


def _scores(viewer: Membership, term: Term) -> Rows:
    """The scores on any instrument. An answer of “not applicable” has a row with no value."""
    yield (
        "trainee username session session_date supervisor supervisor_username released_at "
        "instrument version competency score"
    ).split()
    members = {each.pk: _who(each) for each in term.team.members.select_related("user")}
    instruments = term.team.instruments.in_bulk()
    sessions = sessions_of(viewer, term, followed(viewer, term))
    scores = released().filter(session__in=sessions).order_by("session__date", "session", "pk")
    for trainee, session, date, author, instrument, answers, released_at in scores.values_list(
        *("session__therapist", "session", "session__date"),
        *("author", "instrument", "answers", "released_at"),
    ):
        version = instruments[instrument]
        about = (*members[trainee], session, date, *members[author], _time(released_at))
        for each in version.definition.likerts:
            if each.key in answers:
                yield *about, version.title, version.version, each.text, answers[each.key]


def _hours(viewer: Membership, term: Term) -> Rows:
    yield "trainee username date client_minutes supervision_minutes".split()
    enrolments = followed(viewer, term)
    trainees = {each.trainee_id: _who(each.trainee) for each in enrolments}
    for entry in hours.logged_in(term, enrolments).reverse():
        yield (
            *trainees[entry.trainee_id],
            entry.date,
            entry.client_minutes,
            entry.supervision_minutes,
        )


def _overdue(viewer: Membership, term: Term) -> Rows:
    yield "trainee username session session_date sent_at supervisors".split()
    late = attention.overdue(viewer, term, followed(viewer, term))
    for each in late.prefetch_related("session", "author__user", "author__supervisors__user"):
        supervisors = "; ".join(map(str, each.author.supervisors.all()))
        yield (
            *_who(each.author),
            each.session_id,
            each.session.date,
            _time(each.sent_at),
            supervisors,
        )


def _risks(viewer: Membership, term: Term) -> Rows:
    yield "trainee username session session_date risk turns".split()
    enrolments = followed(viewer, term)
    trainees = {each.trainee_id: _who(each.trainee) for each in enrolments}
    sessions = list(attention.at_risk(viewer, term, enrolments))
    flags = flags_in(Turn.objects.current().filter(session__in=sessions))
    still_open: defaultdict[UUID, Counter[str]] = defaultdict(Counter)
    for flag in flags:
        if not flag.decision:
            still_open[flag.session_id][flag.risk] += 1
    for session in sessions:
        for risk, turns in still_open[session.pk].items():
            assert session.therapist_id
            yield *trainees[session.therapist_id], session.pk, session.date, risk_label(risk), turns


def _evaluations(viewer: Membership, term: Term) -> Rows:
    """The evaluations as they were signed."""
    yield (
        "trainee username competency rating pass_level meets_level client_minutes "
        "supervision_minutes supervisor supervisor_signed_at trainee_signed_at"
    ).split()
    enrolments = followed(viewer, term)
    signed = Evaluation.objects.filter(enrolment__in=enrolments).exclude(
        state=Evaluation.State.DRAFT
    )
    documents = {each.enrolment_id: each.document for each in signed}
    for enrolment in enrolments:
        if (document := documents.get(enrolment.pk)) and (first := document.supervisor_signature):
            second = document.trainee_signature
            for rating in document.ratings:
                yield (
                    *(document.trainee, enrolment.trainee.user.username),
                    *(rating.competency, rating.value, document.pass_level),
                    _yes(rating.meets_level),
                    *(document.client_minutes, document.supervision_minutes),
                    *(first.name, _time(first.at), _time(second.at if second else None)),
                )


def _supervisors(viewer: Membership, term: Term) -> Rows:
    yield "supervisor username trainees competency mean sessions".split()
    for scorer in scoring(viewer, term).scorers:
        about = (*_who(scorer.supervisor), scorer.trainees)
        yield *about, "All", scorer.mean, scorer.sessions
        yield from ((*about, c.competency.text, c.mean, c.sessions) for c in scorer.cells)


def _pairs(viewer: Membership, term: Term) -> Rows:
    yield "higher lower trainees sessions not_blind difference interval_low interval_high".split()
    for pair in scoring(viewer, term).pairs:
        yield (
            *(str(pair.higher), str(pair.lower), pair.trainees, pair.sessions, pair.not_blind),
            *(pair.difference, *(pair.interval or (None, None))),
        )


def _time(at: datetime | None) -> str:
    return timezone.localtime(at).isoformat(timespec="seconds") if at else ""


TABLES = {
    "trainees": Table("Trainees", _trainees),
    "competencies": Table("Competencies", _competencies),
    "scores": Table("Every released score", _scores),
    "hours": Table("Logged hours", _hours),
    "overdue": Table("Overdue reviews", _overdue),
    "risks": Table("Open risks", _risks),
    "evaluations": Table("Signed evaluations", _evaluations),
    "supervisors": Table("Supervisors’ means", _supervisors, Permission.DIRECT),
    "supervisor-pairs": Table("Supervisors on the same sessions", _pairs, Permission.DIRECT),
}
