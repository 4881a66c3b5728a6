"""The commands that work in a folder. Only a test that asks for a member reaches the database."""

import json
import re
import shutil
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from counseling.backends import build_counselor
from counseling.chat.actions import start_chat
from counseling.engine.datafiles import load
from counseling.engine.schemes import load_schemes
from counseling.language.entailment import Entailment
from counseling.language.hub import ModelError, Unreachable
from counseling.models import Policy, Session
from simulation.folders.folder import Folder
from simulation.management.commands.replicate import PAPER_PLAN, PLAN, Replication
from simulation.models import Experiment

SHORT = ["--schemes=naive", "--exchanges=3", "--clients=anxiety"]
PREFIXES = ["--schemes=random", "--split=training", "--clients=anxiety"]


@pytest.fixture(autouse=True)
def stand_ins(scripted, embedder, monkeypatch, settings):
    settings.SAGE_SESSIONS_AT_ONCE = 8
    monkeypatch.setattr(Entailment, "probabilities", lambda _, pairs: [0.5] * len(pairs))


def sage(*arguments):
    out = StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=StringIO())
    return json.loads(out.getvalue())


def test_the_plan_finds_the_one_intention_that_works_and_ships_it(
    scripted, tmp_path, monkeypatch, settings, researcher, counselor, client_for
):
    """With a client who, in three stages, says no unless the reply begins by normalizing."""
    fresh = scripted._fresh

    def write(request):
        if request.conversation.startswith("client"):
            return "No." if re.findall("Cold|Warm", request.text)[-1] == "Cold" else "Yes."
        is_fussy = re.search("Stage: (Mood check|Homework|Feedback)", request.prompt)
        is_cold = is_fussy and "Intention: Normalize" not in request.prompt
        return f"{'Cold' if is_cold else 'Warm'} {fresh(request).lower()}"

    scripted._fresh = write
    monkeypatch.setattr("counseling.engine.checks.repeats", lambda *_: False)  # slow, and no part
    smaller = {  # added to each step's options, where the last of a repeated one counts
        "prefixes": "--sessions 1",
        "default": "prefix_share=0.9",  # more of --set
        "test": "--clients anxiety --sessions 15",
    }
    (tmp_path / "plan.toml").write_text(
        "".join(
            f'[[steps]]\nname = "{step.name}"\ncommand = "{step.command}"\n'
            f'options = """{step.options} {smaller.get(step.name, "")}"""\n'
            for step in load(Replication, PLAN).steps
        )
    )
    run = tmp_path / "run"

    first = sage("replicate", run, "--plan", tmp_path / "plan.toml", "--until=default")
    assert (first["finished"], first["steps"]["default"]) == (False, True)
    assert not (run / "test").exists()
    assert sage("replicate", run)["finished"]

    probe = json.loads((run / "probe/result.json").read_text())
    assert max(probe["goal_rate"], key=probe["goal_rate"].get) == "Normalize"
    assert probe["p_one_is_better"] < 0.05
    assert probe["reward_follows_goal"]["progress"] == pytest.approx(1)
    yardstick = ["--schemes=deepsage", "--split=validation", "--policy", run / "probe"]
    sage("evaluate", run / "validation", *yardstick)
    constant = [
        turn.intention
        for session in Folder(run / "validation").sessions().values()
        for turn in session.turns
        if turn.intention
    ]
    assert set(constant) == {"Normalize"}
    found = {
        c["measure"]: c for c in json.loads((run / "test/result.json").read_text())["comparisons"]
    }
    assert found["ssr"]["median_difference"] > 0 > found["exchanges"]["median_difference"]
    assert max(found["ssr"]["p_holm"], found["exchanges"]["p_holm"]) < 0.05
    seeds = [
        {session.seed for session in Folder(run / step).sessions().values()}
        for step in ("prefixes", "validation", "test")
    ]
    assert len(set.union(*seeds)) == sum(map(len, seeds))

    settings.SAGE_POLICY = ""
    monkeypatch.setattr("counseling.engine.weights.SHIPPED", tmp_path / "data" / "p.safetensors")
    with pytest.raises(CommandError, match="used validation seeds"):
        call_command("ship_policy", run / "validation")
    call_command("ship_policy", run / "test", stdout=StringIO())
    assert build_counselor("deepsage", team=None).policy.name.startswith("default (")
    card = (tmp_path / "data" / "README.md").read_text()
    assert re.search(
        r"\| anxiety \| SSR \| deepsage − random \| 15 \| 0\.\d+ \| 0\.0\d+ \| yes", card
    )
    assert re.search(r"Its choices in the test: Normalize \d+%", card)
    assert re.search(r"logged_exchanges `\d{3}`", card)
    said = "In 15 matched pairs of simulated sessions it met more of its goals and finished sooner"
    assert said in card
    assert said in client_for(researcher).get("/research/policies/").text
    chat = start_chat(actor=counselor)
    assert said in client_for(counselor).get(f"/chat/{chat.pk}/").text


def test_the_papers_protocol_is_priced_before_anything_is_played(scripted, tmp_path):
    estimate = sage("replicate", tmp_path, "--paper", "--estimate", "--price=2")["estimate"]
    staged, unstaged, training = 200 * (3 * 67 + 50), 200 * 3 * 20, 200 * 30
    assert estimate["exchanges"] == [
        200 * 4 * 11 + unstaged + 200 * 11,
        staged + unstaged + training,
    ]
    assert estimate["cost"] == [2 * tokens / 1e6 for tokens in estimate["tokens"]]
    assert not scripted.requests
    assert not list(tmp_path.glob("[!.]*"))


def test_a_plan_with_bots_is_priced_for_them_alone(tmp_path):
    step = 'name = "trial"\ncommand = "evaluate"\noptions = "--bots a b --exchanges 5"'
    (plan := tmp_path / "plan.toml").write_text(f"[[steps]]\n{step}")
    estimate = sage("replicate", tmp_path / "run", "--plan", plan, "--estimate")["estimate"]
    assert estimate == {"exchanges": [20, 20], "tokens": [30_000, 120_000]}


def test_the_papers_protocol_runs_from_training_to_all_seven_schemes(tmp_path):
    plan = PAPER_PLAN.read_text().replace("--sessions 100", "--clients anxiety --exchanges 2")
    (tmp_path / "plan.toml").write_text(plan.replace("--preset paper", "--preset paper --steps 8"))
    assert sage("replicate", tmp_path / "run", "--plan", tmp_path / "plan.toml")["finished"]
    played = Folder(tmp_path / "run/test").sessions().values()
    assert {session.scheme for session in played if session.metrics} == set(load_schemes())


def test_the_probe_finds_nothing_where_intentions_change_no_answer(tmp_path):
    sage("evaluate", tmp_path / "p", "--schemes=random", "--split=training", "--clients=anxiety")
    piece = sage("probe", tmp_path / "q", "--prefixes", tmp_path / "p", "--points=2", "--minutes=0")
    assert (piece["finished"], piece["points"]) == (False, 1)
    found = sage("probe", tmp_path / "q", "--points=2")
    assert (found["points"], found["p_one_is_better"], found["p_best_depends_on_point"]) == (
        2,
        1,
        1,
    )


@pytest.mark.parametrize(
    ("command", "options", "result"),
    [
        (
            "train",
            ["--steps=24", "--label=p", "--set", "steps_per_update=16"],
            "policy.safetensors",
        ),
        ("evaluate", ["--schemes=random", "--clients=anxiety"], "sessions.jsonl"),
    ],
)
def test_a_run_in_pieces_that_moves_between_folders_ends_the_same(
    scripted, tmp_path, command, options, result
):
    sage(command, tmp_path / "whole", *options)
    calls = len(scripted.requests)
    assert not sage(command, tmp_path / "here", *options, "--minutes=0")["finished"]
    there = shutil.move(tmp_path / "here", tmp_path / "there")
    while not sage(command, there, "--minutes=0")["finished"]:
        assert len(scripted.requests) < 2 * calls
    assert (there / result).read_bytes() == (tmp_path / "whole" / result).read_bytes()
    assert sage(command, there)["usage"]["calls"] == calls == len(scripted.requests) / 2


def test_a_run_may_grow_longer_but_not_change(scripted, tmp_path):
    sage("train", tmp_path, "--steps=8")
    assert sage("train", tmp_path, "--steps=16")["steps"] == 16
    with pytest.raises(CommandError, match="began with reward = progress"):
        sage("train", tmp_path, "--reward=paper")
    with pytest.raises(CommandError, match="another command’s"):
        sage("evaluate", tmp_path)
    (tmp_path / "checkpoint.safetensors").write_bytes(b"cut short")
    with pytest.raises(CommandError, match="is damaged"):
        sage("train", tmp_path)
    scripted.name = "newer"
    with pytest.raises(CommandError, match=r"model \(from scripted to newer\)"):
        sage("train", tmp_path)


def test_after_a_change_a_folder_still_reports_but_plays_no_more(scripted, tmp_path):
    played, stopped, probe = (tmp_path / name for name in ("played", "stopped", "probe"))
    results = sage("evaluate", played, *PREFIXES)
    found = sage("probe", probe, "--prefixes", played, "--points=1")
    sage("evaluate", stopped, *SHORT, "--minutes=0")
    scripted.name = "newer"
    assert sage("evaluate", played) == results
    assert sage("probe", probe, "--points=1") == found
    for more in (["evaluate", stopped], ["probe", probe, "--points=2"]):
        with pytest.raises(CommandError, match="from scripted to newer"):
            sage(*more)


def test_an_outage_stops_the_probe_and_costs_it_no_point(scripted, tmp_path):
    sage("evaluate", tmp_path / "played", *PREFIXES)
    probe = ["probe", tmp_path / "probe", "--prefixes", tmp_path / "played", "--points=1"]
    scripted.lines = [Unreachable("The server is down.")]
    with pytest.raises(CommandError, match="server is down"):
        sage(*probe)
    found = sage(*probe)
    assert (found["points"], found["failed_points"]) == (1, 0)


def test_training_refuses_prefixes_from_held_out_seeds(tmp_path):
    sage("evaluate", tmp_path / "test", "--schemes=random", "--minutes=0")
    with pytest.raises(CommandError, match="has a test seed"):
        sage("train", tmp_path / "run", "--prefixes", tmp_path / "test")
    with pytest.raises(CommandError, match="has a test seed"):
        sage("train", tmp_path / "run", "--warm-start", tmp_path / "test")


def test_a_failed_session_stays_failed_until_it_is_asked_for_again(scripted, tmp_path):
    scripted.lines = [ModelError("Down.")]
    for _ in range(2):
        [row, *_] = sage("evaluate", tmp_path, *SHORT, "--sessions=2")["summary"]
        assert (row["finished"], row["failed"]) == (1, 1)
    [row, *_] = sage("evaluate", tmp_path, "--retry-failed")["summary"]
    assert (row["finished"], row["failed"]) == (2, 0)


def test_a_token_budget_covers_all_the_pieces(tmp_path):
    for _ in range(2):
        printed = sage("evaluate", tmp_path, *SHORT, "--token-budget=1")
        assert (printed["finished"], printed["usage"]["exchanges"]) == (False, 1)


def test_with_a_team_what_has_finished_is_stored_once(researcher, client_for, tmp_path):
    for _ in range(2):
        sage("evaluate", tmp_path / "pilot", *SHORT, f"--team={researcher.team}")
        sage("train", tmp_path / "mine", "--steps=8", f"--team={researcher.team}")
    assert Session.objects.get().turns.count() == 6
    assert Policy.objects.get().name.startswith("mine (")
    assert (
        "1&nbsp;finished"
        in client_for(researcher).get(Experiment.objects.get().get_absolute_url()).text
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["evaluate", "--sessions=0"], "--sessions: Input should be greater"),
        (["evaluate", "--clients=ada"], "no client 'ada'"),
        (["evaluate", "--policy=nowhere"], "nowhere: No such file"),
        (["evaluate", "--passages=nowhere"], "nowhere: No such file"),
        (["train", "--set", "epoch=3"], "epoch: There is no such setting"),
        (["train", "--warm-start=nowhere"], "nowhere holds no exchanges"),
        (["probe"], "--prefixes must be"),
        (["replicate", "--until=end"], "--until must be one of prefixes"),
    ],
)
def test_a_bad_option_is_named_and_begins_nothing(tmp_path, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        sage(arguments[0], tmp_path, *arguments[1:])
    assert not list(tmp_path.glob("[!.]*"))


def test_a_folder_with_other_files_or_another_run_in_it_is_left_alone(tmp_path):
    with Folder.held(tmp_path / "busy"), pytest.raises(CommandError, match="Another run"):
        sage("train", tmp_path / "busy")
    with pytest.raises(CommandError, match="holds other files"):
        sage("evaluate", tmp_path)
