"""JSON from Whisper, OpenAI, ChatGPT, ESConv and Sage itself."""

import datetime
import io
import json
import zipfile

import pytest

from counseling.engine.protocol import load_protocol
from counseling.engine.utterances import Note
from review.transcripts.errors import TranscriptError
from review.transcripts.files import read
from review.transcripts.lines import to_line

MESSAGES = [
    {"role": "system", "content": "Be kind."},
    {"role": "user", "content": [{"type": "text", "text": "Hello"}, {"type": "image_url"}]},
    {"role": "assistant", "content": None, "tool_calls": []},
    {"role": "tool", "content": "{}"},
    {"role": "Assistant", "content": "Welcome"},
]


def load(value):
    return read("a.json", json.dumps(value, indent=1).encode())


def jsonl(*values):
    return "\n".join(json.dumps(value, ensure_ascii=False) for value in values).encode()


def said(transcript):
    return [(u.speaker or u.label, u.text) for u in transcript.turns]


def node(role, text, parent, **more):
    message = {"author": {"role": role}, "content": {"parts": [text]}, **more}
    return {"message": message, "parent": parent}


def test_whisperx_joins_a_speakers_segments_and_whisper_has_none_to_join():
    segments = [{"start": n, "end": n + 1, "text": f" Part {n}."} for n in range(2)]
    [plain] = load({"segments": segments})
    [diarized] = load({"segments": [s | {"speaker": "SPEAKER_00"} for s in segments]})
    assert said(plain) == [("", "Part 0."), ("", "Part 1.")]
    assert said(diarized) == [("SPEAKER_00", "Part 0. Part 1.")]
    assert (diarized.turns[0].start, diarized.turns[0].end) == (0, 2)


@pytest.mark.parametrize(
    "data",
    [
        jsonl({"messages": MESSAGES}),
        jsonl(MESSAGES),
        jsonl(*MESSAGES),
        jsonl({"messages": MESSAGES}, {"messages": MESSAGES}),
        jsonl([MESSAGES, MESSAGES]),
    ],
    ids=["object", "list", "message-a-line", "chat-a-line", "list-of-lists"],
)
def test_openai_messages_keep_only_what_was_said(data):
    assert {tuple(said(t)) for t in read("a.json", data)} == {
        (("client", "Hello"), ("counselor", "Welcome"))
    }


def test_a_list_of_flat_records_is_a_table():
    rows = [{"session_id": n, "speaker": "client", "text": f"Turn {n}"} for n in (1, 2)]
    assert list(map(said, load(rows))) == [[("client", "Turn 1")], [("client", "Turn 2")]]


def test_chatgpt_export_follows_the_branch_last_shown():
    mapping = {
        "root": {"message": None, "parent": None},
        "ask": node("user", "Hello", "root", create_time=1772618400),
        "dropped": node("assistant", "First try", "ask"),
        "call": node("assistant", "search()", "ask", recipient="browser"),
        "voice": node("assistant", {"text": "Second try"}, "call", create_time=1772618404),
    }
    talk = {"title": "Sleep", "mapping": mapping, "current_node": "voice"}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("conversations.json", json.dumps([talk, talk | {"current_node": "root"}]))

    [transcript] = read("export.zip", buffer.getvalue())

    assert said(transcript) == [("client", "Hello"), ("counselor", "Second try")]
    assert [utterance.start for utterance in transcript.turns] == [0, 4]
    assert (transcript.title, transcript.date) == ("Sleep", datetime.date(2026, 3, 4))
    assert transcript.warnings == ("“Sleep” has no turns, and is left out.",)


@pytest.mark.parametrize(
    "labels", [("speaker", "listener"), ("seeker", "supporter"), ("usr", "sys")]
)
def test_esconv_in_each_of_its_spellings(labels):
    dialog = [
        {"speaker": labels[0], "content": "Hello\n", "annotation": {}},
        {"speaker": labels[1], "content": "Go on", "annotation": {"strategy": "Question"}},
    ]
    [transcript] = load([{"situation": "Lost a job", "dialog": dialog}])
    assert said(transcript) == [("client", "Hello"), ("counselor", "Go on")]
    assert transcript.context == "Lost a job"
    assert transcript.turns[1].annotations == (Note("code", "supporter", "strategy", "Question"),)


def test_a_line_of_our_own_reads_back_whole():
    note = {"kind": "comment", "coder": "Ana", "text": "Good", "span": [2, 4]}
    line = {
        "title": "Week 2",
        "date": "2026-03-04",
        "case_label": "B",
        "scheme": "naive",
        "seed": 0,
        "protocol": load_protocol().version,
        "metrics": {"ul": 0.5, "ssr": None},
        "turns": [
            {"speaker": "counselor", "text": "😀 你好", "stage": 1, "annotations": [note]},
            {"speaker": "other", "label": "Mother", "text": "Hm", "start": 0.0, "end": 1.5},
            {"speaker": "Speaker 2", "text": "Hi"},
            {"speaker": "unknown", "text": "Hi"},
        ],
    }
    assert list(map(to_line, read("a.jsonl", jsonl(line, line)))) == [line, line]


def test_a_span_stays_on_its_words_when_the_text_is_tidied():
    note = {"kind": "code", "code": "x", "span": [7, 11]}
    turn = {"speaker": "client", "text": " cafe\u0301 talk", "stage": None, "annotations": [note]}
    [utterance] = load({"turns": [turn]})[0].turns
    assert utterance.text[slice(*utterance.annotations[0].span)] == "talk"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{\n "messages": [\n  {"role": "user",}\n ]\n}', "line 3, column .*trailing comma"),
        (b'{"messages": []}\n\n{"messages": [', "line 3, column .*not valid JSON"),
        (jsonl({"turns": []}, {"turns": [{"speaker": "x"}]}), r"line 2: turns\[0\].text: Field"),
        (jsonl([{"messages": []}, 7]), "record 2: This is not a transcript"),
        (jsonl({"mapping": {"a": {"parent": "a"}}, "current_node": "a"}), "its own ancestor"),
        (b"[" * 100_000, "nested more than 200 deep"),
    ],
    ids=["comma", "cut", "missing-key", "stranger", "cycle", "nesting"],
)
def test_bad_json_says_where(data, message):
    with pytest.raises(TranscriptError, match=message):
        read("a.json", data)
