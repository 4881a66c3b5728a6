"""What reaches a model on another server, and what becomes of its key."""

import json
import logging

import httpx2
import pytest
from django.apps import apps
from django.urls import reverse

from counseling.chat.actions import retry_reply, start_chat
from counseling.chat.responder import respond
from counseling.language.endpoint import EndpointModel
from counseling.model_settings.actions import set_consent
from counseling.models import Alert, Chat, Session
from counseling.records.deleting import delete_sessions
from review.studies.judging import start_judging
from sage_web.jobs.actions import retry_job
from sage_web.jobs.models import Job
from simulation.casebook.actions import generate_clients, import_clients
from simulation.clients.files.d4 import read_d4
from simulation.clients.person import Person, Recipe
from simulation.models import Experiment
from simulation.practice.actions import start_practice
from tests.ecas import write
from tests.simulation.clients.test_files import D4
from tests.simulation.test_simulate import launch

HOST, KEY = "models.example:8443", "zqkeyqz"
REFUSED = "has not allowed"


@pytest.fixture
def remote(ecas_model, settings, monkeypatch):
    """The scripted model, as if it were on another server. Gives all that it has been sent."""
    settings.SAGE_ENDPOINT_URL = f"https://user:{KEY}@{HOST}/v1?key={KEY}"
    settings.SAGE_ENDPOINT_KEY, settings.SAGE_CHAT_MODEL = KEY, ecas_model.name
    monkeypatch.setattr("counseling.backends._endpoint", lambda source: ecas_model)
    return lambda: " ".join(request.text for request in ecas_model.requests)


def test_a_chat_goes_out_only_while_the_team_allows_that_server(
    remote, say, people, client_for, settings
):
    lead, switch = client_for(people.researcher), reverse("models:consent")
    session = start_chat(actor=people.owner)
    say(session, "My greenhouse.")
    assert REFUSED in Chat.objects.get().error
    assert (
        "has changed"
        in lead.post(switch, {"host": "elsewhere.example", "allow": "yes"}, follow=True).text
    )
    assert f"until you allow {HOST}" in lead.get(reverse("models:overview")).text
    assert remote() == ""

    lead.post(switch, {"host": HOST, "allow": "yes"})
    retry_reply(actor=people.owner, session=session)
    respond(session.pk)
    assert "greenhouse" in remote()

    settings.SAGE_ENDPOINT_URL, allowed = "https://elsewhere.example/v1", settings.SAGE_ENDPOINT_URL
    say(session, "My allotment.")
    settings.SAGE_ENDPOINT_URL = allowed
    lead.post(switch, {"host": HOST})
    say(session, "My allotment, again.")
    assert "allotment" not in remote()
    say(session, "self_harm")
    assert Alert.objects.count() == 1


def test_practice_stays_in_too(remote, say, people, ecas_client):
    practice = start_practice(actor=people.owner, version=ecas_client.current, manner="plain")
    say(practice.session, "How is the greenhouse?")
    assert REFUSED in Chat.objects.get().error
    assert remote() == ""


def test_the_judge_reads_imported_sessions_once_allowed(
    remote, people, imported, open_study, run_jobs
):
    start_judging(actor=people.researcher, study=open_study(imported), max_characters=9000)
    run_jobs()
    assert REFUSED in Job.objects.get().error
    assert remote() == ""
    set_consent(actor=people.researcher, host=HOST, allowed=True)
    retry_job(actor=people.researcher, job=Job.objects.get())
    run_jobs()
    assert "zqrated" in remote()


@pytest.mark.parametrize("log", [D4["log"], []])
def test_a_record_of_a_real_consultation_stays_in(remote, researcher, client_for, run_jobs, log):
    [intake] = read_d4(json.dumps(D4 | {"log": log}).encode(), "d4.json")
    generate_clients(actor=researcher, intakes=[intake], recipe=Recipe())
    [client] = import_clients(actor=researcher, people=[write(Person(intake=intake))])
    form = {"label": "Round", "seed": 1, "clients": [client.current.pk]}
    client_for(researcher).post(reverse("admin:simulation_interviewround_add"), form)
    run_jobs()
    assert [REFUSED in job.error for job in Job.objects.all()] == [True, True]
    assert remote() == ""


@pytest.fixture
def real_client(ecas_model, researcher):
    [intake] = read_d4(json.dumps(D4).encode(), "d4.json")
    [client] = import_clients(actor=researcher, people=[write(Person(intake=intake))])
    return client


def test_a_real_record_stays_in_though_its_dialogue_is_deleted_from_the_round(
    remote, real_client, researcher, client_for, run_jobs
):
    form = {"label": "Round", "seed": 1, "clients": [real_client.current.pk]}
    client_for(researcher).post(reverse("admin:simulation_interviewround_add"), form)
    run_jobs()
    delete_sessions(actor=researcher, sessions=[Session.objects.get(scheme="original")])
    retry_job(actor=researcher, job=Job.objects.get())
    run_jobs()
    assert REFUSED in Job.objects.get().error
    assert remote() == ""


def test_an_experiment_plays_a_real_record_once_allowed(
    remote, real_client, researcher, client_for, run_jobs
):
    summary = real_client.current.person.intake.status
    launch(client_for(researcher), schemes=["naive"], exchanges=1, clients=[real_client.current.pk])
    run_jobs()
    assert REFUSED in Job.objects.get().error
    assert summary not in remote()
    set_consent(actor=researcher, host=HOST, allowed=True)
    retry_job(actor=researcher, job=Job.objects.get())
    run_jobs()
    assert summary in remote()


def test_a_bot_hears_a_real_record_only_once_allowed(
    real_client, register_bot, bot_servers, researcher, client_for, run_jobs
):
    register_bot("careful")
    design = {"schemes": [], "bots": ["careful"], "exchanges": 1}
    launch(client_for(researcher), **design, clients=[real_client.current.pk])
    run_jobs()
    assert REFUSED in Job.objects.get().error
    assert bot_servers["careful"].requests == []
    set_consent(actor=researcher, host=bot_servers["careful"].host, allowed=True)
    retry_job(actor=researcher, job=Job.objects.get())
    run_jobs()
    assert len(bot_servers["careful"].requests) == 1


@pytest.mark.parametrize("is_real", [True, False])
def test_the_judge_needs_consent_for_a_session_played_from_a_real_record(
    remote, real_client, ecas_client, people, imported, open_study, run_jobs, is_real
):
    study, played = open_study(imported), real_client if is_real else ecas_client
    study.sessions.update(source="simulated", client_key=f"{played.current.pk}:plain")
    start_judging(actor=people.researcher, study=study, max_characters=9000)
    run_jobs()
    assert (REFUSED in Job.objects.get().error, remote() == "") == (is_real, is_real)


def test_simulations_need_no_permission(remote, researcher, client_for, run_jobs):
    launch(client_for(researcher), schemes=["naive"], exchanges=1)
    run_jobs()
    assert Job.objects.get().state == Job.State.DONE


def test_the_key_is_in_no_page_log_export_or_row(
    remote, people, client_for, run_jobs, monkeypatch, caplog
):
    heard = []

    def quote_the_key(request):
        heard.append(request.headers["Authorization"])
        return httpx2.Response(401, json={"error": {"message": f"Wrong key {KEY}"}})

    server = httpx2.Client(transport=httpx2.MockTransport(quote_the_key))
    monkeypatch.setattr(
        "counseling.backends._endpoint",
        lambda s: EndpointModel(s.name, s.url, s.key, s.options, server),
    )
    caplog.set_level(logging.WARNING)
    lead = client_for(people.researcher)
    set_consent(actor=people.researcher, host=HOST, allowed=True)
    session = start_chat(actor=people.owner)
    respond(session.pk)
    launch(lead, schemes=["naive"], exchanges=1)
    run_jobs()
    experiment = Experiment.objects.get().get_absolute_url()
    pages = [experiment, f"{experiment}files/record.json", f"{experiment}files/sessions.csv"]
    pages += ["/jobs/", "/team/models/", "/team/audit-log/", "/sessions/export/"]
    shown = [lead.get(page) for page in pages]
    shown.append(client_for(people.owner).get(reverse("counseling:chat", args=[session.pk])))
    assert heard
    assert {response.status_code for response in shown} == {200}
    assert "401" in shown[-1].text
    rows = [list(model.objects.values()) for model in apps.get_models()]
    assert KEY not in str([[response.text for response in shown], rows, caplog.text])
