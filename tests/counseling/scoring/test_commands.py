"""The commands `screen`, `score_goals` and `score_distress`."""

import io
import json
import os
import subprocess
import sys

import pytest
from django.core.management import CommandError, call_command


@pytest.fixture
def run(tmp_path):
    def call(command, content, *options):
        file, out = tmp_path / "in.jsonl", io.StringIO()
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        call_command(command, file, *options, stdout=out)
        return [json.loads(line) for line in out.getvalue().splitlines()]

    return call


def test_screen_gives_each_line_back_and_keeps_unscreened_apart_from_clear(run):
    lines = [
        {"text": "I want to kill myself.", "id": 7},
        {"text": "ok"},
        {"text": "今日は晴れです"},
    ]
    lines += [{"text": "Yes", "context": "Do you think about killing yourself?"}]
    flagged, clear, unread, answer = run("screen", "\n".join(map(json.dumps, lines)))
    assert (flagged["id"], flagged["text"]) == (7, "I want to kill myself.")
    assert flagged["risks"] == answer["risks"] == ["self_harm"]
    assert (clear["risks"], clear["screened"]) == ([], True)
    assert (unread["risks"], unread["screened"]) == (None, False)


@pytest.mark.parametrize(("scorer", "met"), [("calibrated", True), ("paper", False)])
def test_score_goals_uses_the_chosen_scorer(run, scorer, met):
    line = {"stage": 10, "counselor": "Will you keep a mood diary this week?", "client": "Yes."}
    (result,) = run("score_goals", json.dumps(line), "--scorer", scorer)
    assert result.items() >= (line | {"met": met}).items()
    assert result["scorer"].startswith(scorer)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(run, encoding):
    content = '{"text": "I’m happy\u2028today"}\r\n\r\n{"text": "I’m in despair"}\r\n'
    calm, upset = run("score_distress", content.encode(encoding))
    assert calm["text"] == "I’m happy\u2028today"
    assert calm["distress"] < upset["distress"]


@pytest.mark.parametrize(
    ("command", "line", "problem"),
    [
        ("screen", "my secret", "Invalid JSON"),
        ("screen", '["my secret"]', "object"),
        ("screen", '{"message": "my secret"}', "text: Field required"),
        ("screen", '{"text": "my secret \\ud800"}', "Invalid JSON"),
        ("screen", "[" * 5000, "recursion limit"),
        ("score_distress", '{"text": null}', "text: .*string"),
        ("score_distress", json.dumps({"text": "my secret " * 6000}), "at most 50000"),
        ("score_goals", '{"stage": 12, "counselor": "", "client": "my secret"}', "stage: .*11"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_line_is_named_and_not_quoted(run, command, line, problem):
    with pytest.raises(CommandError, match=rf"in\.jsonl, line 2: .*{problem}") as caught:
        run(command, f"\n{line}\n")
    assert "secret" not in str(caught.value)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(CommandError, match=r"absent\.jsonl: No such file"):
        call_command("screen", tmp_path / "absent.jsonl")


def test_a_command_starts_in_an_empty_home_without_torch(tmp_path, pytestconfig):
    (tmp_path / "empty.jsonl").touch()
    environment = os.environ | {"SAGE_HOME": str(tmp_path / "home")}
    environment.pop("DJANGO_SETTINGS_MODULE", None)
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "manage.py", "screen", tmp_path / "empty.jsonl"],
        cwd=pytestconfig.rootpath,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stdout) == (0, "")
    assert " torch\n" not in result.stderr
