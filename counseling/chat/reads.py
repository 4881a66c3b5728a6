"""Who may open a live chat, and what its page shows."""

from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from django.db.models import QuerySet
from django.template.loader import render_to_string

from counseling.chat.partners import PARTNERS
from counseling.dialogues import load_dialogue
from counseling.engine.intentions import load_intentions
from counseling.models import Alert, Chat, CrisisResources, Score, Session, Turn
from counseling.safety.calling import reach
from counseling.safety.crisis import may_close, other_supervisors
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission

REGIONS = ("turns", "rail", "status", "controls", "alerts", "alert_note")


def chats_open_to(viewer: Membership) -> QuerySet[Chat]:
    """The member's own chats, and for a supervisor those that they may read."""
    sessions = Session.objects.visible_to(viewer)
    if not viewer.can(Permission.SUPERVISE):
        sessions = sessions.filter(owner=viewer)
    return Chat.objects.filter(session__in=sessions).select_related(
        "session__owner__user", "supervisor__user"
    )


@dataclass(frozen=True)
class ShownTurn:
    turn: Turn
    opens_stage: bool
    goal: Score | None
    risk: Score | None
    tries: int  # the counselor's replies in the stage so far


def page_context(viewer: Membership, chat: Chat) -> dict[str, Any]:
    session = chat.session
    turns = list(
        session.turns.select_related("written_by__user").prefetch_related("scores", "overrides")
    )
    dialogue = load_dialogue(session)
    endings = {u.stage: u.transition for u in dialogue.turns if u.transition}
    is_owner = session.owner_id == viewer.pk
    alerts = Alert.objects.filter(turn__session=session)
    return {
        "chat": chat,
        "session": session,
        "counselor": session.scheme if chat.is_with_a_bot else "DeepSAGE",
        "rows": _rows(turns),
        "next_position": len(turns) + 1,
        "stage": dialogue.stage,
        "draft_opens_stage": all(turn.stage != dialogue.stage.number for turn in turns),
        "rail": [(stage, endings.get(stage.number, "")) for stage in dialogue.protocol.stages],
        "current": dialogue.stage if session.in_progress and not dialogue.is_closing else None,
        "intentions": load_intentions(),
        "resources": CrisisResources.of(session.team),
        "alerts": alerts.visible_to(viewer).select_related("turn", "closed_by__user"),
        # These are called only where a template uses them.
        "open_alert": cache(alerts.visible_to(viewer).open().first),
        "may_close": partial(may_close, viewer, session),
        "is_alerted": alerts.open().exists,
        "reach": cache(partial(reach, chat)),
        "is_supervised": other_supervisors(session).exists,
        "is_owner": is_owner,
        "has_floor": chat.supervisor_id == viewer.pk,
        "may_write": session.in_progress and (is_owner or chat.supervisor_id == viewer.pk),
    }


def layout(chat: Chat) -> tuple[str, tuple[str, ...]]:
    """The folder of the page's templates, and the parts of it that a socket sends."""
    if partner := PARTNERS.get(chat.partner):
        return partner.templates, partner.regions
    return "counseling/chat", REGIONS


def snapshot(viewer: Membership, chat: Chat) -> dict[str, Any]:
    """All that a socket sends: the parts of the page, and which messages are safely stored."""
    context = page_context(viewer, chat)
    mine = [row.turn for row in context["rows"] if row.turn.written_by_id == viewer.pk]
    folder, regions = layout(chat)
    return {
        "regions": {name: render_to_string(f"{folder}/{name}.html", context) for name in regions},
        "stored": [str(turn.message_id) for turn in mine],
        "mayWrite": context["may_write"],
    }


def _rows(turns: list[Turn]) -> list[ShownTurn]:
    rows, stage, tries = [], None, 0
    for turn in turns:
        scores = {score.kind: score for score in turn.scores.all()}
        opens_stage = turn.stage not in (None, stage)
        if opens_stage:
            stage, tries = turn.stage, 0
        tries += turn.role == Turn.Role.COUNSELOR and not turn.aside and not turn.replaced
        rows.append(ShownTurn(turn, opens_stage, scores.get("goal"), scores.get("risk"), tries))
    return rows
