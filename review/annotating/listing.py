"""The rows of a list of sessions: their size, their risks, and where a search matched."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.core.paginator import Page, Paginator
from django.db.models import Count, Min, QuerySet, prefetch_related_objects
from django.utils.safestring import SafeString

from counseling.models import Score, Session, Turn
from counseling.phrases import find
from counseling.search import turns_with
from review.annotating.highlights import highlight
from review.models.annotations import Annotation
from review.risks.flags import flags_in
from sage_web.accounts.models import Membership

SNIPPET_MARGIN = 60
PAGES_AHEAD = 4


class SearchPaginator(Paginator[Any]):
    """Searches once, and only a few pages past the one asked for: it may read every turn."""

    def __init__(self, sessions: QuerySet[Session], per_page: int, asked: str | None) -> None:
        number = int(asked) if asked and asked.isdecimal() and len(asked) < 7 else 1
        self.most = (number + PAGES_AHEAD) * per_page
        super().__init__(list(sessions.values_list("pk", flat=True)[: self.most + 1]), per_page)
        self.has_more = self.count > self.most

    def page(self, number: int | str) -> Page[Any]:
        page = super().page(number)
        page.object_list = Session.objects.filter(pk__in=page.object_list)
        return page


@dataclass(frozen=True)
class Match:
    position: int
    snippet: SafeString


@dataclass(frozen=True)
class SessionRow:
    session: Session
    turns: int
    annotations: int
    risks: dict[str, bool]  # whether a flag for each is still open
    screened: bool  # some turn is
    unscreened: bool  # some turn should be, and is not
    match: Match | None


def session_rows(
    viewer: Membership, sessions: Iterable[Session], words: str = ""
) -> list[SessionRow]:
    """Builds the rows of one page of sessions, in the same few queries however many it holds."""
    sessions = list(sessions)
    prefetch_related_objects(sessions, "therapist__user", "owner__user", "case")
    turns = Turn.objects.current().filter(session__in=sessions)
    sizes = dict(turns.values_list("session").annotate(Count("pk")))
    annotations = Annotation.objects.visible_to(viewer).filter(turn__in=turns)
    annotated = dict(annotations.values_list("turn__session").annotate(Count("pk")))
    screenings = Score.objects.filter(turn__in=turns, kind=Score.Kind.RISK)
    unread = turns.screenable().exclude(pk__in=screenings.values("turn"))
    unscreened = set(unread.values_list("session", flat=True).order_by().distinct())
    screened = set(screenings.values_list("turn__session", flat=True).distinct())
    is_open: defaultdict[UUID, dict[str, bool]] = defaultdict(dict)
    for flag in flags_in(turns):
        risks = is_open[flag.session_id]
        risks[flag.risk] = risks.get(flag.risk) or not flag.decision
    matches = {}
    if words:
        said = turns_with(words).filter(session__in=sessions)
        firsts = dict(said.values_list("session").annotate(Min("position")))
        for turn in said.filter(position__in=firsts.values()):
            if turn.position == firsts.get(turn.session_id):
                matches[turn.session_id] = _match(turn, words)
    return [
        SessionRow(
            session=session,
            turns=sizes.get(session.pk, 0),
            annotations=annotated.get(session.pk, 0),
            risks=is_open[session.pk],
            screened=session.pk in screened,
            unscreened=session.pk in unscreened,
            match=matches.get(session.pk),
        )
        for session in sessions
    ]


def _match(turn: Turn, words: str) -> Match:
    start, end = find(turn.text, words) or (0, 0)
    before, after = turn.text[:start], turn.text[end:]
    if len(before) > SNIPPET_MARGIN:
        before = "…" + before[-SNIPPET_MARGIN:]
    if len(after) > SNIPPET_MARGIN:
        after = after[:SNIPPET_MARGIN] + "…"
    span = (len(before), len(before) + end - start)
    return Match(turn.position, highlight(before + turn.text[start:end] + after, [span]))
