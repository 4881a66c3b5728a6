"""What a rater may see: bare turns in the study, and none of its sessions elsewhere."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Exists, Q, QuerySet

from counseling.markdown import as_shown
from counseling.models import Session, Turn
from counseling.reads import record_view
from review.models.corrections import RatedText
from review.models.studies import Assignment, Item, Part, Rater, Study
from sage_web.accounts.models import Membership

_HEADINGS: dict[str, list[str]] = {
    Part.Unit.SESSION: ["Conversation"],
    Part.Unit.SEGMENT: ["Excerpt"],
    Part.Unit.REPLY: ["The conversation up to the reply"],
    Part.Unit.PAIR: ["Earlier excerpt", "Later excerpt"],
    Part.Unit.COMPARISON: ["Session A", "Session B"],
}


@dataclass(frozen=True)
class Passage:
    """All that a rating page is given of a session, so that a template cannot leak the rest."""

    heading: str
    context: str
    turns: list[tuple[str, str]]  # role and text

    @property
    def texts(self) -> list[str]:
        """The turns as shown. Every counselor's Markdown is rendered, so no asterisk tells."""
        return [
            as_shown(text) if role == Turn.Role.COUNSELOR else text for role, text in self.turns
        ]


def passages(item: Item, *, swapped: bool = False) -> list[Passage]:
    """An item's text as a rater reads it. A session itself is loaded only for its context."""
    part = item.part
    slices = [
        (item.session_id, slice(item.start, item.stop)),
        (item.second_session_id, slice(item.second_start, item.second_stop)),
    ]
    if part.unit == Part.Unit.COMPARISON and swapped:
        slices.reverse()
    shown: list[Passage] = []
    for heading, (session, span) in zip(_HEADINGS.get(part.unit, []), slices, strict=False):
        with_context = part.show_context and not (part.unit == Part.Unit.PAIR and shown)
        context = Session.objects.get(pk=session).context if session and with_context else ""
        shown.append(Passage(heading, context, _as_rated(part, session, span)))
    return shown


def _as_rated(part: Part, session_id: UUID | None, span: slice) -> list[tuple[str, str]]:
    """The turns as they stood when the study opened, whatever has been corrected since."""
    kept = RatedText.objects.filter(study=part.study_id, session=session_id)
    turns = Turn.objects.current().filter(session=session_id).annotate(is_kept=Exists(kept))
    rows = list(turns.values_list("role", "text", "is_kept")[span])
    if (not rows or rows[0][2]) and (rated := kept.first()):
        return [(turn["speaker"], turn["text"]) for turn in rated.turns[span]]
    return [(role, text) for role, text, _ in rows]


def show_passages(viewer: Membership, item: Item, *, swapped: bool = False) -> list[Passage]:
    record_view(viewer, item.session_id, item.second_session_id, action="session.view_in_study")
    return passages(item, swapped=swapped)


def hidden_sessions(viewer: Membership) -> QuerySet[Session]:
    """Sessions to keep from a rater who holds another role, until they finish the study.

    A session with a risk alert is never hidden: safety comes before blinding.
    """
    waiting = Assignment.objects.filter(submissions=0, rater__member=viewer)
    rating = Rater.objects.blind().filter(
        pk__in=waiting.values("rater"), study__state=Study.State.OPEN, study__hide_sessions=True
    )
    items = Item.objects.filter(assignments__rater__in=rating)
    theirs = Q(pk__in=items.values("session")) | Q(pk__in=items.values("second_session"))
    return Session.objects.filter(theirs, has_alert=False)


def why_withheld(viewer: Membership, study: Study) -> str:
    """Why a lead may not see this study's answers session by session, or nothing if they may."""
    if hidden := study.sessions.exclude(pk__in=Session.objects.visible_to(viewer)).count():
        return (
            f"You are rating {hidden} of this study's sessions blind in another study. "
            "Finish there first, or ask a colleague."
        )
    return ""
