"""Reads a chat's new messages and writes its reply, in a thread that outlives any socket."""

import logging
import threading
from contextlib import closing, suppress
from uuid import UUID

from django.db import connection, transaction
from django.db.models import Q

from counseling.backends import build_counselor
from counseling.chat.asides import add_aside, stage_now
from counseling.chat.partners import PARTNERS
from counseling.chat.state import Claim, Interrupted, finish, notice_lapse, release_connection
from counseling.dialogues import (
    append,
    load_dialogue,
    scores_of,
    screening_scores,
    with_context,
)
from counseling.engine.counselor import Counselor, Cue, Message
from counseling.engine.dialogue import Dialogue
from counseling.engine.intentions import intention_named
from counseling.engine.safety import boundary_response
from counseling.engine.scoring.risk import Said
from counseling.engine.screening import Screening, screen
from counseling.language.hub import ModelError
from counseling.models import Chat, Score, Session, Turn
from counseling.models.chats import State, Work
from counseling.notes.actions import refresh_risk_events
from counseling.safety.crisis import answer_asides

logger = logging.getLogger(__name__)


def wake(chat_id: UUID) -> None:
    """Starts a responder on commit. Harmless if nothing is due, or another is already at it."""

    def run() -> None:
        with closing(connection):
            respond(chat_id)

    transaction.on_commit(threading.Thread(target=run, name="responder", daemon=True).start)


def release_claims() -> None:
    """Frees every claimed chat. A lone web process starts so, since their holder must be dead."""
    Chat.objects.filter(work=Work.CLAIMED).update(work=Work.DUE, claim=None)


def resume_chats() -> None:
    """Takes up what a dead process or an absent supervisor left, even if no page is open."""
    for chat in Chat.objects.filter(state=State.HELD).select_related("supervisor__user"):
        notice_lapse(chat)
    for chat_id in Chat.objects.claimable().values_list("pk", flat=True):
        wake(chat_id)


def respond(chat_id: UUID) -> None:
    """Claims the chat if work is due, and does it. A failure is stored, for the page to show."""
    waiting = Chat.objects.claimable().filter(pk=chat_id)
    with waiting.leased(work=Work.CLAIMED) as token, suppress(Interrupted):
        if not token:
            return
        claim = Claim(chat_id, token)
        try:
            _work(claim)
            return
        except Interrupted:
            raise
        except ModelError as failure:
            error = str(failure)[:500]
        except Exception as failure:
            logger.exception("The reply in chat %s failed", chat_id)
            error = f"An unexpected {type(failure).__name__} stopped the reply."
        with claim.changing() as chat:
            chat.fail(error)


def _work(claim: Claim) -> None:
    chat = Chat.objects.select_related("session").get(pk=claim.chat_id)
    if chat.partner:
        PARTNERS[chat.partner].answer(claim, chat)
        return
    # Every new message is screened before anything else can fail or take time.
    clients = chat.session.turns.filter(role=Turn.Role.CLIENT)
    unread = list(clients.filter(stage=None, position__gt=chat.heard_up_to))
    messages = list(zip(unread, try_screen(with_context(unread)), strict=True))
    diverted = chat.state != State.RUNNING or any(found and found.urgent for _, found in messages)
    with claim.changing() as chat:
        scores = [score for message in messages for score in screening_scores(*message)]
        Score.objects.bulk_create(scores, ignore_conflicts=True)
        _set_aside(chat, [(turn, found) for turn, found in messages if diverted or turn.aside])
        if chat.is_with_a_bot and unread:
            chat.heard_up_to = unread[-1].position
        if diverted:
            chat.rest()
            return
    session = chat.session
    counselor = build_counselor(
        session.scheme,
        team=session.team,
        in_chat=True,
        calibration=session.calibration,
        policy=session.policy,
        protocol=session.protocol,
    )
    for turn, screening in messages:
        if not turn.aside:
            _hear(claim, counselor, chat, turn, screening)
    _reply(claim, counselor, chat)


def try_screen(messages: list[Said]) -> list[Screening | None]:
    release_connection()
    try:
        return screen(messages)
    except Exception:
        logger.exception("The risk screen failed, so a message is shown as not screened")
        return [None] * len(messages)


def _set_aside(chat: Chat, messages: list[tuple[Turn, Screening | None]]) -> None:
    """Keeps these messages from the counselor, and gives them any fixed response that is due."""
    if not messages:
        return
    stage = stage_now(chat)
    Turn.objects.filter(pk__in=[turn.pk for turn, _ in messages]).update(stage=stage, aside=True)
    answer_asides(chat, [(turn, found.urgent if found else ()) for turn, found in messages])
    if chat.state == State.ENDED:
        refresh_risk_events(chat.session)


def _hear(
    claim: Claim, counselor: Counselor, chat: Chat, turn: Turn, screening: Screening | None
) -> None:
    message = Message(load_dialogue(chat.session), turn.text, screening, chat.hold)
    release_connection()
    [heard] = counselor.listen([message])
    with claim.changing() as locked:
        Turn.objects.filter(pk=turn.pk).update(stage=heard.stage, transition=heard.transition or "")
        scores = scores_of(turn, heard, counselor.scorer.version)
        Score.objects.bulk_create(scores, ignore_conflicts=True)
        if screening and (boundary := boundary_response(screening.risks)):
            add_aside(locked, Turn.Author.FIXED, boundary)


def _reply(claim: Claim, counselor: Counselor, chat: Chat) -> None:
    def show(sentence: str) -> None:
        with claim.changing() as locked:
            locked.draft.append(sentence)
        release_connection()

    dialogue = _told_to_a_bot(chat) if chat.is_with_a_bot else load_dialogue(chat.session)
    if chat.is_with_a_bot and not dialogue.unanswered:  # a chatbot never speaks first
        with claim.changing() as locked:
            locked.rest()
        return
    intention = intention_named(chat.next_intention)
    release_connection()
    [reply] = counselor.reply([Cue(dialogue, intention, tuple(chat.draft), chat.variation, show)])
    if isinstance(reply, ModelError):
        raise reply
    dialogue = dialogue.add(reply.utterance)
    with claim.changing() as locked:
        append(locked.session, reply.utterance)
        locked.draft = []
        locked.rest()
        if reply.utterance.intention:
            locked.next_intention = ""
        _note_model(locked.session, counselor.model.name)
        if dialogue.is_over:
            finish(locked)
            return
    counselor.read_ahead(dialogue)


def _note_model(session: Session, name: str) -> None:
    """Adds a model to those that the session names, where the setting has changed mid-session."""
    if name not in session.model.split(", "):
        room = getattr(Session._meta.get_field("model"), "max_length", None)
        session.model = f"{session.model}, {name}"[:room]  # PostgreSQL would refuse more
        session.save(update_fields=["model"])


def _told_to_a_bot(chat: Chat) -> Dialogue:
    """The conversation without what was set aside, or is yet to be screened."""
    passed = Q(role=Turn.Role.COUNSELOR) | Q(position__lte=chat.heard_up_to)
    turns = chat.session.turns.current().filter(passed, aside=False)
    return load_dialogue(chat.session, turns)
