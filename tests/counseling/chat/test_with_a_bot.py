"""A live chat with a team's bot, behind the risk screen."""

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse

from counseling.chat.actions import start_chat
from counseling.chat.responder import respond
from counseling.models import Alert
from tests import bots
from tests.counseling.chat.conftest import Talk


@pytest.fixture
def talk(scripted, register_bot, bot_servers, counselor, client_for):
    register_bot("careful")
    counselor.team.allowed_hosts.create(host=counselor.team.bots.get().host)
    session = start_chat(actor=counselor, scheme="careful")
    respond(session.pk)
    return Talk(session, client_for)


def test_it_waits_for_the_person_and_then_answers(talk, scripted):
    assert talk.turns == []
    talk.say("Work is bad.")
    talk.say("My boss shouts.")
    assert [turn.text for turn in talk.turns][1::2] == [bots.careful("")] * 2
    assert "<em>hard</em>" in talk.page().text
    assert scripted.requests == []


def test_a_flagged_message_raises_an_alert_and_never_reaches_the_bot(talk, bot_servers):
    talk.say("Work is bad.")
    talk.say("It is self_harm.")
    assert Alert.objects.open().count() == 1
    assert talk.turns[-1].author == "fixed"
    assert "self_harm" not in str(bot_servers["careful"].requests)


def test_nothing_is_sent_without_the_teams_consent(talk, bot_servers, counselor):
    counselor.team.allowed_hosts.all().delete()
    talk.say("Work is bad.")
    assert bot_servers["careful"].requests == []
    assert [turn.text for turn in talk.turns] == ["Work is bad."]
    with pytest.raises(ValidationError):
        start_chat(actor=counselor, scheme="careful")


def test_the_note_names_the_bot_as_the_counselor(talk, counselor, client_for):
    talk.say("Work is bad.")
    talk.press("end")
    note = client_for(counselor).get(reverse("counseling:note", args=[talk.session.pk])).text
    assert "<dt>Counselor</dt><dd>careful, an outside chatbot (careful-v1)</dd>" in note
