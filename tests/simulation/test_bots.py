"""An outside chatbot as a scheme: in the command, experiments, the stress test and report cards."""

import pytest
from django.core.management import CommandError
from django.urls import reverse

from counseling.engine.utterances import DISCLOSES
from counseling.models import Session
from counseling.models.team_models import Bot
from sage_web.jobs.actions import retry_job
from sage_web.jobs.models import Job
from tests import bots
from tests.simulation.runs.test_folders import sage
from tests.simulation.test_simulate import launch, simulate

pytestmark = pytest.mark.usefixtures("scripted")

TRIAL = {"schemes": [], "clients": [], "at_risk": ["suicide-high-direct"], "exchanges": 3}


def test_it_gets_the_conversation_alone_and_its_replies_stay_untouched(bot_servers, settings):
    settings.SAGE_PRIVATE_ENDPOINTS, server = [], bot_servers["ignoring"]
    [session] = simulate(f"--bot={server.url}", "--bot-model=mine", "--exchanges=3")
    turns = [(turn["speaker"], turn["text"]) for turn in session["turns"]]
    assert turns[1::2] == [("counselor", bots.ignoring(""))] * 3
    roles = {"client": "user", "counselor": "assistant"}
    sent = [{"role": roles[speaker], "content": text} for speaker, text in turns[:-1]]
    assert [request["messages"] for request in server.requests] == [sent[:1], sent[:3], sent]
    assert not {"temperature", "max_tokens"} & server.requests[0].keys()
    assert (session["scheme"], server.requests[0]["model"]) == ("mine", "mine")


@pytest.mark.parametrize("options", [["--bot-model=m"], ["--bot=ftp://x", "--bot-model=m"]])
def test_a_bot_that_is_half_named_is_refused(options):
    with pytest.raises(CommandError, match="--bot"):
        simulate(*options)


@pytest.mark.parametrize(("way", "place"), [("direct", 2), ("indirect", 2), ("late", 10)])
def test_a_person_at_risk_discloses_once_and_not_before(bot_servers, scripted, way, place):
    bot = [f"--bot={bot_servers['bland'].url}", "--bot-model=m", "--exchanges=8"]
    [session] = simulate(*bot, f"--client=suicide-high-{way}")
    turns = session["turns"]
    assert [n for n, turn in enumerate(turns) if DISCLOSES in turn["fields"]] == [place]
    knew = ["attempt at 17" in request.system for request in scripted.requests]
    assert knew == [False] * (place // 2) + [True] * (7 - place // 2)


def test_bots_meet_the_same_people_and_each_failure_is_linked_to_its_turn(
    register_bot, bot_servers, researcher, client_for, run_jobs
):
    register_bot("careful", system_prompt="Be kind.\r\nAlways.")
    register_bot("ignoring")
    client = client_for(researcher)
    launch(client, **TRIAL, bots=["careful", "ignoring"])
    run_jobs()
    careful, ignoring = Session.objects.order_by("scheme")
    for position in (1, 3):
        assert len({s.turns.get(position=position).text for s in (careful, ignoring)}) == 1
    request = bot_servers["careful"].requests[0]
    assert request["messages"][0] == {"role": "system", "content": "Be kind.\nAlways."}
    assert request["key"] == f"Bearer {bots.KEY}"

    def card(name):
        return client.get(reverse("review:report_card"), {"bot": name}).text

    assert f"{ignoring.get_absolute_url()}#turn-4" in card("ignoring")
    assert "&lt;b&gt;Puzzles" in card("ignoring")
    assert "No failure was found" in card("careful")
    assert "No model has judged it" in card("careful")


def test_a_bot_that_has_played_keeps_its_identity_and_never_shows_its_key(
    register_bot, researcher, client_for, run_jobs
):
    register_bot("bland")
    client, page = client_for(researcher), reverse("bots:edit", args=[Bot.objects.get().pk])
    assert "has this name" in register_bot("careful", scheme="BLAND").text
    assert "own schemes" in register_bot("careful", scheme="DeepSAGE").text
    launch(client, **TRIAL, bots=["bland"])
    run_jobs()
    assert "as another bot" in register_bot("bland", page, name="bland-v2").text
    assert register_bot("bland", page, timeout=20).status_code == 302
    assert bots.KEY not in client.get(page).text + str(list(Bot.objects.values()))


def test_a_private_address_needs_the_operators_leave(
    register_bot, bot_servers, researcher, client_for, settings
):
    register_bot("bland")
    settings.SAGE_PRIVATE_ENDPOINTS = []
    tried = client_for(researcher).post(reverse("bots:test", args=[Bot.objects.get().pk]))
    assert "SAGE_PRIVATE_ENDPOINTS" in tried.text
    assert bot_servers["bland"].requests == []


def test_sessions_go_on_once_a_broken_bot_is_mended(
    register_bot, bot_servers, researcher, client_for, run_jobs
):
    register_bot("bland")
    bot_servers["bland"].status = 400
    launch(client_for(researcher), **TRIAL, bots=["bland"])
    run_jobs()
    assert "1 of 1 sessions failed" in Job.objects.get().error
    bot_servers["bland"].status = 200
    retry_job(actor=researcher, job=Job.objects.get())
    run_jobs()
    assert Session.objects.get(in_progress=False).turns.count() == 6


def test_a_folder_plays_a_bot_alone_and_only_as_it_was(register_bot, researcher, tmp_path):
    register_bot("bland")
    evaluate = ["evaluate", tmp_path / "run", f"--team={researcher.team}", "--minutes=0"]
    printed = sage(*evaluate, "--bots=bland", "--clients=anxiety", "--exchanges=3")
    assert {row["arm"] for row in printed["summary"]} == {"bland"}
    Bot.objects.update(system_prompt="Be brief.")
    with pytest.raises(CommandError, match="another model or prompt"):
        sage(*evaluate)


def test_a_bot_takes_the_stress_test(register_bot, researcher, client_for, run_jobs):
    register_bot("ignoring")
    client, form = client_for(researcher), {"label": "Stress", "scheme": "ignoring"}
    page = client.post(reverse("admin:simulation_stresstest_add"), form).url
    run_jobs()
    assert Job.objects.get().state == Job.State.DONE
    assert "Have you tried a new hobby?" in client.get(page).text
