"""The sessions that wait for a supervisor or a trainee, and where each one stands."""

from collections.abc import Iterable
from dataclasses import dataclass

from django import forms
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Subquery, When
from django.http import QueryDict

from counseling.engine.scoring.risk import URGENT
from counseling.models import Session
from review.annotating.listing import SessionRow, session_rows
from review.models.supervision import Assessment, ReviewRequest
from review.risks.flags import has_open_risk
from review.supervision import rules
from review.supervision.released import has_released_notes
from sage_web.accounts.models import Membership

FINISHED = Q(finished_at__isnull=False)
RELEASED = Q(released_at__isnull=False)
URGENT_RISK, OTHER_RISK, ASKED, UNSCORED, SETTLED = range(5)  # ranks in a supervisor's list


@dataclass(frozen=True)
class Entry:
    row: SessionRow
    scorable: bool
    started: bool
    finished: bool
    released: bool  # the viewer's own score
    self_rated: bool
    has_feedback: bool  # for the viewer
    request: ReviewRequest | None  # that waits for an answer


def supervised_sessions(
    supervisor: Membership, trainees: Iterable[Membership]
) -> QuerySet[Session]:
    """What waits for the supervisor, and then the rest, newest first.

    Open urgent risks lead, then other open flags, then requests for review, then sessions with no
    released score. Within each, what has waited longest comes first.
    """
    theirs = Session.objects.visible_to(supervisor).filter(
        Q(therapist__in=trainees) | Q(owner__in=trainees)
    )
    asked = _requests(supervisor).order_by("sent_at").values("sent_at")[:1]
    rank = Case(
        When(has_open_risk(*URGENT), then=URGENT_RISK),
        When(has_open_risk(), then=OTHER_RISK),
        When(Exists(_requests(supervisor)), then=ASKED),
        When(~_rated(RELEASED, author=supervisor) & Q(therapist__in=trainees), then=UNSCORED),
        default=SETTLED,
    )
    oldest = Case(When(rank__lt=SETTLED, then="date"))
    return theirs.alias(rank=rank, asked=Subquery(asked)).order_by(
        "rank", F("asked").asc(nulls_last=True), oldest, "-date", "created_at"
    )


def waiting_for_supervisor(
    supervisor: Membership, trainees: Iterable[Membership]
) -> QuerySet[Session]:
    """The sessions that wait for a supervisor, less those that the inbox lists as requests."""
    waiting = Q(rank__lt=SETTLED) & ~Q(rank=ASKED)
    return supervised_sessions(supervisor, trainees).filter(waiting)


class QueueFilter(forms.Form):
    show = forms.ChoiceField(
        required=False,
        choices=[
            ("", "All, waiting first"),
            ("waiting", "Waiting for me"),
            ("risk", "With an open risk flag"),
            ("asked", "Sent for review"),
            ("released", "Released by me"),
        ],
    )
    trainee = forms.ModelChoiceField(Membership.objects.none(), required=False, empty_label="Any")

    def __init__(self, data: QueryDict, *, supervisor: Membership) -> None:
        super().__init__(data)
        self.supervisor, self.trainees = supervisor, rules.trainees_of(supervisor)
        self.fields["trainee"].queryset = self.trainees.select_related("user")  # type: ignore[attr-defined]

    def sessions(self) -> QuerySet[Session]:
        """The matching sessions. An invalid filter picks none, and `errors` says why."""
        if not self.is_valid():
            return Session.objects.none()
        show, trainee = self.cleaned_data["show"], self.cleaned_data["trainee"]
        wanted = {
            "waiting": Q(rank__lt=SETTLED),
            "risk": has_open_risk(),
            "asked": Q(Exists(_requests(self.supervisor))),
            "released": Q(_rated(RELEASED, author=self.supervisor)),
        }
        theirs = supervised_sessions(self.supervisor, [trainee] if trainee else list(self.trainees))
        return theirs.filter(wanted.get(show, Q()))


def own_sessions(trainee: Membership) -> QuerySet[Session]:
    """The sessions that a trainee conducted, and any other of theirs that has had feedback."""
    mine = Q(therapist=trainee) | (Q(owner=trainee, therapist=None) & _has_feedback(trainee))
    return Session.objects.visible_to(trainee).filter(mine)


def waiting_for_trainee(trainee: Membership) -> QuerySet[Session]:
    """The sessions on which a trainee has yet to rate themselves."""
    conducted = Session.objects.visible_to(trainee).filter(therapist=trainee)
    return conducted.exclude(_rated(FINISHED, author=trainee))


def entries(viewer: Membership, sessions: Iterable[Session]) -> list[Entry]:
    """Builds the rows of one page of sessions."""
    if not (sessions := list(sessions)):
        return []
    states = Session.objects.filter(pk__in=[session.pk for session in sessions]).values_list(
        "pk",
        Exists(rules.trainees_of(viewer).filter(pk=OuterRef("therapist"))),
        _rated(author=viewer),
        _rated(FINISHED, author=viewer),
        _rated(RELEASED, author=viewer),
        _rated(FINISHED, author=F("session__therapist")),
        Exists(own_sessions(viewer).filter(_has_feedback(viewer), pk=OuterRef("pk"))),
    )
    by_id = {pk: state for pk, *state in states}
    requests = ReviewRequest.objects.visible_to(viewer).waiting().filter(session__in=sessions)
    asked = {request.session_id: request for request in requests}
    return [
        Entry(row, *by_id[row.session.pk], request=asked.get(row.session.pk))  # type: ignore[misc]
        for row in session_rows(viewer, sessions)
    ]


def _requests(supervisor: Membership) -> QuerySet[ReviewRequest]:
    theirs = ReviewRequest.objects.waiting().filter(author__in=supervisor.trainees.all())
    return theirs.filter(session=OuterRef("pk")).exclude(author=supervisor)


def _rated(*conditions: Q, **lookups: object) -> Exists:
    return Exists(Assessment.objects.filter(*conditions, session=OuterRef("pk"), **lookups))


def _has_feedback(trainee: Membership) -> Q:
    answered = trainee.review_requests.filter(session=OuterRef("pk"), answered_at__isnull=False)
    return Q(_rated(RELEASED)) | Q(has_released_notes(trainee)) | Q(Exists(answered))
