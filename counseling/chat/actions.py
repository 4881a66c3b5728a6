"""What the owner of a chat can do in it."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from uuid import UUID

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils import timezone

from counseling.backends import build_counselor
from counseling.chat.asides import add_aside, interrupt
from counseling.chat.responder import wake
from counseling.chat.state import changing, finish
from counseling.dialogues import add_turn, load_dialogue, to_session
from counseling.engine.intentions import intention_named
from counseling.engine.safety import moving_on
from counseling.engine.schemes import DEEPSAGE
from counseling.engine.utterances import Transition
from counseling.models import Alert, Chat, Override, Session, Turn
from counseling.models.chats import State, Work
from counseling.safety.crisis import mark_read, require_seen
from sage_web.accounts import audit
from sage_web.accounts.models import Membership, Team
from sage_web.accounts.roles import Permission

MAX_MESSAGE_CHARACTERS = 20_000
MAX_TURNS_A_MINUTE = 60
MAX_TURNS = 2_000


@transaction.atomic
def start_chat(*, actor: Membership, title: str = "", scheme: str = DEEPSAGE) -> Session:
    """Starts a chat with DeepSAGE, which speaks first, or with the bot of that name."""
    actor.require(Permission.CHAT)
    if scheme != DEEPSAGE and scheme not in bots_in_chat(actor.team):
        raise ValidationError("That bot is not open to chats.")
    counselor = build_counselor(scheme, team=actor.team)
    session = to_session(
        counselor.described(counselor.begin(secrets.randbits(31))),
        team=actor.team,
        owner=actor,
        source=Session.Source.CHAT,
        title=title or f"Chat of {timezone.localtime():%d %B %Y, %H:%M}",
        scheme=scheme,
        in_progress=True,
    )
    session.save()
    Chat.objects.create(session=session, work=Work.DUE)
    audit.record(actor, "chat.start", session)
    wake(session.pk)
    return session


def bots_in_chat(team: Team) -> list[str]:
    """The names of the bots whose server may read the team's sessions."""
    allowed = set(team.allowed_hosts.values_list("host", flat=True))
    return [bot.scheme for bot in team.bots.all() if bot.host in allowed]


def send_message(*, actor: Membership, session: Session, message_id: UUID, text: str) -> None:
    """Stores a message from the owner, or from the supervisor who has taken over.

    A message that arrives twice is stored once. A client's is kept even after the end.
    """
    text = text.strip()
    with changing(session.pk) as chat:
        if session.turns.filter(message_id=message_id, written_by=actor).exists():
            return
        _check_limits(session, text)
        origin = {"written_by": actor, "message_id": message_id}
        if actor == chat.supervisor:
            mark_read(chat, add_aside(chat, Turn.Author.SUPERVISOR, text, **origin).position)
            chat.attended_at, chat.waiting_since = timezone.now(), None
        else:
            _require_owner(
                actor, session, "You are not holding this chat. Take over to write in it."
            )
            if chat.partner and chat.state == State.ENDED:
                raise ValidationError("This session has ended.")
            ask_for_reply(chat)
            role = Turn.Role.COUNSELOR if chat.partner else Turn.Role.CLIENT
            add_turn(session, role=role, text=text, aside=chat.state != State.RUNNING, **origin)
            chat.variation = 0
            if chat.state == State.HELD:
                chat.waiting_since = chat.waiting_since or timezone.now()
        audit.record(actor, "chat.message", session)


def _check_limits(session: Session, text: str) -> None:
    if not text or "\0" in text:
        raise ValidationError("A message needs some text, and no null characters.")
    if len(text) > MAX_MESSAGE_CHARACTERS:
        raise ValidationError(f"A message can have at most {MAX_MESSAGE_CHARACTERS:,} characters.")
    if session.turns.count() >= MAX_TURNS:
        raise ValidationError(f"A chat can have at most {MAX_TURNS:,} turns. Start a new one.")
    minute_ago = timezone.now() - timedelta(minutes=1)
    if session.turns.filter(created_at__gt=minute_ago).count() >= MAX_TURNS_A_MINUTE:
        raise ValidationError(
            "That is too many messages in a minute. Wait a moment and send again."
        )


def retry_reply(*, actor: Membership, session: Session) -> None:
    """Asks again for a reply that failed. It goes on from the last sentence that was shown."""
    with _as_owner(actor, session, "chat.retry") as chat:
        if chat.work == Work.FAILED:
            chat.variation += 1
            chat.ask()
            wake(chat.pk)


def steer(*, actor: Membership, session: Session, kind: str, intention: str = "") -> None:
    with _as_owner(actor, session, f"chat.{kind}") as chat:
        last = session.turns.in_protocol().last()
        if not chat.can_be_steered:
            raise ValidationError("Wait until the counselor has replied.")
        match kind:
            case Override.Kind.ADVANCE:
                last = _move_on(chat, last)
            case _ if last is None or (kind == Override.Kind.ANOTHER and chat.work == Work.FAILED):
                raise ValidationError("The counselor has not replied. Try again first.")
            case Override.Kind.INTENTION if not intention or intention_named(intention):
                chat.next_intention = intention
            case Override.Kind.HOLD | Override.Kind.RELEASE:
                chat.hold = kind == Override.Kind.HOLD
            case Override.Kind.ANOTHER:
                _write_again(chat, last)
            case _:
                raise ValidationError("That is not a way to steer the counselor.")
        chosen = intention if kind == Override.Kind.INTENTION else ""
        Override.objects.create(turn=last, member=actor, kind=kind, intention=chosen)


def _move_on(chat: Chat, last: Turn | None) -> Turn:
    """Ends the stage, and returns its last turn."""
    dialogue = load_dialogue(chat.session)
    chat.hold, chat.variation = False, 0
    ask_for_reply(chat)
    if last is None or (last.transition and not dialogue.is_closing):
        # The stage's opening failed, and only a turn can record that a stage has ended.
        last = add_turn(
            chat.session,
            role=Turn.Role.COUNSELOR,
            author=Turn.Author.FIXED,
            text=moving_on(),
            stage=dialogue.stage.number,
        )
    last.transition = last.transition or Transition.MANUAL
    last.save(update_fields=["transition"])
    return last


def _write_again(chat: Chat, reply: Turn) -> None:
    """Asks for the reply again, with its chosen intention unless another has been chosen since."""
    earlier = chat.session.turns.filter(position__lt=reply.position)
    used = earlier.current().exclude(intention="").last()  # any choice that came before it
    choices = Override.objects.filter(
        kind=Override.Kind.INTENTION,
        turn__in=earlier.filter(position__gte=used.position if used else 0),
    )
    if not chat.next_intention and (choice := choices.last()):
        chat.next_intention = choice.intention
    reply.replaced = True
    reply.save(update_fields=["replaced"])
    chat.variation += 1
    ask_for_reply(chat)


def dispute_flag(*, actor: Membership, session: Session, up_to: int) -> None:
    """Resumes a chat whose owner says that the flag was a misunderstanding. The alert stays."""
    with _as_owner(actor, session, "chat.dispute") as chat:
        if chat.state == State.PAUSED:
            require_seen(chat, up_to)
            alerts = Alert.objects.open().filter(turn__session=session, disputed_at=None)
            alerts.update(disputed_at=timezone.now())
            chat.enter(State.RUNNING)
            ask_for_reply(chat)


def end_chat(*, actor: Membership, session: Session) -> None:
    with _as_owner(actor, session, "chat.end") as chat:
        if chat.state != State.ENDED:
            ask_for_reply(chat)  # none is written, but a last message may still need screening
            finish(chat)


def ask_for_reply(chat: Chat) -> None:
    interrupt(chat)
    wake(chat.pk)


@contextmanager
def _as_owner(actor: Membership, session: Session, action: str) -> Iterator[Chat]:
    _require_owner(actor, session)
    with changing(session.pk) as chat:
        yield chat
        audit.record(actor, action, session)


def _require_owner(actor: Membership, session: Session, refusal: str = "") -> None:
    if session.owner_id != actor.pk:
        raise PermissionDenied(refusal)
    actor.require(Permission.CHAT)
