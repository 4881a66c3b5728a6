"""Widens a call that nobody has answered, and keeps the chat's page true to its messages."""

from datetime import timedelta
from typing import Any

from django.db.models import F
from django.utils import timezone

from counseling.chat.state import changing
from counseling.models import Chat
from counseling.models.safety import Call
from counseling.safety.calling import escalate
from sage_web.notifications.models import AlertSettings, Delivery


def escalate_calls() -> None:
    unescalated = Call.objects.filter(escalated_at=None)
    for found in filter(_is_due, unescalated.select_related("chat__session__team")):
        with changing(found.chat_id):
            if call := unescalated.filter(pk=found.pk).first():
                escalate(call)


def _is_due(call: Call) -> bool:
    """Whether to call more people: once the team's time has passed, or all mail was refused."""
    wait = timedelta(minutes=AlertSettings.of(call.chat.session.team).wait_minutes)
    mail = Delivery.objects.filter(about=call.pk, channel=Delivery.Channel.MAIL)
    states = set(mail.values_list("state", flat=True))
    return timezone.now() - call.made_at >= wait or states == {Delivery.State.FAILED}


def show_outcome(delivery: Delivery, **_: Any) -> None:
    if delivery.about:
        Chat.objects.filter(call=delivery.about).update(revision=F("revision") + 1)
