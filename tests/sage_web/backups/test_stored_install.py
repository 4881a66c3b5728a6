"""An installation of the first release, opened through every later migration."""

import sqlite3
from contextlib import closing
from uuid import uuid4

from django.test import Client
from django.urls import reverse
from safetensors.numpy import load

from counseling.chat.actions import send_message
from counseling.models import Calibration, Policy, Session
from review.models.studies import Assignment, Rater, Study
from sage_web.site.backups.archive import unpack
from simulation.models import Experiment, InterviewRound, Practice, StressTest, Training
from tests.conftest import PASSWORD
from tests.scripted import policy_that_favours

APPS = ("accounts_", "jobs_", "counseling_", "simulation_", "review_")


def signed_in(username):
    client = Client()
    assert client.post("/login/", {"username": username, "password": PASSWORD}).url == "/"
    return client


def test_it_has_rows_in_every_table_that_sage_used(stored, tmp_path):
    unpack(stored, tmp_path / "copy")
    with closing(sqlite3.connect(tmp_path / "copy")) as copy:
        names = [name for (name,) in copy.execute("SELECT DISTINCT tbl_name FROM sqlite_master")]
        tables = [name for name in names if name.startswith(APPS)]
        empty = {name for name in tables if not copy.execute(f"SELECT 1 FROM {name}").fetchall()}
    assert len(tables) > 40
    assert empty == {"accounts_user_groups", "accounts_user_user_permissions"}


def test_its_people_sign_in_find_their_work_and_go_on(sage, stored, home, scripted, monkeypatch):
    assert "files uploaded again: 1." in sage("restore", stored)
    assert "invented clinic" in (home / "secret-key").read_text()
    rosa, tomas, mei = map(signed_in, ["rosa", "tomas", "mei"])
    imported, chat = (Session.objects.get(title=t) for t in ("The greenhouse", "Evening chat 4"))
    study, practice = Study.objects.get().get_absolute_url(), Practice.objects.get()
    interviews, stress = InterviewRound.objects.get().pk, StressTest.objects.get().pk
    for client, address, *words in [
        (tomas, imported.get_absolute_url(), "flooded 🌧", "没关系", "what the garden means"),
        (tomas, imported.get_absolute_url(), "I will, next time.", "All-or-nothing thinking"),
        (tomas, f"/supervision/{imported.pk}/", "Warm, and a little hurried."),
        (tomas, f"/chat/{chat.pk}/", "The ferry was late again.", "Held the stage"),
        (tomas, f"/sessions/{chat.pk}/note/", "Bring the timetable next week."),
        (tomas, f"/chat/{practice.pk}/", "What brings you here", "setting an agenda."),
        (mei, Assignment.objects.get().get_absolute_url(), "The second question landed well."),
        (rosa, "/sessions/?q=ruin whatever", "The greenhouse"),
        (rosa, "/team/", "Tomás Berg", "Mei Lin"),
        (rosa, "/team/crisis-resources/", "the harbour night line"),
        (rosa, f"/chat/{chat.pk}/", "Rang him; he is with his sister."),
        (rosa, f"{study}export/csv/", "The second question landed well."),
        (rosa, f"{study}validity/", "Model: scripted"),
        (rosa, f"{study}export/jsonl/", "Settled over tea."),
        (rosa, f"/scores/calibrations/{Calibration.objects.get().pk}/", "Calibration v1"),
        (rosa, practice.version.client.get_absolute_url(), practice.version.person.traits.name),
        (rosa, Experiment.objects.get().get_absolute_url(), "Pilot", "naive"),
        (rosa, Training.objects.get().get_absolute_url(), "First run"),
        (rosa, f"/research/interviews/{interviews}/", "Round 1"),
        (rosa, f"/research/stress-tests/{stress}/", "Stress test of random"),
        (rosa, reverse("admin:counseling_policy_changelist"), "Favouring"),
    ]:
        page = client.get(address).getvalue().decode()
        assert [missing for missing in words if missing not in page] == [], address
    assert Rater.objects.filter(total=1, waiting=0).get() == Assignment.objects.get().rater
    favouring = load(policy_that_favours(2).data)["4.bias"]
    assert (load(Policy.objects.get().weights.data)["4.bias"] == favouring).all()

    # A new turn and its audit row take ids that no restored row has.
    monkeypatch.setattr("counseling.chat.actions.wake", lambda chat_id: None)
    send_message(actor=chat.owner, session=chat, message_id=uuid4(), text="One more thing.")
    assert "One more thing." in tomas.get(f"/chat/{chat.pk}/").text
