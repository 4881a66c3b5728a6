"""Tables, however a spreadsheet or a person saved them."""

import csv
import datetime
import io

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from counseling.engine.utterances import Note
from review.transcripts.errors import TranscriptError
from review.transcripts.files import parse, read
from review.transcripts.words import tidy

ROWS = [
    ["session_id", "speaker", "text"],
    ["1", "therapist", "Where shall we start, today?"],
    ["1", "client", 'My piñata "fell"; I cried.'],
    ["1", "client", "Twice."],
    ["2", "therapist", "Welcome back."],
]
SESSIONS = [
    [
        ("counselor", "Where shall we start, today?"),
        ("client", 'My piñata "fell"; I cried.'),
        ("client", "Twice."),
    ],
    [("counselor", "Welcome back.")],
]


def as_csv(rows, encoding="utf-8", **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(rows)
    return buffer.getvalue().encode(encoding)


def as_xlsx(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def said(transcripts):
    return [[(u.speaker, u.text) for u in t.turns] for t in transcripts]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        pytest.param("a.csv", as_csv(ROWS), id="plain"),
        pytest.param("a.CSV", as_csv(ROWS, "cp1252", delimiter=";"), id="european-excel"),
        pytest.param("a.txt", as_csv(ROWS, "utf-16", delimiter="\t"), id="excel-unicode-text"),
        pytest.param("a.csv", as_csv(ROWS, "utf-8-sig", lineterminator="\r"), id="old-mac"),
        pytest.param("a.csv", b"sep=;\n" + as_csv(ROWS, delimiter=";"), id="sep-line"),
        pytest.param("a.csv", as_csv([["Pilot, spring"], [], *ROWS, ["", "", ""]]), id="title"),
        pytest.param("a.csv", as_csv([row[::-1] for row in ROWS]), id="column-order"),
        pytest.param("a.csv", as_csv([*ROWS[:4], ROWS[0], ROWS[4]]), id="two-files-joined"),
        pytest.param(
            "a.csv", as_csv([["Conversation No.", "Wer", " UtteranceText"], *ROWS[1:]]), id="names"
        ),
        pytest.param(
            "a.csv",
            as_csv([*ROWS[:2], ["1.0", *ROWS[2][1:]], ["", *ROWS[3][1:]], ROWS[4]]),
            id="id-respelled-or-written-once",
        ),
        pytest.param("a.xlsx", as_xlsx(Notes=[["Read me"]], Data=[["Pilot"], *ROWS]), id="xlsx"),
        pytest.param(
            "a.xlsx", as_xlsx(A=ROWS[:4], B=[ROWS[0], ROWS[4]]), id="xlsx-sheet-per-session"
        ),
    ],
)
def test_a_table_saved_another_way_reads_the_same(name, data):
    assert said(read(name, data)) == SESSIONS


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.text(min_size=1, max_size=30).map(tidy).filter(bool), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
)
def test_any_text_survives_a_table(texts, separator):
    rows = [["speaker", "text"], *(["client", text] for text in texts)]
    [transcript] = read("a.csv", as_csv(rows, "utf-8-sig", delimiter=separator))
    assert [utterance.text for utterance in transcript.turns] == list(map(tidy, texts))


def test_formatting_far_from_the_table_does_not_count_against_the_limits():
    book, buffer = openpyxl.load_workbook(io.BytesIO(as_xlsx(Data=ROWS))), io.BytesIO()
    book["Data"].cell(300_000, 1000).number_format = "@"
    book.save(buffer)
    assert said(read("a.xlsx", buffer.getvalue())) == SESSIONS


def test_a_table_without_a_header_keeps_its_first_row():
    document = parse("a.csv", as_csv(ROWS[1:]))
    assert said(document.transcripts(session="(column 1)", text="(column 3)")) == SESSIONS


def test_sessions_are_not_merged_silently():
    rows = "A,1,client,Hi\nA,2,client,Bye\nB,1,client,Hi\n"
    assert len(read("a.csv", f"id,turn,speaker,text\n{rows}".encode())) == 2
    [merged] = read("a.csv", f"sitzung,turn,speaker,text\n{rows}".encode())
    assert merged.warnings == ("line 4: The turn numbers start again. Is there a session column?",)


def test_unquoted_tab_separated_text_keeps_its_quotation_marks():
    data = b'speaker\ttext\nclient\t"Stop," I said.\n'
    assert said(read("a.tsv", data)) == [[("client", '"Stop," I said.')]]


def test_each_clients_first_session_is_its_own():
    rows = [["client_id", "session", "role", "text"], *([c, "1", "client", "Hi"] for c in "AB")]
    transcripts = read("pilot.csv", as_csv(rows))
    assert [(t.title, t.case_label) for t in transcripts] == [
        ("pilot A 1", "A"),
        ("pilot B 1", "B"),
    ]


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("date", ["2026-03-04", "", "2026-03-18", "2026-03-18"]),
        ("date", ["04/03/2026", "04/03/2026", "18/03/2026", "18/03/2026"]),
        ("timestamp", ["2026-03-04 23:59", "2026-03-05 00:01", "2026-03-18 10:00", ""]),
    ],
)
def test_without_a_session_column_each_day_is_a_session(column, cells):
    rows = [["client_id", column, "speaker", "text"], *(["A", c, "client", "Hi"] for c in cells)]
    assert [(t.title, str(t.date), len(t.turns)) for t in read("a.csv", as_csv(rows))] == [
        ("a A 2026-03-04", "2026-03-04", 2),
        ("a A 2026-03-18", "2026-03-18", 2),
    ]


@pytest.mark.parametrize("column", ["patient_id", "Patient", "Teilnehmer"])
def test_ids_that_look_like_roles_are_cases(column):
    rows = [[case, who, "Hi"] for case in ("P001", "P002") for who in ("Ana", "Ben")]
    transcripts = read("a.csv", as_csv([[column, "speaker", "text"], *rows]))
    assert [(t.case_label, [u.label for u in t.turns]) for t in transcripts] == [
        ("P001", ["Ana", "Ben"]),
        ("P002", ["Ana", "Ben"]),
    ]


@pytest.mark.parametrize(("words", "turns"), [("Just stop", 3), ("Stop, he said", 1)])
def test_rows_between_two_stray_quotation_marks_are_read_or_pointed_out(words, turns):
    data = f'speaker,text\nBen,"{words}\nAna,And then?\nBen,I said no"\n'
    [transcript] = read("a.csv", data.encode())
    assert len(transcript.turns) == turns
    assert transcript.warnings[0].startswith("line 2: A quotation mark opens a cell")


def test_each_coders_copy_of_an_utterance_adds_codes_and_no_turn():
    rows = [
        ["annotator", "speaker", "text", "code"],
        *(["ana", "client", "Yes.", code] for code in ("change", "neutral")),
        *(["ben", "client", "Yes.", code] for code in ("sustain", "n/a")),
    ]
    [transcript] = read("a.csv", as_csv(rows))
    assert [utterance.annotations for utterance in transcript.turns] == [
        (Note("code", "ana", "code", "change"), Note("code", "ben", "code", "sustain")),
        (Note("code", "ana", "code", "neutral"),),
    ]


@pytest.mark.parametrize(
    ("cells", "starts", "date"),
    [
        (["00:00:13", "1:02:03.5"], [13, 3723.5], None),
        (["4,5", "75"], [4.5, 75], None),
        (["2026-03-04 10:00:00", "2026-03-04T10:01:05"], [0, 65], datetime.date(2026, 3, 4)),
        (["9:59 AM", "10:01 AM"], [0, 120], None),
    ],
)
def test_times_become_seconds(cells, starts, date):
    rows = [["time", "speaker", "text"], *([cell, "client", "Hm."] for cell in cells)]
    [transcript] = read("a.csv", as_csv(rows))
    assert ([u.start for u in transcript.turns], transcript.date) == (starts, date)


def test_excel_times_and_dates_are_read():
    header = ["date", "start", "end", "speaker", "text"]
    row = [
        datetime.date(2026, 3, 4),
        datetime.time(0, 1, 5),
        datetime.timedelta(seconds=70),
        "C",
        7,
    ]
    [transcript] = read("a.xlsx", as_xlsx(Data=[header, row]))
    [utterance] = transcript.turns
    assert (utterance.start, utterance.end, utterance.text) == (65, 70, "7")
    assert transcript.date == datetime.date(2026, 3, 4)


def test_whispers_table_counts_milliseconds():
    [transcript] = read("a.tsv", b"start\tend\ttext\n1500\t4000\tHello.\n")
    assert (transcript.turns[0].start, transcript.turns[0].end) == (1.5, 4)


def test_what_is_left_out_is_named_with_its_line():
    data = b"date,time,speaker,text\n03/04/2026,soon,client,Hello\n,,client,\n"
    [transcript] = read("a.csv", data)
    assert transcript.date is None
    assert sorted(transcript.warnings) == [
        "line 2: “03/04/2026” could have the day or the month first; write it as YYYY-MM-DD. "
        "The session has no date.",
        "line 2: “soon” is not a date or a time. The turn is kept without it.",
        "line 3: The row has no text, and is left out.",
    ]


def test_columns_with_strange_names_can_be_mapped():
    document = parse("a.csv", b"a,b\nAna,Hello\nBen,Hi\n")
    with pytest.raises(TranscriptError, match=r"line 1: No column is called .* a, b"):
        document.transcripts()
    [transcript] = document.transcripts(text="b", speaker="a")
    assert [(u.label, u.text) for u in transcript.turns] == [("Ana", "Hello"), ("Ben", "Hi")]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'speaker,text\nclient,"One\ntwo"\nclient,"Open\nclient,Hi\n', "line 4: A quotation mark"),
        (b"speaker,text\nclient,Hi\nclient,Well, no\n", "line 3: This row has 3 cells"),
        (b"speaker,text,\nclient,Hi,\nclient\n", "line 3: This row ends before the column “text”"),
        (b"speaker,text\n", "no turns"),
        (b"speaker,text\nclient," + b"a" * 140_000, "line 2: A cell .* than 100,000 characters.$"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_table_names_its_line(data, message):
    with pytest.raises(TranscriptError, match=message):
        read("a.csv", data)


def test_a_coders_other_wording_and_a_column_that_varies_by_coder_are_listed_as_left_out():
    rows = [
        "turn,coder,speaker,text,memo",
        "1,A,client,I am tired,unsure",
        "1,B,client,I am wired,ok",
    ]
    [session] = read("a.csv", "\n".join(rows).encode())
    assert [turn.text for turn in session.turns] == ["I am tired"]
    assert {omission.text for omission in session.left_out} == {"I am wired", "unsure · ok"}
