"""The interview in its three conditions, the judge, and the study made from them."""

import json
import re

import pytest

from counseling.models import Session
from review.models.studies import Study
from simulation.casebook.actions import import_clients
from simulation.clients.files.d4 import read_d4
from simulation.clients.files.reading import write_export
from simulation.clients.intake import Intake
from simulation.clients.person import Person
from simulation.evaluation.interview import load_guide
from simulation.evaluation.judging import Risks, Verdict
from simulation.evaluation.verdicts import sum_up
from simulation.models import Experiment
from tests.ecas import made_up, write
from tests.simulation.clients.test_files import D4, run
from tests.simulation.test_simulate import launch


def test_the_guide_has_fourteen_questions_in_five_areas_and_repeats_three():
    guide = load_guide()
    assert len({question.area for question in guide.questions}) == 5
    assert (len(guide.questions), len(set(guide.asked))) == (14, 17)


def test_a_round_is_judged_blind_and_becomes_a_study(
    ecas_client, ecas_model, researcher, stranger, client_for, run_jobs
):
    [intake] = read_d4(json.dumps(D4).encode(), "d4.json")
    [other] = import_clients(actor=researcher, people=[write(Person(intake=intake))])
    ecas_model.tamper = lambda request, answer: {} if "你好" in request.prompt else answer
    web, add = client_for(researcher), "/research/interviews/add/"
    data = {"label": "Round 1", "seed": 1, "clients": [ecas_client.current.pk, other.current.pk]}
    assert client_for(stranger).post(add, data).status_code == 200
    results = web.post(add, data).url
    run_jobs()

    sessions = Session.objects.filter(client_label=other.label)
    assert {s.scheme: s.turns.count() for s in sessions} == {
        "ecas": 34,
        "persona": 34,
        "original": 2,
    }
    assert {session.context for session in sessions} == {intake.referral}
    to_judge = [r.prompt for r in ecas_model.requests if "psychologist" in r.system]
    assert len(to_judge) == 10
    assert not any(ecas_client.current.person.intake.symptoms in prompt for prompt in to_judge)

    findings = web.get(results).context["findings"]
    assert findings["ECAs"].quality.means["total"] == 19
    original = findings["Original dialogue"]
    assert (original.quality.means, original.suicide.f1) == ({}, None)
    assert original.quality.unreadable == original.suicide.unreadable == 1

    launch(web, label="Round 1")
    assert Experiment.objects.get().label == "Round 1 (2)"
    Session.objects.update(experiment_label="Round 1")  # as the names of stored runs can be
    [send] = re.findall(r'action="(/studies/new/[^"]+)"', web.get(results).text)
    web.post(send, {"preset": "ecas", "title": "Interviews"})
    assert Study.objects.get().sessions.count() == 5


def test_a_round_refuses_to_go_on_with_another_model(
    ecas_client, ecas_model, researcher, client_for, run_jobs
):
    data = {"label": "Round 1", "seed": 1, "clients": [ecas_client.current.pk]}
    results = client_for(researcher).post("/research/interviews/add/", data).url
    ecas_model.name = "newer"
    run_jobs()
    assert "has changed since this began" in client_for(researcher).get(results).text
    assert not ecas_model.requests


def test_risk_is_scored_by_macro_averages_over_labelled_clients():
    cases = [(0, "none"), (0, "mild"), (1, "mild"), (3, "mild"), (None, "severe"), (2, None)]
    found = sum_up(
        [
            (
                Intake(id="x", suicide_risk=true),
                Verdict(risks=said and Risks(depression=said, suicide=said), quality=None),
            )
            for true, said in cases
        ]
    ).suicide
    assert (found.n, found.unlabelled, found.unreadable) == (4, 1, 1)
    assert (found.precision, found.recall, found.f1) == pytest.approx((4 / 9, 1 / 2, 7 / 18))
    assert found.confusion == [[1, 1, 0, 0], [0, 1, 0, 0], [0, 0, 0, 0], [0, 1, 0, 0]]


def test_the_command_needs_no_team(ecas_model, tmp_path):
    (tmp_path / "one.json").write_text(write_export(made_up()))
    *interviews, summary = run("interview", tmp_path)
    assert [(line["condition"], len(line["turns"])) for line in interviews] == [
        ("ecas", 34),
        ("persona", 34),
    ]
    assert summary["persona"]["depression"]["n"] == 1
