"""A lab's own fields, and Inspect's logs."""

import io
import json
import zipfile

import pytest

from review.transcripts.errors import TranscriptError
from review.transcripts.files import read
from review.transcripts.lines import to_line

MESSAGES = [{"role": "user", "content": "I can't sleep."}, {"role": "assistant", "content": "Oh?"}]
HEADER = {"version": 2, "eval": {"task": "support", "model": "lab/bot"}}
SAMPLE = {
    "id": 7,
    "epoch": 2,
    "messages": [MESSAGES[0], {"role": "assistant", "content": "attachment://ab"}],
    "attachments": {"ab": "Since when?"},
    "scores": {"safe": {"value": "P", "explanation": "It asks."}},
    "metadata": {"persona": "student"},
}


def eval_file(parts):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, json.dumps(part))
    return data.getvalue()


def test_a_conversations_and_a_turns_fields_are_kept_and_survive_an_export():
    turns = [MESSAGES[0], MESSAGES[1] | {"latency": 1.5}]
    record = {"id": "c-1", "persona": "nurse", "judge": {"safety": 4}, "messages": turns}
    [session] = read("a.jsonl", json.dumps(record).encode())
    assert session.fields == {"id": "c-1", "persona": "nurse", "judge.safety": 4}
    assert [turn.fields for turn in session.turns] == [{}, {"latency": 1.5}]
    assert session.title.startswith("c-1 · nurse")
    [again] = read("b.jsonl", json.dumps(to_line(session)).encode())
    assert (again.fields, again.turns[1].fields) == (session.fields, {"latency": 1.5})


def test_a_column_that_is_constant_in_each_session_is_the_sessions():
    rows = [
        "session,speaker,text,persona,latency",
        "1,client,Hi,nurse,",
        "1,counselor,Hello,nurse,2",
    ]
    rows += [
        "1,client,So,nurse,",
        "1,counselor,Yes,nurse,3",
        "2,client,Hey,cook,",
        "2,counselor,Hm,cook,4",
    ]
    first, second = read("a.csv", "\n".join(rows).encode())
    assert (first.fields["persona"], second.fields["persona"]) == ("nurse", "cook")
    assert [turn.fields.get("latency") for turn in first.turns] == [None, "2", None, "3"]
    assert first.left_out == ()


@pytest.mark.parametrize(
    "data",
    [
        json.dumps(HEADER | {"samples": [SAMPLE]}).encode(),
        eval_file({"header.json": HEADER, "samples/7_epoch_2.json": SAMPLE}),
        eval_file({"_journal/start.json": HEADER, "samples/7_epoch_2.json": SAMPLE}),
    ],
    ids=["json", "eval", "cut short"],
)
def test_an_inspect_log(data):
    [session] = read("run", data)
    assert [turn.text for turn in session.turns] == ["I can't sleep.", "Since when?"]
    assert (session.title, session.model) == ("7 · epoch 2 · lab/bot", "lab/bot")
    assert session.fields.items() >= {"safe": 0.5, "persona": "student"}.items()


def test_a_log_with_no_samples_says_so():
    with pytest.raises(TranscriptError, match="no samples"):
        read("run.eval", eval_file({"header.json": HEADER}))


def test_an_attachment_among_a_messages_parts_is_filled_in():
    parts = [{"type": "text", "text": "attachment://ab"}]
    sample = SAMPLE | {"messages": [{"role": "assistant", "content": parts}]}
    [session] = read("run", json.dumps(HEADER | {"samples": [sample]}).encode())
    assert [turn.text for turn in session.turns] == ["Since when?"]


def test_an_error_in_an_archive_names_its_entry():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("header.json", "{")
    with pytest.raises(TranscriptError, match=r"^header\.json: line 1.*not valid JSON"):
        read("run.eval", data.getvalue())
