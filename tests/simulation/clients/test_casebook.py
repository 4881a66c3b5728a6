"""Generating, reading and changing a team's clients, through their pages."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from counseling.language.hub import ModelError
from sage_web.jobs.actions import retry_job
from simulation.casebook.views import TABS
from simulation.clients.person import WEIGHTS
from simulation.models import Client
from simulation.roster import client_choices, load_client
from tests.simulation.clients.test_files import D4

ADD = "/research/clients/add/"
DEFAULTS = {"size": "brief", "seed": 1, "language": "english", **WEIGHTS}
OWN = {"case": "mine", "age": 40, "reason": "Debt", "depression_risk": 1, "suicide_risk": 0}


def test_each_source_becomes_a_client(ecas_model, researcher, client_for, run_jobs):
    d4 = SimpleUploadedFile("d4.json", json.dumps([D4] * 3).encode())
    chosen = {"records": ["farmer"], "d4": d4, "first": 2, "count": 1}
    assert client_for(researcher).post(ADD, DEFAULTS | OWN | chosen).status_code == 302
    run_jobs()
    made = {c.current.person.intake.id: c.current.node_count for c in Client.objects.all()}
    assert made == {"farmer": 15, "mine": 15, "d4-2": 15}
    assert client_for(researcher).get("/research/clients/").text.count("Ready") == 3


@pytest.mark.parametrize(
    ("data", "message"),
    [({}, "Tick a record"), (OWN | {"suicide_risk": ""}, "needs this"), (OWN | {"age": 2}, "10")],
)
def test_an_incomplete_form_says_so(researcher, client_for, data, message):
    assert message in client_for(researcher).post(ADD, DEFAULTS | data).text
    assert not Client.objects.exists()


def test_a_job_goes_on_after_the_model_fails(ecas_model, researcher, client_for, run_jobs):
    def fail_late(request, answer):
        if "body" in answer:
            raise ModelError("The server is down.")
        return answer

    ecas_model.tamper = fail_late
    client_for(researcher).post(ADD, DEFAULTS | {"records": ["farmer"]})
    run_jobs()
    stopped = Client.objects.get()
    assert "The server is down." in client_for(researcher).get(stopped.get_absolute_url()).text
    assert list(client_choices(researcher.team)) == ["anxiety", "depression"]

    del ecas_model.tamper
    retry_job(actor=researcher, job=stopped.job)
    run_jobs()
    assert stopped.draft["parts"].items() < Client.objects.get().current.document["parts"].items()


def test_trying_again_fills_a_gap_and_keeps_the_rest(ecas_model, researcher, client_for, run_jobs):
    ecas_model.tamper = lambda request, answer: {} if "persona_summary" in answer else answer
    client_for(researcher).post(ADD, DEFAULTS | {"records": ["farmer"]})
    run_jobs()
    with_gap = Client.objects.get().current.person.parts
    del ecas_model.tamper
    retry_job(actor=researcher, job=Client.objects.get().job)
    run_jobs()
    whole = Client.objects.get().current.person.parts
    assert whole.keys() - with_gap.keys() == {"summary"}
    assert with_gap.items() < whole.items()


def test_an_intake_correction_keeps_a_colleagues_and_is_kept_while_refused(
    ecas_client, supervisor, client_for
):
    web, url = client_for(supervisor), ecas_client.get_absolute_url()
    form = web.get(f"{url}intake/").context["form"]
    opened = {n: f.initial for f in form for n in (f.html_name, f.html_initial_name)}
    web.post(f"{url}intake/", opened | {"reason": "Debt"})
    web.post(f"{url}intake/", opened | {"suicide_risk": 0})
    intake = Client.objects.get().current.person.intake
    assert (intake.reason, intake.suicide_risk) == ("Debt", 0)

    web.post(f"{url}parts/core-1/", {"regenerate": ""})
    refused = web.post(f"{url}intake/", opened | {"reason": "My own words."}).text
    assert "is being written" in refused
    assert "My own words." in refused


def test_a_correction_is_a_new_version_and_the_old_one_stays(
    ecas_client, ecas_model, supervisor, client_for
):
    web, url, old = client_for(supervisor), ecas_client.get_absolute_url(), ecas_client.current
    web.post(f"{url}parts/core-1/", {"save": "", "belief": "I am <b>bad</b>."})
    assert "I am &lt;b&gt;bad" in web.get(url, {"tab": "beliefs"}).text
    assert "bad&lt;" not in web.get(url, {"tab": "beliefs", "version": 1}).text
    assert load_client(str(old.pk), ecas_model).person.parts == old.person.parts

    tie = {"save": "", "relationship": "aunt", "count": "2", "familiarity": "4\n\nfive"}
    assert "familiarity: Input should be" in web.post(f"{url}parts/tie-youth-1/", tie).text
    web.post(f"{url}intake/", OWN)
    ecas_client.refresh_from_db()
    assert (ecas_client.current.number, ecas_client.current.person.intake.age) == (3, 40)


def test_a_correction_cannot_empty_a_belief_or_undo_a_colleagues(
    ecas_client, supervisor, client_for
):
    web, url = client_for(supervisor), f"{ecas_client.get_absolute_url()}parts/"
    assert "required" in web.post(f"{url}core-1/", {"save": "", "belief": " "}).text
    assert ecas_client.versions.count() == 1

    form = web.get(f"{url}belief-childhood-1/").context["form"]
    opened = {"save": ""} | {n: f.initial for f in form for n in (f.html_name, f.html_initial_name)}
    web.post(f"{url}belief-childhood-1/", opened | {"rule": "Never ask."})
    web.post(f"{url}belief-childhood-1/", opened | {"about_self": "I am a burden."})
    belief = Client.objects.get().current.person.parts["belief-childhood-1"]
    assert (belief.rule, belief.about_self) == ("Never ask.", "I am a burden.")


def test_a_part_stays_until_it_is_written_again(
    ecas_client, ecas_model, supervisor, researcher, client_for, run_jobs
):
    web, old = client_for(supervisor), ecas_client.current
    url = f"{ecas_client.get_absolute_url()}parts/event-recent-01/"
    web.post(url, {"regenerate": ""})
    refused = web.post(url, {"save": "", "event": "My own words."}).text
    assert "is being written" in refused
    assert "My own words." in refused

    ecas_model.tamper = lambda request, answer: {} if "body" in answer else answer
    run_jobs()
    ecas_client.refresh_from_db()
    assert ecas_client.current == old
    assert "reaction-recent-01-1 (unreadable)" in ecas_client.job.error
    listed = client_for(researcher).get("/research/clients/").text
    assert "Ready, with some writing unfinished" in listed
    assert "Failed" not in listed

    del ecas_model.tamper
    retry_job(actor=supervisor, job=ecas_client.job)
    run_jobs()
    new = Client.objects.get().current.person
    assert new.parts["event-recent-01"] != old.person.parts["event-recent-01"]
    assert new.parts["event-recent-02"] == old.person.parts["event-recent-02"]


def test_only_the_teams_leads_see_the_beliefs(
    ecas_client, client_for, supervisor, counselor, expert, stranger
):
    url = ecas_client.get_absolute_url()
    pages = [f"{url}?tab={tab}" for tab in TABS] + [f"{url}export/", f"{url}parts/core-1/"]
    for member, status in [(supervisor, 200), (counselor, 403), (expert, 403), (stranger, 404)]:
        assert {client_for(member).get(page).status_code for page in pages} == {status}
