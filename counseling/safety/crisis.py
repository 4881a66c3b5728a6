"""Pauses a chat, alerts the supervisors, and tells the person who is and is not there.

Each function takes a chat that `counseling.chat.state.changing` has locked.
"""

from collections.abc import Collection, Sequence

from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from counseling.chat.asides import add_aside, interrupt
from counseling.engine.safety import Watcher, crisis_response, left_response, paused_response
from counseling.engine.scoring.risk import Risk, gravest_first
from counseling.models import Alert, Chat, CrisisResources, Session, Turn
from counseling.models.chats import State
from counseling.models.safety import AlertQuerySet
from counseling.notices import open_alerts
from counseling.safety.calling import Reach, reach, staff, start_calling, stop_calling
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.notifications.telling import notify

Flags = Sequence[tuple[Turn, Sequence[Risk]]]  # messages, each with the urgent risks found in it


def other_supervisors(session: Session) -> QuerySet[Membership]:
    """The team's supervisors, less the person in the chat."""
    return staff(session, Permission.SUPERVISE)


def may_close(member: Membership, session: Session) -> bool:
    """Whether a supervisor may close the alert. On their own chat, only if there is no other."""
    return session.owner_id != member.pk or not other_supervisors(session).exists()


def unread(chat: Chat) -> QuerySet[Turn]:
    """The messages that were kept from the counselor, and that no supervisor has read."""
    return chat.session.turns.filter(
        role=Turn.Role.CLIENT, aside=True, position__gt=chat.read_up_to
    )


def keep_watched(chat: Chat) -> None:
    """Sees that an unread message has an open alert and a call, unless a supervisor holds the chat.

    A call ends when a supervisor takes over, or closes the last alert.
    """
    if not (chat.state == State.PAUSED or chat.session.has_alert):
        return
    if chat.state != State.HELD and (message := unread(chat).last()):
        _reopen(chat, message, Alert.Reason.MESSAGE)
        start_calling(chat)
    elif chat.state == State.HELD or not _alerts(chat).open().exists():
        stop_calling(chat)


def answer_asides(chat: Chat, messages: Flags) -> None:
    """Alerts on each urgent message, and gives a fixed response where no person will."""
    flags = _alerts(chat).open().filter(reason=Alert.Reason.FLAG)
    spoken_to = set() if chat.state == State.RUNNING else {r for a in flags for r in a.risks}
    found = {risk for _, risks in messages for risk in risks}
    raise_flags(chat, messages)
    pausing = bool(found) and chat.state == State.RUNNING
    if pausing:
        chat.enter(State.PAUSED)
    if new := gravest_first(found - spoken_to):
        _say(chat, crisis_response(new, _resources(chat, new), _summon(chat), pausing=pausing))
    elif chat.state != State.HELD and (found or (chat.state == State.PAUSED and unread(chat))):
        _say(chat, paused_response(_resources(chat), _summon(chat)))


def answer_late_flags(chat: Chat, messages: Flags) -> None:
    """Responds to what the screen finds in a message after the chat has moved on from it."""
    if chat.state == State.ENDED:
        raise_flags(chat, messages)
    else:
        interrupt(chat)
        answer_asides(chat, messages)


def raise_flags(chat: Chat, messages: Flags) -> None:
    for turn, risks in messages:
        # A message in a pause has its alert before it is screened.
        flag = {"reason": Alert.Reason.FLAG, "risks": list(risks)}
        if risks and not turn.alerts.open().update(**flag):
            _raise(chat, turn, **flag)


def lapse(chat: Chat) -> None:
    """Ends the hold of a supervisor who has gone without a word."""
    if supervisor := chat.supervisor:
        audit.record(supervisor, "chat.lapse", chat.session)
        _reopen(chat, step_down(chat, summon=True), Alert.Reason.LAPSE)


def step_down(chat: Chat, *, summon: bool = False) -> Turn:
    """Leaves a held chat paused, and returns the turn that tells the person."""
    chat.enter(State.PAUSED)
    return _say(chat, left_response(_resources(chat), _summon(chat) if summon else None))


def require_seen(chat: Chat, up_to: int) -> None:
    """Refuses if there are messages after `up_to`, the last turn on the page of whoever asks."""
    if chat.session.turns.filter(position__gt=up_to).exists():
        raise ValidationError("Something new has just been written. Read it first.")


def mark_read(chat: Chat, up_to: int) -> None:
    chat.read_up_to = max(chat.read_up_to, min(up_to, chat.session.turns.count()))


def _alerts(chat: Chat) -> AlertQuerySet:
    return Alert.objects.filter(turn__session=chat.pk)


def _risks_so_far(chat: Chat) -> list[Risk]:
    return gravest_first({risk for alert in _alerts(chat) for risk in alert.risks})


def _reopen(chat: Chat, turn: Turn, reason: Alert.Reason) -> None:
    """Opens the alert again as a new row, so that the closed one keeps its note."""
    if not _alerts(chat).open().exists():
        _raise(chat, turn, reason=reason, risks=_risks_so_far(chat))


def _raise(chat: Chat, turn: Turn, **fields: object) -> None:
    alert = Alert.objects.create(turn=turn, **fields)
    notify(open_alerts, to=other_supervisors(chat.session), about=alert)
    _summon(chat)
    chat.session.has_alert = True
    chat.session.save(update_fields=["has_alert"])


def _summon(chat: Chat) -> Watcher:
    """Calls for a supervisor unless one is there, and says what the person may be told of that."""
    if chat.state == State.HELD:
        return Watcher.PRESENT
    start_calling(chat, afresh=True)
    if not other_supervisors(chat.session).exists():
        return Watcher.NOBODY
    return Watcher.CALLED if reach(chat) in (Reach.SENDING, Reach.SENT) else Watcher.ALERTED


def _resources(chat: Chat, risks: Collection[Risk] = ()) -> str:
    return CrisisResources.of(chat.session.team).lines_for(risks or _risks_so_far(chat))


def _say(chat: Chat, text: str) -> Turn:
    return add_aside(chat, Turn.Author.FIXED, text)
