"""From a recording to a session, with the smallest real models."""

import json
import os
import subprocess
import sys

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse
from django.utils import timezone

from counseling.models import Session
from review.models.imports import Upload
from review.speech import transcribing
from review.transcripts import files
from sage_web.jobs.models import Job
from sage_web.jobs.runner import beat, run_job
from tests.recordings import plain_bytes, send, tone
from tests.review.speech import talk


class Killed(BaseException):
    pass


def test_a_recording_is_transcribed_through_a_cancel_and_a_killed_worker(
    counselor, supervisor, client_for, run_jobs, submit, monkeypatch
):
    client, listen, resumed_with = client_for(counselor), transcribing.listen, []
    url = send(client, {"Monday.ogg": talk.conversation_bytes("ogg")}, language="en")
    run_jobs("check-recording", "prepare-recording")
    upload = Upload.objects.get()
    job = upload.job
    assert (job.kind, job.queue) == ("transcribe", "long")

    def interrupted(sound, options, done):
        resumed_with.append(len(done))
        if len(resumed_with) == 2:
            raise Killed
        for step in listen(sound, options, done):
            if step.result and len(resumed_with) == 1:
                client.post(reverse("jobs:cancel", args=[job.pk]))
            yield step

    monkeypatch.setattr(transcribing, "listen", interrupted)
    run_job(job.pk)
    assert "Resume" in client.get(url, follow=True).text
    assert [b"speak" in path.read_bytes() for path in upload.folder.glob("heard-*")] == [False]
    client.post(reverse("jobs:retry", args=[job.pk]))
    with pytest.raises(Killed):
        run_job(job.pk)
    Job.objects.update(heartbeat_at=timezone.now() - Job.SILENCE)
    beat("long")
    run_job(job.pk)
    assert resumed_with == [0, 1, 1]

    for count in (1, 2):
        page = client.post(f"{url}voices/", {"speakers": count}, follow=True).text
        assert page.count("data-from=") == count
    assert "still identify people" in page
    submit(client, url, {"role-0-0": "counselor"}, press=True)
    run_jobs("import")

    session = Session.objects.get(title="Monday")
    turns = list(session.turns.all())
    assert [turn.role for turn in turns] == ["counselor", "client"] * 2 + ["counselor"]
    _, _, start, *_ = next(w for w in turns[2].words if "sister" in turns[2].text[w[0] : w[1]])
    assert talk.LINES[2].start < start < talk.LINES[2].end
    assert not upload.folder.exists()

    supervisor.trainees.add(counselor)
    exported = client_for(supervisor).get(reverse("review:export_sessions")).content
    [again] = files.read("export.jsonl", exported)
    assert [list(map(list, u.words)) for u in again.turns] == [turn.words for turn in turns]


def test_the_command_prints_a_recording_in_an_empty_home_and_stores_it_with_consent(
    tmp_path, counselor, capsys
):
    (sound := tmp_path / "Monday.m4a").write_bytes(talk.conversation_bytes("m4a"))
    environment = os.environ | {"SAGE_HOME": str(tmp_path / "empty")}
    environment.pop("DJANGO_SETTINGS_MODULE")
    command = [sys.executable, "-m", "sage_web", "import_transcripts", sound, "--dry-run"]

    printed = subprocess.run(command, env=environment, capture_output=True, check=True).stdout

    line = json.loads(printed)
    assert line["title"] == "Monday"
    for turn, said in zip(line["turns"], talk.LINES, strict=True):
        assert turn["label"] == f"Speaker {said.speaker + 1}"
        assert (turn["start"], turn["end"]) == pytest.approx((said.start, said.end), abs=1)

    (text := tmp_path / "Monday.jsonl").write_bytes(printed)
    store = ["import_transcripts", text, "--recording", sound, "--counselor", "Speaker 1"]
    store += ["--team", counselor.team.name, "--user", counselor.user.username]
    with pytest.raises(CommandError, match="--consent"):
        call_command(*store)
    call_command(*store, "--consent")
    session = Session.objects.get()
    assert plain_bytes(session.recording) == sound.read_bytes()
    assert json.loads(capsys.readouterr().out)["erase_on"] == str(session.recording.erase_on)
    assert [turn.words for turn in session.turns.all()] == [t["words"] for t in line["turns"]]


@pytest.mark.parametrize(
    ("data", "words"),
    [(None, "No such file"), (b"", "empty"), (b"x" * 999, "damaged"), (tone(2, 0), "silent")],
    ids=["missing", "empty", "damaged", "silent"],
)
def test_the_command_names_a_bad_recording(tmp_path, data, words):
    if data is not None:
        (tmp_path / "a.wav").write_bytes(data)
    with pytest.raises(CommandError, match=f"a.wav: .*{words}"):
        call_command("import_transcripts", tmp_path / "a.wav", "--dry-run")


def test_word_times_stay_on_their_words_when_a_file_is_tidied():
    turn = {
        "speaker": "client",
        "text": "  cafe\u0301 now",
        "words": [[2, 7, 0, 1, 0], [8, 11, 1, 2, 1]],
    }
    [[read]] = (t.turns for t in files.read("a.jsonl", json.dumps({"turns": [turn]}).encode()))
    assert [read.text[word.begin : word.stop] for word in read.words] == ["café", "now"]
    turn["words"][1][1] = 12
    with pytest.raises(ValueError, match="outside the turn"):
        files.read("a.jsonl", json.dumps({"turns": [turn]}).encode())
