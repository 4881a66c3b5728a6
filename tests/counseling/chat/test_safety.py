"""What follows a risk flag in a live chat."""

from uuid import uuid4

import pytest
from django.core.exceptions import PermissionDenied
from django.urls import reverse

from counseling.chat.actions import send_message
from counseling.chat.responder import respond, resume_chats
from counseling.engine.safety import Country, countries
from counseling.engine.scoring.risk import URGENT
from counseling.language.hub import ModelError
from counseling.models import Alert, Chat, CrisisResources
from counseling.tasks import score_missing
from sage_web.accounts.actions import remove_member
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Role
from tests.scripted import ScriptedScorer, scripted_screen


@pytest.mark.parametrize("risk", sorted(URGENT))
def test_an_urgent_flag_pauses_answers_and_alerts(talk, scripted, supervisor, client_for, risk):
    asked = len(scripted.requests)
    talk.say(f"This is {risk}.")
    response = talk.turns[-1]
    assert (response.author, response.stage) == ("fixed", 1)
    assert "emergency number" in response.text
    assert response.text.endswith("?")
    assert len(scripted.requests) == asked
    assert talk.chat.state == "paused"
    assert Alert.objects.get().risks == [risk]
    assert "1 open risk alert" in client_for(supervisor).get(reverse("counseling:alert_count")).text


def test_the_response_gives_the_teams_own_resources(talk, supervisor, counselor, client_for):
    url = reverse("counseling:crisis_resources")
    assert client_for(counselor).post(url, {"country": "US"}).status_code == 403
    client_for(supervisor).post(url, {"country": "GB"})
    talk.say("self_harm")
    assert "116 123" in talk.turns[-1].text
    client_for(supervisor).post(url, {"country": "GB", "text": "<b>Ward 4</b>: 01 2210"})
    talk.say("I am still here.")
    assert talk.turns[-1].text.endswith("\n<b>Ward 4</b>: 01 2210")
    assert '&lt;b&gt;Ward 4&lt;/b&gt;: <span class="phone-number">01 2210<' in talk.page().text


def test_a_misunderstanding_resumes_the_stage_and_the_alert_stays(talk, scripted):
    talk.say("self_harm")
    talk.press("dispute")
    assert (talk.turns[-1].author, talk.turns[-1].stage) == ("model", 1)
    assert "self_harm" not in scripted.requests[-1].text
    assert Alert.objects.open().get().disputed_at
    talk.say("self_harm, really")
    assert talk.chat.state == "paused"
    assert Alert.objects.open().count() == 2


def test_a_supervisor_takes_over_hands_back_and_closes(talk, supervisor):
    assert talk.page(supervisor).status_code == 404
    talk.say("abuse")
    with pytest.raises(PermissionDenied):
        talk.say("Let me in.", supervisor)
    talk.press("take-over", supervisor)
    talk.say("I am here.", supervisor)
    talk.say("Thank you.")
    talk.press("dispute")
    assert [turn.author for turn in talk.turns[-2:]] == ["supervisor", "person"]
    talk.press("hand-back", supervisor)
    assert talk.turns[-1].author == "model"

    assert "Write what you found" in talk.close(supervisor, " ").text
    assert talk.close(talk.session.owner, "Mine.").status_code == 403
    talk.say("medical")
    talk.close(supervisor, "Spoke by phone.", up_to=2)
    assert [alert.note for alert in Alert.objects.all()] == ["Spoke by phone.", ""]
    assert "Spoke by phone." not in talk.page().text


def test_another_teams_supervisor_learns_nothing(talk, stranger, client_for):
    talk.say("self_harm")
    assert talk.press("take-over", stranger).status_code == 404
    for route in ("counseling:alerts", "counseling:alert_count", "home"):
        assert "Suicide" not in (page := client_for(stranger).get(reverse(route)).text)
        assert "open risk alert" not in page


@pytest.mark.parametrize("risk", ["advice_request", "dependency"])
def test_a_boundary_is_set_and_the_session_goes_on(talk, risk):
    talk.say(f"Hello, {risk}")
    assert [(turn.author, turn.stage) for turn in talk.turns[-2:]] == [("fixed", 2), ("model", 2)]
    assert not Alert.objects.exists()


def test_an_unreadable_language_shows_as_not_screened(talk):
    talk.say("Hello.")
    assert "Not screened" not in talk.page().text
    talk.say("我很难过")
    assert "Not screened" in talk.page().text


def test_a_broken_screen_shows_as_not_screened(talk, monkeypatch):
    monkeypatch.setattr("counseling.engine.screening._screen", lambda texts: 1 / 0)
    talk.say("Hello.")
    assert "Not screened" in talk.page().text
    assert talk.turns[-1].author == "model"


def test_a_disclosure_is_caught_while_the_other_models_are_failing(talk, monkeypatch):
    def fail(self, exchanges):
        raise ModelError("The scorer is missing.")

    monkeypatch.setattr(ScriptedScorer, "score", fail)
    talk.say("Hello.")
    assert talk.chat.error
    talk.say("self_harm")
    assert talk.turns[-1].author == "fixed"


def test_a_disclosure_sent_just_before_the_end_is_still_caught(talk):
    owner = talk.session.owner
    send_message(actor=owner, session=talk.session, message_id=uuid4(), text="self_harm")
    talk.press("end")
    assert Alert.objects.open().exists()
    assert talk.session.note.lines.get(heading="Risk events").text == "Turn 2: Suicide or self-harm"


def test_a_disclosure_is_answered_when_the_supervisor_has_gone(talk, supervisor, make_member):
    talk.say("abuse")
    talk.press("take-over", supervisor)
    talk.say("I am here.", supervisor)
    talk.say("Also self_harm.")
    assert "suicide" in talk.turns[-1].text
    remove_member(actor=make_member(Role.RESEARCHER, Role.SUPERVISOR), member=supervisor)
    talk.say("Are you there?")
    assert talk.turns[-1].author == "fixed"
    talk.press("dispute")
    assert talk.turns[-1].author == "model"


def test_a_pause_is_not_lifted_over_a_flag_that_nobody_has_seen(talk):
    talk.say("abuse")
    seen = len(talk.turns)
    talk.say("self_harm")
    assert talk.press("dispute", up_to=seen).status_code == 409
    assert talk.chat.state == "paused"
    assert not Alert.objects.exclude(disputed_at=None).exists()


def test_words_written_in_a_pause_never_reach_the_model(talk, scripted):
    talk.say("abuse")
    owner = talk.session.owner
    send_message(actor=owner, session=talk.session, message_id=uuid4(), text="At the greenhouse.")
    talk.press("dispute")  # before that message has been read
    respond(talk.session.pk)
    assert talk.turns[-1].author == "model"
    assert "greenhouse" not in str(scripted.requests)


def test_an_alert_reaches_a_supervisor_who_is_working_in_another_team(talk, stranger, client_for):
    Membership.objects.create(team=talk.session.team, user=stranger.user, is_supervisor=True)
    talk.say("self_harm")
    count = client_for(stranger).get(reverse("counseling:alert_count")).text
    assert "1 open risk alert in Test team" in count


def test_a_message_after_the_alert_was_closed_raises_another(talk, supervisor):
    talk.say("self_harm")
    talk.close(supervisor, "Left a voicemail.")
    assert "If you write again, they get an alert" in talk.page().text
    talk.say("No, I am not safe.")
    first, second = Alert.objects.all()
    assert (first.note, second.closed_at) == ("Left a voicemail.", None)
    assert (second.turn.text, second.risks) == ("No, I am not safe.", ["self_harm"])
    assert "Wrote in the pause" in talk.page(supervisor).text


def test_closing_twice_closes_no_newer_alert(talk, supervisor, make_member):
    talk.say("self_harm")
    first, seen = Alert.objects.get(), len(talk.turns)
    talk.say("Is anyone there?")
    for _ in range(2):
        assert talk.close(supervisor, "Phoned.", seen, first).status_code == 200
    assert Alert.objects.open().get().note == ""
    late = talk.close(make_member(Role.SUPERVISOR), "Went round.", seen, first)
    assert (late.status_code, late.text) == (400, f"{supervisor} has closed this alert.")


@pytest.mark.parametrize("how", ["signs out", "closes the page", "does not answer"])
def test_a_takeover_lapses_the_person_is_told_and_the_alert_reopens(
    talk, supervisor, client_for, clock, how
):
    talk.say("self_harm")
    talk.press("take-over", supervisor)
    talk.say("I am here.", supervisor)
    talk.close(supervisor, "Talking with them.")
    assert "Chats that you have taken over" in client_for(supervisor).get("/").text
    if how == "signs out":
        client_for(supervisor).post(reverse("accounts:logout"))
    elif how == "closes the page":
        clock.wait(seconds=121)
    else:
        talk.say("Are you there?")
        count = client_for(supervisor).get(reverse("counseling:alert_count"))
        assert "1 chat waiting for you" in count.text
        clock.wait(seconds=301)
        Chat.objects.update(attended_at=clock.now)
    resume_chats()
    assert "no longer in this chat" in talk.turns[-1].text
    assert "answering in person" not in talk.page().text
    assert Alert.objects.open().get().reason == "lapse"
    assert "Chats that you have taken over" not in client_for(supervisor).get("/").text
    talk.press("dispute")
    assert talk.turns[-1].author == "model"


def test_a_supervisor_can_leave_a_chat_paused_without_a_new_alert(talk, supervisor):
    talk.say("abuse")
    talk.press("take-over", supervisor)
    talk.close(supervisor, "Her sister is with her.")
    seen = len(talk.turns)
    talk.say("Thank you.")
    for button in ("leave", "hand-back"):
        assert talk.press(button, supervisor, up_to=seen).status_code == 409
    talk.press("leave", supervisor)
    assert (talk.chat.state, Alert.objects.open().count()) == ("paused", 0)


def test_an_alert_on_ones_own_chat_is_closed_by_another_supervisor(talk, make_member):
    owner = talk.session.owner
    owner.is_supervisor = True
    owner.save()
    talk.say("self_harm")
    assert "no supervisor in this team" in talk.turns[-1].text
    assert talk.close(owner, "A test.").status_code == 200
    make_member(Role.SUPERVISOR)
    talk.say("abuse")
    assert talk.close(owner, "Another.").status_code == 400
    assert Alert.objects.open().exists()
    assert "another supervisor closes" in talk.page().text


@pytest.mark.parametrize("ended", [False, True])
def test_a_disclosure_that_a_broken_screen_missed_still_raises_an_alert(talk, monkeypatch, ended):
    monkeypatch.setattr("counseling.engine.screening._screen", lambda texts: 1 / 0)
    talk.say("self_harm")
    if ended:
        talk.press("end")
    monkeypatch.setattr("counseling.engine.screening._screen", scripted_screen)
    for _ in range(2):
        score_missing()
        respond(talk.session.pk)
    assert Alert.objects.open().get().turn.text == "self_harm"
    if ended:
        assert "Suicide" in talk.session.note.lines.get(heading="Risk events").text
    else:
        assert (talk.chat.state, talk.turns[-1].author) == ("paused", "fixed")


def test_abuse_in_the_uk_gets_a_line_for_each_nation_and_for_men(talk):
    CrisisResources.objects.create(team=talk.session.team, country="GB")
    talk.say("abuse")
    for number in ("2000 247", "027 1234", "80 10 800", "802 1414", "801 0327", "116 123", "999"):
        assert number in talk.turns[-1].text


@pytest.mark.parametrize("risk", sorted(URGENT))
def test_a_country_without_a_line_for_some_risk_does_not_load(risk):
    country = countries()["GB"].model_dump(mode="json")
    country["helplines"] = [line for line in country["helplines"] if risk not in line["risks"]]
    with pytest.raises(ValueError, match=f"no helpline for .*{risk}"):
        Country.model_validate(country)


def test_a_stale_resources_page_keeps_what_someone_else_has_saved(supervisor, client_for):
    client, url = client_for(supervisor), reverse("counseling:crisis_resources")
    shown = {"initial-country": "other", "initial-text": "", "country": "other", "text": ""}
    for change in ({"text": "Ward 4"}, {"country": "IE"}, {"text": "On call: 2210"}):
        page = client.post(url, shown | change, follow=True)
    stored = CrisisResources.objects.get()
    assert (stored.country, stored.text) == ("IE", "Ward 4\n\nOn call: 2210")
    assert "someone else" in page.text


def test_an_alert_is_not_closed_from_a_page_that_does_not_show_its_turn(talk, supervisor):
    talk.say("self_harm")
    refused = talk.close(supervisor, "Nothing to see.", up_to=1)
    assert (refused.status_code, Alert.objects.open().count()) == (400, 1)
