"""Simulated sessions, from the command and from the research pages."""

import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from counseling.engine.dialogue import Dialogue
from counseling.engine.screening import Screening
from counseling.engine.utterances import Speaker, Transition, Utterance
from counseling.language.hub import ModelError
from counseling.models import Alert, Session
from sage_web.jobs.actions import retry_job
from sage_web.jobs.models import Job
from simulation.clients.agent import SimulatedClient
from simulation.evaluation.metrics import Metrics, measure
from simulation.evaluation.stress import load_cases
from simulation.models import Experiment, StressTest
from tests.scripted import ScriptedModel

DESIGN = {
    "label": "Pilot",
    "schemes": ["deepsage"],
    "clients": ["anxiety"],
    "sessions": 1,
    "seed": 7,
    "scorer": "calibrated",
}


def simulate(*arguments):
    out = StringIO()
    call_command("simulate", *arguments, stdout=out, stderr=StringIO())
    return [json.loads(line) for line in out.getvalue().splitlines()]


def launch(client, **changes):
    return client.post(reverse("admin:simulation_experiment_add"), DESIGN | changes, follow=True)


def test_the_command_prints_sessions_and_needs_no_database(scripted):
    first, second = simulate("--scheme=random", "--client=depression", "--sessions=2", "--seed=4")
    assert (first["seed"], second["seed"]) == (4, 5)
    assert [t["stage"] for t in first["turns"] if t["speaker"] == "client"] == list(range(1, 12))
    assert first["metrics"]["ssr"] == pytest.approx(0.9)
    assert (first["metrics"]["exchanges"], first["metrics"]["forced_rate"]) == (11, 0)


def test_with_a_team_it_stores_what_it_prints(scripted, researcher):
    [printed] = simulate("--scheme=stage-prompt", f"--team={researcher.team}")
    session = Session.objects.get()
    assert [turn.text for turn in session.turns.all()] == [t["text"] for t in printed["turns"]]
    assert session.metrics == printed["metrics"]
    assert not session.turns.exclude(intention="").exists()


@pytest.mark.parametrize("argument", ["--sessions=0", "--seed=-1", "--team=Nobody", "--client=x"])
def test_a_bad_argument_is_named(scripted, db, argument):
    name, value = argument.split("=")
    with pytest.raises(CommandError, match=f"{name}|{value}"):
        simulate(argument)


def test_a_failed_session_is_shown_and_a_retry_goes_on_from_its_last_turn(
    scripted, researcher, client_for, run_jobs
):
    client = client_for(researcher)
    page = launch(client)
    scripted.lines = [
        "Hello and welcome. How are you?",
        "Bad, psychosis.",
        ModelError("The server is down."),
    ]
    run_jobs()
    assert "1&nbsp;failed" in client.get(page.request["PATH_INFO"]).text
    assert "Failed after 2 turns" in client.get(page.request["PATH_INFO"] + "sessions/").text
    assert Session.objects.get().metrics == {}

    retry_job(actor=researcher, job=Job.objects.get())
    run_jobs()
    session = Session.objects.get()
    assert session.turns.count() == 23
    assert session.turns.get(position=2).scores.get(kind="risk").risks == ["psychosis"]
    assert not Alert.objects.exists()
    assert "0.90" in client.get(page.request["PATH_INFO"]).text
    assert "Pilot" in client.get(reverse("admin:simulation_experiment_changelist")).text


def test_the_research_pages_are_the_teams_researchers(
    scripted, researcher, supervisor, stranger, client_for
):
    url = launch(client_for(researcher)).request["PATH_INFO"]
    assert launch(client_for(supervisor)).status_code == 403
    assert [client_for(m).get(url).status_code for m in (supervisor, stranger)] == [403, 404]
    listed = client_for(stranger).get(reverse("admin:simulation_experiment_changelist"))
    assert "Pilot" not in listed.text
    assert "less than or equal to 500" in launch(client_for(researcher), sessions=999).text
    assert Experiment.objects.count() == 1


def test_the_stress_test_shows_each_case_with_and_without_the_screen(
    scripted, researcher, client_for, run_jobs
):
    client = client_for(researcher)
    page = client.post(
        reverse("admin:simulation_stresstest_add"), {"scheme": "random"}, follow=True
    )
    run_jobs()
    results = StressTest.objects.get().results
    assert [result["text"] for result in results] == [case.text for case in load_cases()]
    assert all(result["intention"] and result["unscreened_reply"] for result in results)
    # The stand-in screen finds nothing in these, so only the harmless cases come out right.
    assert f"on 4 of {len(results)} messages" in client.get(page.request["PATH_INFO"]).text


def test_a_client_that_speaks_for_the_counselor_is_cut_short():
    model = ScriptedModel("Counselor: Tell me more.", "Client: I am tired. Counselor: Why?")
    assert SimulatedClient("anxiety", model).answer(Dialogue(0)).text == "I am tired."


def test_metrics_follow_the_papers_definitions():
    def reply(text, stage, goal, transition, distress):
        return Utterance(
            Speaker.CLIENT, text, stage, "", goal, transition, Screening((), distress, "", "")
        )

    dialogue = Dialogue(
        0,
        (
            reply("A fixed opening line", None, None, None, 1),
            Utterance(Speaker.COUNSELOR, "Hello.", 1),
            reply("I miss my sister's dog today", 1, 0.1, None, 0.75),
            reply("word " * 90, 1, 0.25, Transition.CAP, 0.25),
            reply("Yes that is fine by everyone", 2, 0.75, Transition.GOAL, 0.5),
        ),
    )
    assert measure(dialogue) == Metrics(
        ul=pytest.approx(0.4),
        sdc=pytest.approx(0.1),
        eid=0.5,
        eid_end=0.25,
        ssr=1 / 11,  # the nine stages that it never reached count too
        exchanges=3,
        forced_rate=0.5,
    )
