"""What holds for every format: limits, refusals, and the real exports."""

import contextlib
import io
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from review.transcripts import limits
from review.transcripts.errors import TranscriptError
from review.transcripts.files import read

SAMPLES = {
    "a.csv": b'date,time,speaker,text\n2026-03-04,0:01,client,"Hi, there"\n',
    "a.txt": b"4 March 2026\n[0:01] T: Hello\nAna  0:04\nHi\n",
    "a.vtt": b"WEBVTT\n\n1\n00:01.000 --> 00:02.000\n<v Ana>Hi &amp; bye\n",
    "a.json": b'[{"turns": [{"speaker": "client", "text": "Hi", "stage": 1}]}, [{"role": "x"}]]',
}


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.sampled_from(sorted(SAMPLES)), st.integers(0, 80), st.integers(0, 9), st.binary(max_size=4)
)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(name, at, cut, junk):
    with contextlib.suppress(TranscriptError):
        transcripts = read(name, SAMPLES[name][:at] + junk + SAMPLES[name][at + cut :])
        assert all(t.title and t.turns for t in transcripts)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b" \n", "empty"),
        (b"%PDF-1.7", "cannot read PDF"),
        (b"\xd0\xcf\x11\xe0", "as .docx or .xlsx"),
        (b"PK\x03\x04cut", "damaged"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\x81", "not a text file"),
        (b"T: " + b"a" * (limits.TURN_CHARACTERS + 1), "longer than 100,000 characters"),
        (b"T: a\n" * (limits.SESSION_TURNS + 1), "more than 10,000 turns"),
        (b"T: a\n" * (limits.SESSION_LINES + 1), "more than 50,000 lines"),
        (b"speaker,text\n" + b"," * limits.CELLS, "more than 10,000,000 cells"),
        (b"T: a\n" * (limits.FILE_TURNS + 1), "more than 250,000"),
        (b"speaker,text" + b"," * limits.COLUMNS, "more than 500 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_taken_says_why(data, message):
    with pytest.raises(TranscriptError, match=message):
        read("a.txt", data)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", "My fiancée left – I don’t know why."),
        ("mac-roman", "Je n’arrive pas à dormir, ça m’épuise."),
        ("cp1251", "Я плохо сплю и постоянно устаю."),
        ("cp1250", "Źle śpię i ciągle jestem zmęczona."),
        ("big5", "我晚上睡不著，覺得很累。"),
        ("gb18030", "我晚上睡不着，觉得很累。"),
        ("cp932", "夜よく眠れなくて、疲れています。"),
    ],
)
def test_an_older_encoding_is_read_and_pointed_out(encoding, words):
    [transcript] = read("a.txt", f"Client: {words}\r\n".encode(encoding))
    assert transcript.turns[0].text == words
    assert "save it as UTF-8" in transcript.warnings[0]


def test_size_is_limited_before_and_after_unpacking():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", bytes(limits.UNPACKED_BYTES + 1))
    with pytest.raises(TranscriptError, match="unpacks to more than 100 MB"):
        read("a.docx", buffer.getvalue())
    with pytest.raises(TranscriptError, match="larger than 50 MB"):
        read("a.txt", bytes(limits.FILE_BYTES + 1))


@pytest.mark.realdata
@pytest.mark.parametrize(
    ("path", "sessions", "turns", "speakers"),
    [
        ("annomi/transcripts.csv", 89, 6014, {"counselor", "client"}),
        ("annomi/ten-raters.csv", 4, 329, {"counselor", "client"}),
        ("esconv/conversations.json", 142, 4415, {"counselor", "client"}),
        ("transcripts/chatgpt_conversations.json", 1, 3, {"counselor", "client"}),
        ("transcripts/openai_messages.json", 1, 4, {"counselor", "client"}),
        ("transcripts/therapist_client.txt", 1, 4, {"counselor", "client"}),
        ("transcripts/otter.txt", 1, 4, {"Speaker 1", "Speaker 2", "Unknown Speaker"}),
        ("transcripts/teams.docx", 1, 4, {"Example, Alex", "Sam Sample"}),
        ("transcripts/teams.vtt", 1, 4, {"Example, Alex", "Sam Sample"}),
        ("transcripts/zoom_excerpt.vtt", 1, 1, {"Speaker A"}),
        ("transcripts/whisperx.json", 1, 4, {"SPEAKER_00", "SPEAKER_01"}),
        ("transcripts/whisper.json", 1, 4, {""}),
        ("transcripts/sample.srt", 1, 5, {""}),
    ],
)
def test_real_files(public_folder, path, sessions, turns, speakers):
    transcripts = read(path, (public_folder / path).read_bytes())
    utterances = [utterance for transcript in transcripts for utterance in transcript.turns]
    assert (len(transcripts), len(utterances)) == (sessions, turns)
    assert {utterance.speaker or utterance.label for utterance in utterances} == speakers
    assert not any(transcript.warnings for transcript in transcripts)
