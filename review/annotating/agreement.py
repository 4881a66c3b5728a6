"""How far coders agree on the codes that they gave to turns."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from heapq import nsmallest

from django.db.models import Count, QuerySet

from counseling.models import Session, Turn
from counseling.reads import record_view
from review.analysis.agreement import Agreement, Coefficient, Judgment, Level, measure_agreement
from review.models.annotations import POSTED, Annotation
from sage_web.accounts.models import Membership

MAX_CODES_LISTED = 30
MAX_DISPUTES_LISTED = 20

# The codes that each coder gave to each turn. A coder who left a turn alone is absent from it.
Codings = Mapping[int, Mapping[Hashable, set[str]]]


@dataclass(frozen=True)
class CodeAgreement:
    code: str
    uses: int
    alpha: Coefficient


@dataclass(frozen=True)
class Dispute:
    turn: Turn
    votes: list[tuple[str, int]]


@dataclass(frozen=True)
class Report:
    sessions: QuerySet[Session]  # those that it counts
    withheld: QuerySet[Session]  # those that it leaves out
    overall: Agreement
    codes: list[CodeAgreement]
    disputes: list[Dispute]


def given_codes(viewer: Membership, sessions: QuerySet[Session]) -> QuerySet[Annotation]:
    return Annotation.objects.visible_to(viewer).filter(
        kind=Annotation.Kind.CODE, turn__session__in=sessions, from_suggestion=False
    )


def code_sets(codes: QuerySet[Annotation]) -> list[str]:
    """The code sets' names, the most used first."""
    ranked = codes.values_list("code_set").annotate(uses=Count("pk")).order_by("-uses", "code_set")
    return [name for name, _ in ranked]


def report(viewer: Membership, sessions: QuerySet[Session], code_set: str) -> Report:
    """Measures coders' agreement. A span's code counts for its turn; an accepted suggestion never.

    A session counts with all of its codes or not at all, so the same sessions give every reader
    the same figures, and no figure gives away a code that has not been released.
    """
    every = Annotation.objects.filter(POSTED, code_set=code_set, turn__session__in=sessions)
    every = every.filter(from_suggestion=False)
    readable = given_codes(viewer, sessions).filter(code_set=code_set)
    withheld = set(every.exclude(pk__in=readable).values_list("turn__session", flat=True))
    codes = readable.exclude(turn__session__in=withheld)
    codings: defaultdict[int, defaultdict[Hashable, set[str]]]
    codings = defaultdict(lambda: defaultdict(set))
    uses: Counter[str] = Counter()
    for turn, author, coder, code in codes.values_list("turn", "author", "coder", "code"):
        codings[turn][author or coder].add(code)
        uses[code] += 1
    return Report(
        sessions=Session.objects.filter(pk__in=codes.values("turn__session")),
        withheld=Session.objects.filter(pk__in=withheld),
        overall=_measure(codings),
        codes=[
            CodeAgreement(code, count, _measure(codings, code).alpha)
            for code, count in uses.most_common(MAX_CODES_LISTED)
        ],
        disputes=_disputes(viewer, codings),
    )


def _name(codes: set[str]) -> str:
    return " + ".join(sorted(codes))


def _measure(codings: Codings, code: str | None = None) -> Agreement:
    """Agreement on each coder's whole set of codes for a turn, or on whether it holds `code`."""
    judgments = (
        Judgment(turn, coder, _name(given) if code is None else str(code in given))
        for turn, coders in sorted(codings.items())
        for coder, given in coders.items()
    )
    return measure_agreement(judgments, Level.NOMINAL)


def _disputes(viewer: Membership, codings: Codings) -> list[Dispute]:
    """The turns whose most common coding has the smallest share."""
    votes = {turn: Counter(map(_name, coders.values())) for turn, coders in codings.items()}
    shares = [(max(v.values()) / v.total(), turn) for turn, v in votes.items() if len(v) > 1]
    worst = [turn for _, turn in nsmallest(MAX_DISPUTES_LISTED, shares)]
    turns = Turn.objects.select_related("session").in_bulk(worst)
    record_view(viewer, *(turn.session_id for turn in turns.values()), action="session.excerpt")
    return [Dispute(turns[pk], votes[pk].most_common()) for pk in worst]
