"""`sage import_transcripts`."""

import json
import os
import subprocess
import sys

import pytest
from django.core.management import CommandError, call_command

from counseling.models import Session, Turn
from review.models.annotations import Annotation
from review.models.recordings import recordings_folder
from sage_web.jobs.models import Job
from tests.recordings import tone


@pytest.fixture
def write(tmp_path):
    def file(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return str(tmp_path / name)

    return file


def test_a_dry_run_needs_no_set_up_and_loads_no_model(write, tmp_path):
    path = write("a.txt", "Therapist: 你好\nAna: Hi")
    command = [sys.executable, "-X", "importtime", "-m", "sage_web", "import_transcripts", path]
    environment = os.environ | {"SAGE_HOME": str(tmp_path / "home"), "PYTHONIOENCODING": "ascii"}
    environment.pop("DJANGO_SETTINGS_MODULE")

    done = subprocess.run([*command, "--dry-run"], env=environment, capture_output=True, check=True)

    assert json.loads(done.stdout) == {
        "title": "a",
        "turns": [
            {"speaker": "counselor", "text": "你好", "label": "Therapist"},
            {"speaker": "Ana", "text": "Hi"},
        ],
    }
    assert b" torch\n" not in done.stderr


def test_one_bad_file_is_named_with_its_line_and_nothing_is_stored(write, researcher):
    paths = [write("good.txt", "T: Hi\nC: Hi"), write("bad.csv", 'speaker,text\nclient,"Hi\n')]
    with pytest.raises(CommandError, match=r"bad\.csv: line 2: A quotation mark"):
        call_command("import_transcripts", *paths, team="Test team")
    with pytest.raises(CommandError, match=r"none\.txt: No such file"):
        call_command("import_transcripts", paths[0], "none.txt", team="Test team")
    assert not Session.objects.exists()


def test_it_stores_only_for_a_team_and_only_once(write, researcher, capsys):
    path = write("a.txt", "T: Hi\nC: Hello")
    call_command("import_transcripts", path)
    call_command("import_transcripts", path, "--dry-run", team="Test team")
    assert not Session.objects.exists()

    call_command("import_transcripts", path, path, team="Test team")
    call_command("import_transcripts", path, team="Test team")

    assert Session.objects.get().owner == researcher
    assert Job.objects.get().kind == "screen"
    assert capsys.readouterr().err.count("“a” is a duplicate") == 2


def test_roles_and_columns_can_be_given(write, researcher):
    arguments = [write("a.csv", "wer,was\nAna,Hi\nBen,Hello\n"), "--team", "Test team"]
    arguments += ["--speaker-column", "wer", "--text-column", "was"]
    with pytest.raises(CommandError, match="Give “Ana”, “Ben” a role"):
        call_command("import_transcripts", *arguments)
    with pytest.raises(CommandError, match="No speaker is called “Anna”"):
        call_command("import_transcripts", *arguments, "--counselor", "Anna")

    call_command("import_transcripts", *arguments, "--counselor", "Ana")

    assert list(Turn.objects.values_list("role", "text")) == [
        ("counselor", "Hi"),
        ("client", "Hello"),
    ]


def test_it_says_what_it_left_out_and_decided_and_stores_unknown_speakers(
    write, researcher, capsys
):
    text = "Week 3\n[00:01] T: Hi.\n[00:02] Ana: Hello.\nDear Mum: no.\n[00:03] I am not safe."
    arguments = [write("a.txt", text), "--team", "Test team", "--not-a-speaker", "Dear Mum"]

    call_command("import_transcripts", *arguments)

    assert list(Turn.objects.values_list("role", "text")) == [
        ("counselor", "Hi."),
        ("client", "Hello. Dear Mum: no."),
        ("unknown", "I am not safe."),
    ]
    told = capsys.readouterr().err
    assert "a.txt: line 1: Left out of the turns. Kept as the session’s context: Week 3" in told
    assert "“Ana” is taken as the client." in told
    assert "Turns whose speaker is unknown: 1." in told


@pytest.mark.realdata
def test_annomi_imports_unchanged(public_folder, researcher):
    call_command("import_transcripts", public_folder / "annomi/transcripts.csv", team="Test team")
    assert (Session.objects.count(), Turn.objects.count()) == (89, 6014)
    assert Annotation.objects.count() == 6014


def test_a_recording_that_cannot_be_attached_leaves_no_file_and_no_session(
    write, researcher, tmp_path, monkeypatch
):
    def fail(**arguments):
        raise RuntimeError

    monkeypatch.setattr("review.management.commands.import_transcripts.attach", fail)
    (sound := tmp_path / "a.wav").write_bytes(tone(1))
    arguments = [write("a.txt", "T: Hi\nC: Hello"), "--recording", sound, "--consent"]
    with pytest.raises(RuntimeError):
        call_command("import_transcripts", *arguments, team="Test team")
    assert (Session.objects.count(), list(recordings_folder().iterdir())) == (0, [])
