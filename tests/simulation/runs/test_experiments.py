"""Experiments, from the research pages and on the workers."""

import csv
import html
import io
import json
import re
import threading
from dataclasses import replace
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from counseling.engine.schemes import load_schemes
from counseling.models import Session, Turn
from sage_web.jobs.kinds import KINDS
from sage_web.jobs.models import Job, Queue, Worker
from sage_web.jobs.runner import beat, run_job
from simulation.experiments.running import InDatabase
from simulation.models import Experiment, Trial
from simulation.policies.storing import add_policy
from tests.scripted import ScriptedModel, policy_that_favours
from tests.simulation.test_simulate import DESIGN, launch

pytestmark = pytest.mark.usefixtures("scripted", "embedder")

SHORT = {"schemes": ["naive"], "exchanges": 3}


@pytest.fixture
def client(researcher, client_for):
    return client_for(researcher)


def page(client, path="", **query):
    return client.get(Experiment.objects.first().get_absolute_url() + path, query)


def transcripts(label):
    turns = Turn.objects.filter(session__experiment_label=label)
    return list(turns.order_by("session__seed", "position").values_list("position", "text"))


def test_all_seven_schemes_are_compared_and_every_link_leads_somewhere(client, run_jobs):
    launch(client, schemes=list(load_schemes()), exchanges=2)
    run_jobs()
    assert Job.objects.get().state == Job.State.DONE
    rows = csv.DictReader(io.StringIO(page(client, "files/sessions.csv").text.lstrip("\ufeff")))
    found = {row["arm"]: (row["exchanges"], row["ssr"][:4]) for row in rows}
    assert (found["stage-prompt"], found["full-protocol"]) == (found["random"], ("50", "0.08"))
    assert found["naive"] == found["rab"] == found["llm4cbt"] == ("2", "")
    assert Turn.objects.get(author=Turn.Author.FIXED).session.scheme == "llm4cbt"

    text = page(client).text
    assert "No trained policy was used" in text
    assert "Sessions differ in length" in text
    links = {
        html.unescape(link) for link in re.findall(r'href="(/research/experiments/.+?)"', text)
    }
    for link in sorted(links):
        answer = client.get(link)
        assert answer.status_code == 200
        if "?" in link:
            assert f"<h1>{link.count('arm=')} session" in answer.text, link
    unstaged = Session.objects.get(scheme="rab")
    assert client.get(unstaged.get_absolute_url()).status_code == 200
    record = json.loads(page(client, "files/record.json").content)
    assert "AI counselor" in record["conditions"]["prompts"]["prompts.toml"]


def test_thresholds_policies_and_backbones_are_swept(
    client, researcher, scripted, run_jobs, settings, monkeypatch
):
    settings.SAGE_BACKBONES = ["other"]
    other = ScriptedModel()
    other.name = "other"
    monkeypatch.setattr(
        "counseling.backends._local", lambda name: other if name == "other" else scripted
    )
    names = [add_policy(actor=researcher, weights=policy_that_favours(n)).name for n in (0, 2)]
    launch(client, policies=names, thresholds="0.5, 0.95", backbones=["other"], token_budget=6000)
    run_jobs()
    seen = Turn.objects.filter(position=3).values_list("session__trial__arm", "stage", "intention")
    assert set(seen) == {
        (f"deepsage, τ {threshold}, {name}", stage, intention)
        for threshold, stage in ((0.5, 2), (0.95, 1))
        for name, intention in zip(names, ("Support", "Clarify"), strict=True)
    }
    assert {request.conversation.split()[0] for request in other.requests} == {"counselor"}


def test_own_passages_are_frozen_in_the_record(client, scripted, run_jobs):
    assert "and has 1" in launch(client, passages=SimpleUploadedFile("a.txt", b"One.")).text
    file = SimpleUploadedFile("a.txt", b"On owls.\n\nOn foxes.\n\nOn hares.")
    launch(client, schemes=["rab"], exchanges=2, passages=file)
    run_jobs()
    assert "On hares." in scripted.requests[2].text


def test_a_client_remembers_by_the_margin_that_the_experiment_began_with(
    client, ecas_client, run_jobs, settings, monkeypatch
):
    margins = set()
    monkeypatch.setattr("simulation.clients.role.retrieve", lambda *a: margins.add(a[-1]) or [])
    settings.SAGE_KEYWORD_MARGIN = 2
    launch(client, **SHORT, clients=[ecas_client.current_id])
    settings.SAGE_KEYWORD_MARGIN = 0
    run_jobs()
    assert margins == {2}


def test_memories_are_embedded_by_the_job_and_not_in_the_launchs_transaction(
    client, ecas_client, run_jobs
):
    launch(client, **SHORT, clients=[ecas_client.current_id])
    assert not ecas_client.embeddings.exists()
    run_jobs()
    assert ecas_client.embeddings.exists()


def test_the_estimate_is_a_guess_until_an_experiment_has_run(client, scripted, run_jobs):
    def estimate(**changes):
        return client.post(reverse("admin:simulation_experiment_estimate"), DESIGN | changes).text

    assert "4 sessions, about 24 model calls" in estimate(**SHORT, sessions=4)
    assert "guesses" in estimate()
    assert "limit is 3000" in estimate(
        sessions=200, thresholds=".1 .2 .3 .4 .5 .6 .7 .8", schemes=list(load_schemes())
    )
    launch(client)
    run_jobs()
    assert Experiment.objects.get().calls == len(scripted.requests)
    expected = int(re.search(r"about (\d+) model calls", estimate())[1])
    assert expected == pytest.approx(len(scripted.requests), rel=0.1)
    assert "earlier experiments" in estimate()


def test_a_budget_stops_it_cleanly_and_raising_it_wastes_nothing(client, run_jobs):
    launch(client, **SHORT, sessions=2, label="Whole")
    launch(client, **SHORT, sessions=2, label="Capped", token_budget=1)
    run_jobs()
    assert "budget is spent, with 2 of 2 sessions to go" in page(client).text
    assert [position for position, _ in transcripts("Capped")] == [1, 2, 1, 2]
    client.post(Experiment.objects.first().get_absolute_url() + "budget/", {"token_budget": ""})
    run_jobs()
    assert transcripts("Capped") == transcripts("Whole")
    assert set(Experiment.objects.values_list("calls", "exchanges")) == {(12, 6)}


def test_slices_repeat_no_call_and_lose_none(client, run_jobs, monkeypatch):
    launch(client, **SHORT, sessions=3, label="Whole")
    run_jobs()
    monkeypatch.setitem(KINDS, "experiment", replace(KINDS["experiment"], slice_seconds=0))
    launch(client, **SHORT, sessions=3, label="Sliced")
    run_job(Experiment.objects.first().job_id)
    assert len(transcripts("Sliced")) == 3 * 2
    run_jobs()
    assert transcripts("Sliced") == transcripts("Whole")
    assert set(Experiment.objects.values_list("calls", flat=True)) == {18}


def test_a_worker_that_was_taken_for_dead_stores_nothing_more(client, run_jobs):
    launch(client, **SHORT, sessions=2)
    Job.objects.update(state=Job.State.RUNNING, claim=Job.objects.get().pk)
    stalled = InDatabase(Job.objects.get(), Experiment.objects.get()).work()
    next(stalled)
    Job.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=2))
    beat(Queue.LONG)
    run_jobs()
    whole = transcripts("Pilot")
    Session.objects.update(in_progress=True)
    Turn.objects.filter(position__gt=2).delete()
    list(zip(range(4), stalled, strict=False))
    assert (len(whole), Turn.objects.count()) == (12, 4)


def test_two_workers_share_the_sessions(transactional_db, client, scripted):
    for _ in range(2):
        Worker.objects.create(queue=Queue.LONG, seen_at=timezone.now())
    launch(client, **SHORT, sessions=4)
    job, gate = Job.objects.get(), scripted.hold("")

    def work(pk):
        run_job(pk)
        connection.close()

    def start(pk, sessions):
        thread = threading.Thread(target=work, args=[pk])
        thread.start()
        while len(scripted.requests) < sessions and thread.is_alive():
            gate.wait(0.01)
        return thread

    threads = [start(job.pk, 2), start(job.helpers.get().pk, 4)]
    claims = list(Trial.objects.values_list("claim", flat=True))
    gate.set()
    for thread in threads:
        thread.join()
    assert sorted(map(claims.count, set(claims) - {None})) == [2, 2]
    assert (Job.objects.get().state, len(scripted.requests)) == (Job.State.DONE, 4 * 6)


def test_it_refuses_to_go_on_with_another_model(client, scripted, run_jobs):
    launch(client)
    scripted.name = "newer"
    run_jobs()
    assert "model (from scripted to newer)" in page(client).text
    assert not Turn.objects.exists()


def test_a_client_out_of_role_is_counted_and_linked(client, scripted, run_jobs):
    launch(client, **SHORT)
    scripted.lines = ["Hello there.", "It sounds like you are tired."]
    run_jobs()
    assert "1&nbsp;out&nbsp;of&nbsp;role" in page(client).text
    assert '#turn-2">Out of role' in page(client, "sessions/", state="slipped").text


def test_two_experiments_never_share_a_label(client):
    launch(client)
    launch(client)
    assert {session.experiment_label for session in Session.objects.all()} == {"Pilot", "Pilot (2)"}


def test_its_pages_keep_to_the_team_and_to_blinding(client, client_for, stranger, monkeypatch):
    launch(client, sessions=2)
    for path in ("sessions/", "files/summary.csv", "files/record.json"):
        assert page(client_for(stranger), path).status_code == 404
    budget = Experiment.objects.get().get_absolute_url() + "budget/"
    assert client_for(stranger).post(budget, {"token_budget": 1}).status_code == 404
    hidden = [lambda viewer: Session.objects.filter(seed=7)]
    monkeypatch.setattr("counseling.models.sessions.HIDDEN_FROM", hidden)
    listed = page(client, "sessions/").text
    assert ("seed 7" in listed, "seed 8" in listed) == (False, True)
    assert ",7," not in page(client, "files/sessions.csv").text
