"""Clients and records from files, through the commands."""

import io
import json

import pytest
from django.core.management import CommandError, call_command

from simulation.clients import editing
from simulation.clients.files.d4 import read_d4
from simulation.clients.files.reading import load_examples, read_clients, write_export
from simulation.clients.parts import CoreBelief
from simulation.models import Client
from tests.ecas import made_up, write

D4 = {
    "log": [{"speaker": "doctor", "text": "你好"}, {"speaker": "patient", "text": "我睡不着"}],
    "portrait": {"age": "34", "gender": "女", "martial_status": "已婚", "drisk": 3, "srisk": 1},
    "record": {"drisk": 2, "srisk": 0, "summary": "失眠"},
}


def run(*arguments):
    out = io.StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=io.StringIO())
    return [json.loads(line) for line in out.getvalue().splitlines()]


def node(text, stage, **metadata):
    return {"page_content": text, "metadata": {"stage_key": stage, **metadata}}


@pytest.fixture
def published(tmp_path):
    """Two clients in the data set's shape: one with memories, and one with a profile alone."""
    tie = {"relationship": "同学", "count": 3, "familiarity": [2, 4], "description": ["不熟"]}
    portrait = {
        "self-portrait": {
            "basic_information": {"name": "", "age": ""},
            "diagnosis": {"drisk": ""},
            "past_experiences": {"childhood": "在乡下长大", "recent_events": "失业"},
        },
        "social-portrait": {"social_connections_closeness": {"childhood": [tie]}},
    }
    links = {"event_id": "1", "core_belief_id": "c1", "intermediate_belief_id": "i1"}
    stages = ["childhood", "recent_events"]
    space = {
        "core_belief": {s: node("我没用", s, belief_id="c1") for s in stages},
        "intermediate_belief": {
            s: node({"rules": f"规则{s}"}, s, belief_id="i1", core_belief_id="c1") for s in stages
        },
        "past_experiences": {
            s: {"name": "某人", "key_events": [{"event_id": 1, "event": f"事件{s}"}]}
            for s in stages
        },
        "memory": {
            "node_0": node("考试", "childhood", **links),
            "node_1": node("考试", "childhood", **links),
            "node_2": node("失业", "recent_events", **links),
            "node_3": node("争吵", "recent_events", **dict.fromkeys(links, "9")),
        },
    }
    files = {f"profiles/{name}/full_portrait": portrait for name in ("a", "b")}
    files |= {f"embodied_memory/ori_data/a/mouren/{name}": data for name, data in space.items()}
    for name, data in files.items():
        path = tmp_path / "client" / f"{name}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(data))
    return tmp_path


def test_the_published_shape_keeps_every_node_and_reads_ids_within_their_stage(published):
    lines = run("import_clients", published, "--dry-run")
    assert [(line["id"], line["memory_nodes"]) for line in lines] == [("a", 4), ("b", 0)]
    person = read_clients(published)[0]
    rules = [
        getattr(person.parts.get(n.reaction.belief), "rule", "") for n in person.nodes.values()
    ]
    assert rules == ["规则childhood", "规则childhood", "规则recent_events", ""]
    assert len(person.each(CoreBelief)) == 1
    assert person.intake.depression_risk is None


def test_a_published_client_is_real_once_their_intake_is_filled_in(published):
    file = published / "client/profiles/a/full_portrait.json"
    file.write_text(file.read_text().replace('"drisk": ""', '"drisk": "2"'))
    filled, empty = read_clients(published)
    assert (filled.intake.is_real, empty.intake.is_real) == (True, False)
    assert json.loads(write_export(filled))["intake"]["confidential"]
    assert "confidential" not in json.loads(write_export(empty))["intake"]


def test_bare_field_names_and_whatever_else_is_left_out_are_counted(published, capsys):
    told = [
        {"description": "考试", "where": "教室"},
        "event_id",
        "what",
        {"description": "没有节点"},
    ]
    folder = published / "client/embodied_memory/ori_data/a/mouren"
    story = {"childhood": {"event_description": told}}
    (folder / "event_description.json").write_text(json.dumps(story))

    call_command("import_clients", published, "--dry-run")

    assert capsys.readouterr().err == (
        "a: left out: 2 of “event_description” in event_description.json; "
        "1 of “description” in event_description.json.\n"
    )
    nodes = read_clients(published)[0].nodes.values()
    assert [node.memory.where for node in nodes] == ["教室", "教室", "", ""]


def test_two_stages_after_youth_both_keep_their_events(published):
    events = {s: {"key_events": [{"event_id": 1, "event": s}]} for s in ("middle_age", "old_age")}
    file = published / "client/embodied_memory/ori_data/a/mouren/past_experiences.json"
    file.write_text(json.dumps(events))
    parts = read_clients(published)[0].parts
    assert [parts[f"event-middle_age-00{n}"].event for n in (1, 2)] == ["middle_age", "old_age"]


def test_a_part_of_a_published_client_is_written_again_and_no_other(published):
    before = read_clients(published)[0]
    for key in ("event-recent-001", "belief-childhood-001", "tie-childhood-1", "chapter-recent"):
        after = write(editing.take_out(before, key))
        changed = {k for k, part in after.parts.items() if part != before.parts.get(k)}
        assert changed == {key, *editing.dependents(before, key)}


@pytest.mark.realdata
def test_the_published_clients_and_the_d4_example(public_folder):
    lines = run("import_clients", public_folder / "ecas", "--dry-run")
    assert [line["memory_nodes"] for line in lines] == [153, 123]
    assert not any(person.intake.is_real for person in read_clients(public_folder / "ecas"))
    [intake] = read_d4((public_folder / "d4" / "example.json").read_bytes(), "example.json")
    assert (intake.age, intake.depression_risk) == (18, 2)


@pytest.mark.parametrize("document", [D4, [D4], [[D4]]])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_d4_record_takes_the_clinicians_risks(document, encoding):
    [intake] = read_d4(json.dumps(document, ensure_ascii=False).encode(encoding), "d4.json")
    assert (intake.age, intake.depression_risk, intake.suicide_risk) == (34, 2, 0)
    assert [line.speaker for line in intake.dialogue] == ["counselor", "client"]


def test_an_export_comes_back_whole_and_only_once(researcher, client_for, tmp_path):
    file = tmp_path / "one.json"
    file.write_text(write_export(made_up()))
    for _ in range(2):
        run("import_clients", file, "--team", researcher.team.name)
    exported = client_for(researcher).get(f"/clients/{Client.objects.get().pk}/export/")
    assert exported.json() == json.loads(file.read_text())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{\n"format": ', "line 2"),
        ("[" * 100_000, "nested too deeply"),
        ("[]", "not a client that Sage exported"),
        ('{"format": "sage-client-1", "intake": {"id": "\\ud800"}}', "not readable text"),
        ('{"format": "sage-client-1", "intake": {"id": "x", "age": 3}}', "intake → age"),
        ("\n", "is empty"),
        (
            '{"format": "sage-client-1", "intake": {"id": "x"}, '
            '"recipe": {"weights": {"youth": 1e999}}}',
            "finite",
        ),
    ],
    ids=["cut off", "deep", "other", "surrogate", "age", "empty", "infinite"],
)
def test_a_bad_file_is_named_and_nothing_is_stored(researcher, published, content, message):
    (bad := published / "bad.json").write_text(content)
    with pytest.raises(CommandError, match=f"bad.json.*{message}"):
        run("import_clients", published / "client", bad, "--team", researcher.team.name)
    assert not Client.objects.exists()


def test_generating_by_command_reports_a_gap_and_fills_it_when_run_again(ecas_model, tmp_path):
    (d4 := tmp_path / "d4.json").write_text(json.dumps([D4]))
    command = ["generate_clients", "farmer", "--d4", d4, "--out", tmp_path / "out"]
    ecas_model.tamper = lambda request, answer: {} if "persona_summary" in answer else answer
    with pytest.raises(CommandError, match=r"summary \(unreadable\)"):
        run(*command)
    assert any("我睡不着" in request.prompt for request in ecas_model.requests)
    del ecas_model.tamper
    ecas_model.requests.clear()
    assert [(line["id"], line["memory_nodes"]) for line in run(*command)] == [
        ("farmer", 15),
        ("d4-1", 15),
    ]
    assert len(ecas_model.requests) == 2
    with pytest.raises(CommandError, match="other settings"):
        run(*command, "--seed", 2)


def test_the_examples_are_whole_and_name_their_model():
    examples = load_examples().values()
    assert sorted(len(person.nodes) for person in examples) == [15] * 5 + [135]
    assert all(person.making.models and not person.broken_links() for person in examples)
