"""Talking with the counselor, steering it, and the note at the end."""

from datetime import timedelta
from uuid import uuid4

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils import timezone

from counseling.chat import actions
from counseling.chat.responder import respond
from counseling.language.hub import ModelError
from counseling.models import Chat, Override
from review.studies.actions import drafting
from sage_web.accounts.models import AuditEvent
from sage_web.accounts.roles import Role
from tests.counseling.chat.conftest import typed


def test_the_inspector_says_why_each_stage_ended(talk):
    for text in ("Hello.", "No.", "No.", "No."):
        talk.say(text)
    page = talk.page().text
    assert [turn.stage for turn in talk.turns] == [1, 1, 2, 2, 2, 2, 2, 2, 3]
    for words in ("Goal met", "Goal score 0.10", "Moved on after 3 tries", "drawn at random"):
        assert words in page
    assert f"Intention: {talk.turns[-1].intention}" in page


def test_a_failed_reply_keeps_the_message_and_what_was_shown(talk, scripted):
    scripted.lines = [("I am glad you came along. ", ModelError("The server is down."))]
    talk.say("Hello.")
    assert "The server is down." in talk.page().text
    assert talk.turns[-1].text == "Hello."
    talk.press("retry")
    assert [turn.role for turn in talk.turns] == ["counselor", "client", "counselor"]
    assert talk.turns[-1].text.startswith("I am glad you came along. ")
    assert not talk.chat.error


def test_a_reply_that_a_dead_process_had_claimed_is_finished_once(talk):
    actions.send_message(
        actor=talk.session.owner, session=talk.session, message_id=uuid4(), text="Hi"
    )
    Chat.objects.update(
        work="claimed", claim=uuid4(), heartbeat_at=timezone.now(), draft=["Already shown."]
    )
    respond(talk.session.pk)
    assert len(talk.turns) == 2
    Chat.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=1))
    respond(talk.session.pk)
    respond(talk.session.pk)
    assert len(talk.turns) == 3
    assert talk.turns[-1].text.startswith("Already shown. ")


def test_an_unexpected_error_keeps_the_message_out_of_the_error_and_the_audit_log(
    talk, scripted, monkeypatch
):
    def quote(request):
        raise RuntimeError(request.text)

    monkeypatch.setattr(scripted, "stream", quote)
    talk.say("my greenhouse")
    assert talk.chat.error == "An unexpected RuntimeError stopped the reply."
    assert "greenhouse" not in str(list(AuditEvent.objects.values()))


@pytest.mark.parametrize("text", ["", "  \n", "a\0b", "x" * 20_001])
def test_an_unfit_message_is_refused(talk, text):
    with pytest.raises(ValidationError):
        talk.say(text)
    assert len(talk.turns) == 1


def test_a_flood_is_refused(talk, monkeypatch):
    monkeypatch.setattr(actions, "MAX_TURNS_A_MINUTE", 3)
    talk.say("No.")
    with pytest.raises(ValidationError, match="too many"):
        talk.say("No.")


def test_markup_in_a_message_stays_text(talk):
    talk.say("<script>alert(1)</script> {{ 7|add:7 }}")
    assert "&lt;script&gt;alert(1)&lt;/script&gt; {{ 7|add:7 }}" in talk.page().text


def test_a_chosen_intention_is_used_once(talk):
    talk.press("steer", kind="intention", intention="Normalize")
    talk.say("Hello.")
    assert talk.turns[-1].intention == "Normalize"
    assert talk.chat.next_intention == ""
    assert "Chose the next intention: Normalize" in talk.page().text


def test_another_reply_keeps_the_intention_that_was_chosen_for_it(talk):
    talk.press("steer", kind="intention", intention="Normalize")
    talk.say("Hello.")
    for _ in range(3):
        talk.press("steer", kind="another")
        assert talk.turns[-1].intention == "Normalize"
    talk.say("Yes.")
    actions.steer(actor=talk.session.owner, session=talk.session, kind="another")
    assert talk.chat.next_intention == ""


@pytest.mark.parametrize(("answer", "stage"), [("No.", 2), ("Hello.", 3)])
def test_move_on_gets_past_a_stage_whose_reply_failed(talk, scripted, answer, stage):
    scripted.lines = [ModelError("The server is down.")]
    talk.say(answer)
    assert talk.press("steer", kind="another").status_code == 409
    assert talk.press("steer", kind="advance").status_code == 204
    assert (talk.turns[-1].author, talk.turns[-1].stage) == ("model", stage)
    assert "The server is down." not in talk.page().text
    assert not any(turn.replaced for turn in talk.turns)


def test_a_message_is_posted_once_and_a_bad_one_is_explained(talk, client_for):
    client, route = client_for(talk.session.owner), [talk.session.pk]
    url = reverse("counseling:message", args=route, query={"id": uuid4()})
    assert "at most 20,000" in client.post(url, {"changes": typed(text="x" * 20_001)}).text
    assert client.post(url, {"changes": "{"}).status_code == 400
    for _ in range(2):
        assert client.post(url, {"changes": typed(text="Hello.")}).status_code == 200
    assert [turn.text for turn in talk.turns[1:]] == ["Hello."]


def test_a_held_stage_outlasts_its_goal_and_its_cap(talk):
    talk.press("steer", kind="hold")
    for text in ("Hello.", "No.", "No."):
        talk.say(text)
    assert talk.turns[-1].stage == 1
    talk.press("steer", kind="release")
    talk.say("No.")
    assert talk.turns[-1].stage == 2
    assert [override.kind for override in Override.objects.all()] == ["hold", "release"]


def test_moving_on_by_hand_reaches_the_end(talk):
    for _ in range(11):
        talk.press("steer", kind="advance")
    assert [turn.stage for turn in talk.turns] == [*range(1, 12), 11]
    assert not talk.chat.session.in_progress


def test_another_reply_replaces_the_last_and_keeps_it(talk):
    talk.say("Hello.")
    talk.press("steer", kind="another")
    old, new = talk.turns[-2:]
    assert (old.replaced, new.replaced, new.stage) == (True, False, 2)
    assert old.text != new.text
    assert Override.objects.get().turn == old


@pytest.mark.parametrize("data", [{"kind": "fly"}, {"kind": "intention", "intention": "Scold"}])
def test_an_unknown_override_is_refused(talk, data):
    assert talk.press("steer", **data).status_code == 409
    assert not Override.objects.exists()


ANSWERS = {
    3: "Flat and tired most days.",
    4: "My greenhouse flooded last week.",
    8: "On Monday the phone rang. I thought it was bad news. I felt scared. So I ignored it.",
    10: "Yes, I will do that. advice_request",
}


def test_the_session_ends_with_a_note_linked_to_its_turns(talk):
    for stage in range(1, 12):
        talk.say(ANSWERS.get(stage, "Yes."))
    lines = {line.heading: line for line in talk.session.note.lines.all()}
    texts = {turn.position: turn.text for turn in talk.turns}
    for heading, quoted in {
        "Mood": "Flat and tired most days.",
        "Problems": "My greenhouse flooded last week.",
        "Example: situation": "On Monday the phone rang.",
        "Example: thought": "I thought it was bad news.",
        "Example: feeling": "I felt scared.",
        "Example: behaviour": "So I ignored it.",
        "Homework": "Yes, I will do that.",
    }.items():
        assert quoted in lines[heading].text
        assert quoted in texts[lines[heading].positions[-1]]
    assert lines["Risk events"].text == "Turn 20: Asks for diagnosis or medication"


def test_who_may_open_a_chat_and_its_note(talk, make_member, stranger, client_for):
    talk.press("end")
    line = talk.session.note.lines.first()
    own_supervisor = make_member(Role.SUPERVISOR)
    own_supervisor.trainees.add(talk.session.owner)
    for member, expected in {
        talk.session.owner: (200, 200, 200, 204),
        own_supervisor: (200, 200, 200, 403),
        make_member(Role.RESEARCHER): (404, 200, 403, 404),
        make_member(Role.SUPERVISOR): (404, 404, 404, 404),
        make_member(Role.COUNSELOR): (404, 404, 404, 404),
        make_member(Role.EXPERT): (403, 403, 403, 403),
        stranger: (404, 404, 404, 404),
    }.items():
        client, pk = client_for(member), talk.session.pk
        responses = (
            talk.page(member),
            client.get(reverse("counseling:note", args=[pk])),
            client.post(reverse("counseling:note_line", args=[pk, line.pk]), {"text": "x"}),
            talk.press("retry", member),
        )
        assert tuple(response.status_code for response in responses) == expected, member


def test_several_messages_in_a_row_are_one_try(talk):
    talk.say("Hello.")
    for text in ("No.", "Well, no.", "Hmm, no."):
        owner = talk.session.owner
        actions.send_message(actor=owner, session=talk.session, message_id=uuid4(), text=text)
    respond(talk.session.pk)
    assert [turn.stage for turn in talk.turns[-4:]] == [2] * 4


def test_a_chat_is_closed_to_its_owner_while_they_rate_it_blind(talk, make_member, client_for):
    for _ in range(11):
        talk.say("Yes.")
    owner, lead = talk.session.owner, make_member(Role.RESEARCHER)
    owner.is_expert = True
    owner.save()
    study = drafting.create_study(
        actor=lead, title="Blind", preset="survey", sessions=[talk.session], raters=[owner]
    )
    drafting.open_study(actor=lead, study=study)
    assert talk.page().status_code == 404
    owner.is_supervisor = True
    owner.save()
    export = reverse("review:export_sessions", query={"session": talk.session.pk})
    assert client_for(owner).get(export).status_code == 403
    note = reverse("counseling:note", args=[talk.session.pk])
    assert [client_for(member).get(note).status_code for member in (owner, lead)] == [403, 200]
    owner.is_researcher = True
    owner.save()
    log = client_for(owner).get(reverse("counseling:audit_log")).text
    assert "which you are rating blind" in log
    assert talk.session.title not in log


def test_a_change_of_model_is_recorded_as_far_as_the_column_holds(talk, scripted):
    scripted.name = "second"
    talk.say("Hello.")
    talk.say("Yes.")
    assert talk.chat.session.model == "scripted, second"
    scripted.name = "/a/long/path" * 20
    talk.say("Yes.")
    assert talk.turns[-1].role == "counselor"
    assert talk.chat.session.model == f"scripted, second, {scripted.name}"[:200]
