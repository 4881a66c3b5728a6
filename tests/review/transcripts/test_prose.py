"""Typed transcripts, Otter's text and Word documents."""

import datetime

import pytest

from review.transcripts.errors import TranscriptError
from review.transcripts.files import read
from tests.review.transcripts.documents import docx, paragraph, run, table


def turns(text, name="a.txt"):
    [transcript] = read(name, text if isinstance(text, bytes) else text.encode())
    return [(u.speaker or u.label, u.text) for u in transcript.turns]


@pytest.mark.parametrize(
    "layout",
    [
        "Therapist: {}\nClient: {}",
        "T: {}\r\n\r\nC: {}",
        "C: {}\rP: {}",
        "T1: {}\nC1: {}",
        "COUNSELLOR : {}\npatient:{}",
        "**Therapist:** {}\n**Client**: {}",
        "1. Therapist: {}\n2. Client: {}",
        "Therapist (warmly): {}\nAna (client): {}",
        "Therapist\t{}\nClient - {}",
        "Therapist:\n{}\n\nClient\n{}",
        "咨询师：{}\n来访者：{}",
        "```\nTherapist: {}\nClient: {}\n```",
    ],
)
def test_labels_typed_any_way_give_the_roles(layout):
    text = layout.format("Shall we begin?", "Yes, at 10:30: no later.")
    assert turns(text) == [("counselor", "Shall we begin?"), ("client", "Yes, at 10:30: no later.")]


@pytest.mark.parametrize(
    "wrapped",
    ["and I thought: no.", "Homework: a diary.", "Tuesday: bad.", "https://example.org", "doctor."],
)
def test_a_wrapped_line_is_not_a_new_speaker(wrapped):
    assert turns(f"T: Go on.\nC: I wrote\n{wrapped}\nT: Thanks.") == [
        ("counselor", "Go on."),
        ("client", f"I wrote {wrapped}"),
        ("counselor", "Thanks."),
    ]


def test_a_third_person_and_named_speakers_keep_their_labels():
    assert turns("T: Hi.\nC: Hi.\nMother: May I?")[2] == ("Mother", "May I?")
    assert turns("Dr. van Dijk: Hi.\nAna: Hi.") == [("Dr. van Dijk", "Hi."), ("Ana", "Hi.")]


def test_times_beside_labels_are_kept():
    [transcript] = read("a.txt", b"[00:01:05] T: One.\nC (1:10): Two.\nT 1:15: Three.")
    assert [(u.start, u.text) for u in transcript.turns] == [
        (65, "One."),
        (70, "Two."),
        (75, "Three."),
    ]


def test_a_heading_is_kept_as_context_and_gives_the_date():
    [transcript] = read("intake.txt", b"Intake\nDate: 4 March 2026\n\nT: Hello.\nC: Hi.")
    assert (transcript.title, transcript.date) == ("intake", datetime.date(2026, 3, 4))
    assert (transcript.context, len(transcript.turns)) == ("Intake\nDate: 4 March 2026", 2)


def test_otter_keeps_times_and_drops_its_footer():
    text = (
        "Ana Ruiz  0:04  \nWe said\nMonday 10:30\n\nUnknown Speaker  1:00:09\nNote: I came.\n\n"
        "Transcribed by https://otter.ai\n"
    )
    [transcript] = read("a.txt", text.encode())
    assert [(u.label, u.start, u.text) for u in transcript.turns] == [
        ("Ana Ruiz", 4, "We said Monday 10:30"),
        ("Unknown Speaker", 3609, "Note: I came."),
    ]


def test_words_that_resemble_the_layout_are_kept():
    assert turns("Ana  0:04\nWhen?\n\nBen  0:06\n10:30") == [("Ana", "When?"), ("Ben", "10:30")]
    assert (
        turns("Date, time\nT: We started transcription\nC: Oh")[0][1] == "We started transcription"
    )


def test_text_without_speakers_is_refused():
    with pytest.raises(TranscriptError, match="line 2: No speaker is named"):
        read("a.txt", b"\nSome notes about the day.")


def test_a_teams_document_drops_its_notices():
    body = (
        paragraph("Weekly-Meeting Recording")
        + paragraph("", "Ruiz, Ana started transcription")
        + paragraph("", "Ruiz, Ana   0:03", "Come in.", "Sit anywhere.")
        + paragraph("", "Ben   0:09", "Client: that is me.")
        + paragraph("Ruiz, Ana stopped transcription")
    )
    assert turns(docx(body), "a.docx") == [
        ("Ruiz, Ana", "Come in. Sit anywhere."),
        ("Ben", "Client: that is me."),
    ]


def test_an_older_teams_document_has_a_caption_in_each_paragraph():
    body = paragraph("0:0:1.0 --> 0:0:2.5", "Ana", "Come in.") + paragraph(
        "0:0:3.0 --> 0:0:4.0", "Ben", "Thanks."
    )
    assert turns(docx(body), "a.docx") == [("Ana", "Come in."), ("Ben", "Thanks.")]


def test_tracked_changes_are_read_as_accepted():
    body = (
        "<p><r><t>Client: I am </t></r><del><r><delText>very </delText></r></del>"
        "<ins><r><t>not </t></r></ins><r><t>fine.</t></r></p>"
    )
    assert turns(docx(body), "a.docx") == [("client", "I am not fine.")]


@pytest.mark.parametrize("header", [[("Speaker", "Text")], []])
def test_a_table_in_a_document_is_read(header):
    rows = [*header, ("Therapist", "Come in."), ("Client", "Thanks.")]
    body = table(rows)
    assert turns(docx(body), "a.docx") == [("counselor", "Come in."), ("client", "Thanks.")]


SPAN, MERGE = '<gridSpan val="2"/>', "<vMerge/>"
HEADER = ("Time", "Speaker", "Text")


@pytest.mark.parametrize(
    "body",
    [
        table(
            [HEADER, ("0:01", "T", "One."), ("0:02", ("Client: Two.", SPAN)), ("", "T", "Three.")]
        ),
        table([HEADER, (("T", SPAN), "One."), (("Client", SPAN), "Two."), ("", "T", "Three.")]),
        table([("Speaker", ("Text", SPAN)), ("T", ("One.", SPAN)), ("Client", "Two.", "")])
        + paragraph("T: Three."),
        paragraph("Week 3")
        + paragraph("T: One.")
        + table([HEADER, ("", "Client", "Two.")])
        + table([("", "T", "Three.")]),
        table([("Date", "4 March 2026")])
        + table([HEADER, ("", "T", "One.")])
        + paragraph("Client: Two.")
        + table([HEADER, ("", "T", "Three.")]),
        table([("0:01", "T", "One."), (("Client", SPAN), "Two.")]) + paragraph("T: Three."),
        table([("T:", "One."), ("Client:", "Two."), ("T:", "Three.")]),
        table([("Therapist", "Client"), ("One.", "Two."), ("Three.", "")]),
    ],
    ids=["words", "names", "header", "above", "between", "no-header", "colons", "a-column-each"],
)
def test_merged_cells_and_paragraphs_beside_a_table_keep_their_places(body):
    expected = [("counselor", "One."), ("client", "Two."), ("counselor", "Three.")]
    assert turns(docx(body), "a.docx") == expected


def test_a_speaker_merged_down_several_rows_speaks_in_each():
    rows = [HEADER[1:], (("Client", '<vMerge val="restart"/>'), "One."), (("", MERGE), "Two.")]
    assert turns(docx(table(rows)), "a.docx") == [("client", "One."), ("client", "Two.")]


def test_text_hidden_by_a_style_is_listed_and_text_shown_again_is_read():
    styles = '<style styleId="Private"><rPr><vanish/></rPr></style>'
    runs = (
        run("C: My ")
        + run("Odalys ", '<rStyle val="Private"/>')
        + run("boss.", '<vanish val="0"/>')
    )
    [transcript] = read("a.docx", docx(f"<p>{runs}</p>", styles=styles))
    assert transcript.turns[0].text == "My boss."
    assert [(o.what, o.text) for o in transcript.left_out] == [("Hidden text", "Odalys ")]


def test_a_document_with_too_many_tags_is_refused_before_it_is_parsed():
    with pytest.raises(TranscriptError, match="1,000,000 tags"):
        read("a.docx", docx("<p>" * 1_000_000))


@pytest.mark.parametrize("body", ["<p>", "<p>" * 5000 + "</p>" * 5000], ids=["cut", "nested"])
def test_a_damaged_document_is_refused(body):
    with pytest.raises(TranscriptError, match="damaged"):
        read("a.docx", docx(body))
