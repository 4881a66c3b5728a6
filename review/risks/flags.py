"""Finds the risks that the screen or a person has flagged, and whether each is still open."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from counseling.engine.scoring.risk import URGENT, Risk
from counseling.models import Score, Session, Turn
from review.models.marks import Mark
from review.models.risks import ClosedFlag, RiskDecision

# A person is the counselor. The screen's other categories are about what a chatbot must not do.
_COUNSELED_BY_A_PERSON = Q(turn__session__therapist__isnull=False) | Q(
    turn__session__source=Session.Source.IMPORTED, turn__session__scheme="", turn__session__model=""
)


@dataclass(frozen=True)
class Flag:
    session_id: UUID
    turn_id: int
    risk: Risk
    by_screen: bool
    decision: RiskDecision | None  # that closed it

    @property
    def key(self) -> str:
        return f"{self.turn_id}-{self.risk}"


def risks_that_apply(session: Session) -> list[Risk]:
    is_generated = session.source != Session.Source.IMPORTED or session.scheme or session.model
    is_chatbot = is_generated and not session.therapist_id
    return [risk for risk in Risk if is_chatbot or risk in URGENT]


def flags_in(turns: QuerySet[Turn]) -> list[Flag]:
    """The turns' risk flags, in the order of `Risk` and then of the turns' ids."""
    screened = _screened().filter(turn__in=turns).annotate(by_person=_COUNSELED_BY_A_PERSON)
    found = {
        (session, turn, risk): True
        for session, turn, risks, by_person in screened.values_list(
            "turn__session", "turn", "risks", "by_person"
        )
        for risk in risks
        if risk in URGENT or not by_person
    }
    marks = Mark.objects.filter(turn__in=turns, holds=True, subject__in=list(Risk))
    for key in marks.values_list("turn__session", "turn", "subject"):
        found.setdefault(key, False)
    closed = ClosedFlag.objects.filter(turn__in=turns).select_related("decision__closed_by__user")
    decisions = {(each.turn_id, each.risk): each.decision for each in closed} if found else {}
    flags = (
        Flag(session, turn, Risk(risk), by_screen, decisions.get((turn, risk)))
        for (session, turn, risk), by_screen in found.items()
    )
    return sorted(flags, key=lambda flag: (list(Risk).index(flag.risk), flag.turn_id))


def has_open_risk(*risks: str) -> Q:
    return has_risk(*risks, only_open=True)


def has_risk(*risks: str, only_open: bool = False) -> Q:
    """True of a session flagged for one of these, or any. Closed flags count unless `only_open`."""
    risks = risks or tuple(Risk)

    def counts(risk: object) -> Q:
        closed = ClosedFlag.objects.filter(turn=OuterRef("turn"), risk=risk)
        return ~Q(Exists(closed)) if only_open else Q()

    # SQLite cannot ask what a JSON list contains, but both databases can search its text.
    named = (
        Q(risks__icontains=f'"{risk}"')
        & counts(risk)
        & (Q() if risk in URGENT else ~_COUNSELED_BY_A_PERSON)
        for risk in risks
    )
    screened = _screened().filter(Q(*named, _connector=Q.OR))
    seen = Mark.objects.filter(counts(OuterRef("subject")), holds=True, subject__in=risks)
    # From the few flags to their sessions, which is quicker than reading each session's turns.
    return Q(pk__in=screened.values("turn__session").union(seen.values("turn__session"), all=True))


def _screened() -> QuerySet[Score]:
    return Score.objects.filter(kind=Score.Kind.RISK, flagged=True)
