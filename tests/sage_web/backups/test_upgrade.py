"""What release 061b311 stored opens whole: its database, its backup and its downloads.

`recipe.py` says what is in them. A migration that moves or rewrites a stored value must say so in
`MOVED`, with the test of where it went.
"""

import csv
import io
import json
import re
import shutil
import tarfile
from copy import deepcopy
from pathlib import Path
from uuid import uuid4

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, connection, transaction
from django.test import Client
from django.urls import reverse

from counseling.chat.actions import send_message
from counseling.chat.responder import respond
from counseling.models import Alert, Calibration, Chat, Policy, Session
from counseling.records import history
from review.models.imports import Upload
from review.models.studies import Adjudication, Assignment, Rating, Study
from sage_web.accounts.deeds import deeds
from sage_web.accounts.models import Membership
from sage_web.site.backups import archive, copying, snapshots
from simulation.models import ClientVersion, Experiment, InterviewRound, Practice, Reveal, Training
from tests.conftest import PASSWORD
from tests.sage_web.backups.tables import contents

APPS = ("accounts_", "jobs_", "counseling_", "simulation_", "review_")


def released(old, new, after):
    """To its session's therapist, who is the trainee in each of these."""
    session = after["counseling_session"][after["counseling_turn"][old["turn_id"]]["session_id"]]
    return new["released_to_id"] == (session["therapist_id"] if old["released"] else None)


def replaced(old, new, after):
    taken = {
        a["rater_id"]
        for a in after["review_assignment"].values()
        if a["taken_from_id"] == old["id"]
    }
    successors = {old["replaced_by_id"]} - {None}
    return taken == successors and all(after["review_rater"][r]["joined_later"] for r in taken)


def consented(old, new, after):
    hosts = after["counseling_allowedhost"].values()
    return [(row["team_id"], row["host"]) for row in hosts] == [
        (old["id"], "models.clinic.example")
    ]


def paused(old, new, after):
    running = after["counseling_session"][old["session_id"]]["in_progress"]
    state = "held" if old["supervisor_id"] else "paused" if old["paused"] else "running"
    return new["state"] == (state if running else "ended")


def pending(old, new, after):
    return new["work"] == ("due" if old["pending"] else "failed" if old["error"] else "idle")


def filed(old, new, after):
    case = after["counseling_case"].get(new["case_id"], {"label": "", "therapist_id": None})
    therapist = old["therapist_id"] if old["case_label"] else None
    return (case["label"], case["therapist_id"]) == (old["case_label"], therapist)


def from_zero(answers):
    """The scales that were typed from 0 had been stored from 1."""
    return answers and {
        key: value - 1 if re.search("helpful|warm", key) and isinstance(value, int) else value
        for key, value in answers.items()
    }


def renumbered(column):
    return lambda old, new, after: new[column] == from_zero(old[column])


def scales_from_zero(old, new, after):
    if old["slug"] != "helpfulness":
        return new["content"] == old["content"]
    expected = deepcopy(old["content"])
    for question in expected["questions"]:
        for point in question.get("scale", []):
            point["value"] -= 1
    return new["content"] == expected


# By table and column: whether what the old row held is in the new row, or elsewhere in the tables.
MOVED = {
    ("accounts_team", "allowed_endpoint"): consented,
    ("counseling_session", "case_label"): filed,
    ("counseling_chat", "paused"): paused,
    ("counseling_chat", "pending"): pending,
    ("counseling_chat", "heartbeat_at"): lambda old, new, _: new["claim"] is old["claim"] is None,
    ("jobs_job", "helps_id"): lambda old, new, _: new["main_job_id"] == old["helps_id"],
    ("review_annotation", "released"): released,
    ("review_rater", "replaced_by_id"): replaced,
    ("review_instrument", "content"): scales_from_zero,
    ("review_rating", "answers"): renumbered("answers"),
    ("review_modelrating", "answers"): renumbered("answers"),
    ("review_assignment", "draft"): renumbered("draft"),
    ("review_adjudication", "value"): lambda old, new, _: (
        int(new["value"]) == int(old["value"]) - 1
    ),
}


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(Path(__file__).with_name("061b311.tar.xz")) as packed:
        packed.extractall(folder, filter="data")
    return folder


def upgrade_in_place(release, home):
    """As `sage up` does on finding the old database, on whichever kind the tests run on."""
    shutil.copytree(release / "home", home, dirs_exist_ok=True)
    old = home / "sage.sqlite3"
    if connection.vendor == "sqlite":
        snapshots.put_back(old)
    else:
        with transaction.atomic(), snapshots.opened(old, snapshots.ALIAS):
            applied = copying.applied_migrations(snapshots.ALIAS)
            snapshots.drop_tables()
            snapshots.migrate_to(applied)
            copying.copy_rows(snapshots.ALIAS, DEFAULT_DB_ALIAS)
    call_command("migrate", verbosity=0)


def differences(before, tmp_path):
    snapshots.take(tmp_path / "after")
    after = contents(tmp_path / "after")
    for table, rows in before.items():
        for key, old in rows.items():
            if (new := after[table].get(key)) is None:
                yield f"{table} lost a row"
                continue
            for column, value in old.items():
                if moved := MOVED.get((table, column)):
                    if not moved(old, new, after):
                        yield f"{table}.{column} did not arrive in row {key}"
                elif column not in new or new[column] != value:
                    yield f"{table}.{column} changed"


def test_it_has_rows_in_every_table_and_a_sentence_for_each_action(release):
    tables = contents(release / "home" / "sage.sqlite3")
    empty = {name for name, rows in tables.items() if name.startswith(APPS) and not rows}
    assert empty == {"accounts_user_groups", "accounts_user_user_permissions"}  # Django's own
    assert {row["action"] for row in tables["accounts_auditevent"].values()} <= deeds().keys()


def test_its_backup_restores_row_for_row(release, sage, home, tmp_path):
    assert "files uploaded again: 1." in sage("restore", release / "backup.zip")
    assert (home / "secret-key").read_text() == (release / "home" / "secret-key").read_text()
    archive.unpack(release / "backup.zip", tmp_path / "before")
    before = contents(tmp_path / "before")
    uploads = before["review_upload"]
    before["review_upload"] = {key: row for key, row in uploads.items() if row["step"] == "done"}
    assert set(differences(before, tmp_path)) == set()


def test_its_database_migrates_row_for_row_and_people_go_on(
    release, home, tmp_path, ecas_model, embedder, run_jobs, monkeypatch
):
    upgrade_in_place(release, home)
    assert set(differences(contents(release / "home" / "sage.sqlite3"), tmp_path)) == set()
    monkeypatch.setattr("counseling.chat.actions.wake", lambda chat_id: None)
    check_the_pages()
    check_who_reads_the_uploads()
    check_that_chats_go_on()
    pilot = Experiment.objects.get(label="Pilot")
    assert Session.objects.filter(run=pilot.pk).count() == pilot.trials.count() == 4
    assert Reveal.objects.get().trainee.user.username == "tomas"
    run_jobs("experiment")
    queued = Experiment.objects.get(label="Queued")
    assert re.search("have changed: .*prompts", queued.job.error)  # so it mixes no two kinds
    assert queued.trials.count() == 2


def signed_in(username):
    client = Client()
    assert client.post("/login/", {"username": username, "password": PASSWORD}).url == "/"
    return client


def session(title):
    return Session.objects.get(title=title)


def check_the_pages():
    rosa, sam, tomas, mei, noor = map(signed_in, "rosa sam@clinic.example tomas mei noor".split())
    upload, ended = session("The greenhouse"), session("Ended").pk
    study, locked, draft = (
        Study.objects.get(title=title).get_absolute_url()
        for title in ("Spring review", "Locked", "Still a draft")
    )
    spring = Assignment.objects.filter(rater__study__title="Spring review")
    edited = spring.get(rater__member__user__username="mei", order=1)
    begun = spring.get(rater__member__user__username="noor", order=4)
    unsent, sent = (
        Practice.objects.get(formulation__problem=words).get_absolute_url()
        for words in ("Perhaps the drought", "A failed harvest.")
    )
    client = Practice.objects.first().version.client
    missing = {}
    for web, address, *words in [
        (tomas, upload.get_absolute_url(), "没关系", "Ask what it means.", "I will.", "Case 7"),
        (tomas, upload.get_absolute_url(), "What stood out?", "All-or-nothing thinking"),
        (sam, upload.get_absolute_url(), "Not yet released.", "Half a thought"),
        (tomas, f"/supervision/{upload.pk}/", "Warm, and a little hurried."),
        (tomas, f"/supervision/{upload.pk}/score/", "I rushed the start."),
        (tomas, Upload.objects.get(step="preview").get_absolute_url(), "waiting.txt"),
        (tomas, "/sessions/?q=CAN'T sleep", "The greenhouse"),
        (tomas, f"/chat/{ended}/", "The ferry was late again.", "Held the stage"),
        (sam, f"/chat/{ended}/", "He is with his sister."),
        (tomas, f"/sessions/{ended}/note/", "Bring the timetable next week."),
        (tomas, f"/chat/{session('Paused').pk}/", "the harbour night line"),
        (tomas, f"/chat/{session('Taken over').pk}/", "This is Sam."),
        (tomas, f"/chat/{session('Failed').pk}/", "The model ran out of memory."),
        (sam, "/alerts/", "Paused", "Taken over"),
        (sam, session("Of someone who left").get_absolute_url(), "My last week here."),
        (tomas, unsent, "Perhaps the drought"),
        (sam, sent, "A failed harvest."),
        (mei, edited.get_absolute_url(), "On second thoughts, no."),
        (noor, begun.get_absolute_url(), "So far, so"),
        (rosa, "/team/", "Tomás Berg", "For the autumn"),
        (rosa, "/team/audit-log/?kind=deleted", "Deleted the session", "Deleted session"),
        (rosa, draft, "Still a draft", "Mei Lin"),
        (rosa, study, "Omar Reyes", "Pia Lund"),
        (rosa, f"{study}results/", "Helpful?"),
        (rosa, f"{study}validity/", "Model: scripted"),
        (rosa, f"{study}export/csv/", "The question landed well."),
        (rosa, f"{study}export/jsonl/", "Settled over tea.", "Mostly the rent."),
        (rosa, f"{locked}report/", "Helpful?"),
        (rosa, f"/scores/calibrations/{Calibration.objects.get(version='v1').pk}/", "v1"),
        (rosa, client.get_absolute_url(), client.current.person.traits.name),
        (rosa, Experiment.objects.get(label="Pilot").get_absolute_url(), "Pilot", "naive"),
        (rosa, Training.objects.get(label="First run").get_absolute_url(), "First run"),
        (rosa, f"/research/interviews/{InterviewRound.objects.get().pk}/", "Round 1"),
        (rosa, reverse("admin:simulation_stresstest_changelist"), "naive"),
        (rosa, reverse("admin:counseling_policy_changelist"), "Favouring", "First run"),
        (rosa, Session.objects.filter(is_example=True)[0].get_absolute_url(), "Stage 11"),
    ]:
        page = web.get(address, follow=True)
        if absent := [word for word in words if word not in page.getvalue().decode()]:
            missing[address, page.status_code] = absent
    assert missing == {}
    assert "Not yet released." not in tomas.get(upload.get_absolute_url()).text
    officer = Membership.objects.get(user__username="rosa")
    log = history.entries(officer, officer.team.audit_events.all())
    assert [entry.deed for entry in log if "not recorded" in entry.deed] == []

    # Everyone chose the option that read 8.
    rows = csv.DictReader(io.StringIO(rosa.get(f"{locked}export/csv/").text))
    assert {row["value"] for row in rows if row["question"] == "helpful"} == {"8"}


def check_who_reads_the_uploads():
    def readers(title):
        members = Membership.objects.active()
        return {str(m) for m in members if Session.objects.visible_to(m).contains(session(title))}

    assert readers("The greenhouse") == {"Tomás Berg", "Sam Okafor"}
    assert readers("The untouched one") == {"Rosa Vidal"}
    assert readers("The annotated one") == {"Rosa Vidal", "Una Petrov", "Ivo Marsh"}
    assert readers("The rent") == {"Rosa Vidal", "Ivo Marsh"}  # who run its study


def check_that_chats_go_on():
    def answer(title, text=""):
        chat = session(title)
        if text:
            send_message(actor=chat.owner, session=chat, message_id=uuid4(), text=text)
        respond(chat.pk)
        return chat.turns.last().author

    waiting = {alert.turn.session.title for alert in Alert.objects.open()}
    assert waiting == {"Paused", "Paused, its alert closed", "Taken over"}
    assert answer("Pending") == answer("Held", "And home too.") == "model"
    assert answer("Paused", "Hello?") == "fixed"
    assert answer("Taken over", "Thank you.") != "model"
    assert Chat.objects.get(session__title="Held").hold


def test_its_downloads_import(release, researcher, client_for, ecas_model, sage):
    web, files = client_for(researcher), release / "files"

    def upload(route, name, field="file"):
        file = SimpleUploadedFile(name, (files / name).read_bytes())
        assert web.post(reverse(route), {field: file}).status_code == 302, name

    upload("admin:counseling_policy_add", "policy.safetensors", "weights")
    assert bytes(Policy.objects.get().file) == (files / "policy.safetensors").read_bytes()
    upload("simulation:client_import", "client.json")
    exported = web.get(
        reverse("simulation:client_export", args=[ClientVersion.objects.get().client_id])
    )
    assert within(json.loads((files / "client.json").read_bytes()), json.loads(exported.content))
    upload("review:instruments", "instrument.yaml")
    helpful = researcher.team.instruments.get(slug="helpfulness").definition.likerts[0]
    assert {v: helpful.label(v) for v in helpful.values} == {v: str(v) for v in range(11)}

    for name in ("upload.jsonl", "chat.jsonl"):
        sage("import_transcripts", files / name, "--team", researcher.team.name)
        old = json.loads((files / name).read_bytes())
        new = web.get(reverse("review:export_sessions"), {"session": session(old["title"]).pk})
        for turn in old["turns"]:
            turn.pop("screening", None)  # a file's "nothing found" is screened again
        assert within(old, json.loads(new.content)), name

    upload("review:study_import", "study.jsonl")
    assert (Rating.objects.count(), Adjudication.objects.count()) == (8, 1)
    again = web.get(reverse("review:study_export", args=[Study.objects.get().pk, "csv"])).text
    old = answers((files / "ratings.csv").read_text("utf-8"))
    assert answers(again) == {
        place: (str(int(value) - 1) if value else "", text) for place, (value, text) in old.items()
    }


def within(old, new):
    """Whether the new document holds all of the old one. It may have gained keys."""
    if isinstance(old, dict):
        return all(key in new and within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(within, old, new))
    return old == new


def answers(table):
    return {
        (row["session_title"], row["rater"], row["question"]): (row["value"], row["text"])
        for row in csv.DictReader(io.StringIO(table))
    }
