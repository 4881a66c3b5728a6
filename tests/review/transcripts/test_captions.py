"""WebVTT and SRT."""

import pytest

from review.transcripts.errors import TranscriptError
from review.transcripts.files import read


def turns(*cues, gap="\r\n\r\n"):
    blocks = (f"{n}\r\n00:00:0{n}.000 --> 00:00:0{n}.500\r\n{cue}" for n, cue in enumerate(cues, 1))
    [transcript] = read("a.vtt", gap.join(["WEBVTT\r\n", *blocks]).encode())
    return [(u.speaker or u.label, u.text, u.start, u.end) for u in transcript.turns]


@pytest.mark.parametrize("gap", ["\r\n\r\n", "\n \n\n", "\n"])
def test_zoom_cues_join_into_turns_and_an_unnamed_cue_is_nobodys(gap):
    cues = ["ana ruiz: So then", "ana ruiz: I said: no.", "what I mean is: hm", "Ben (he/him): Ah."]
    assert turns(*cues, gap=gap) == [
        ("ana ruiz", "So then I said: no.", 1, 2.5),
        ("", "what I mean is: hm", 3, 3.5),
        ("Ben (he/him)", "Ah.", 4, 4.5),
    ]


def test_teams_voices_need_no_closing_tag():
    cues = ["<v O&#39;Neil, Ana>Tea &amp; &lt;b&gt;\nR&notes</v>", "<v Ben>1 < 2<v.loud Cy>Yes"]
    assert [turn[:2] for turn in turns(*cues)] == [
        ("O'Neil, Ana", "Tea & <b> R&notes"),
        ("Ben", "1 < 2"),
        ("Cy", "Yes"),
    ]


def test_subtitles_name_a_speaker_once():
    cues = ["Therapist: Take", "<i>your time.</i>\nClient: I will."]
    assert turns(*cues) == [("counselor", "Take your time.", 1, 2.5), ("client", "I will.", 2, 2.5)]


def test_cues_without_speakers_stay_apart_and_keep_their_colons():
    assert [turn[:2] for turn in turns("Remember: breathe.", "42")] == [
        ("", "Remember: breathe."),
        ("", "42"),
    ]


def test_srt_times_and_vtt_comments():
    data = b"NOTE made by\nsome editor\n\n1\n01:00:00,250 --> 01:00:02,000 align:start\nHello"
    [transcript] = read("a.srt", data)
    assert [(u.text, u.start) for u in transcript.turns] == [("Hello", 3600.25)]


def test_words_outside_a_cue_are_nobodys():
    [transcript] = read("a.srt", b"1\n00:00:01,000 --> 00:00:02,000\nT: Go on.\n\nI cannot.\n")
    assert [(u.label, u.text) for u in transcript.turns] == [
        ("T", "Go on."),
        ("", "I cannot."),
    ]
    assert transcript.warnings[0].startswith("line 5: These words are in no caption")


def test_times_that_cannot_be_read_are_refused_with_their_line():
    with pytest.raises(TranscriptError, match="line 6: A caption needs its times"):
        read("a.srt", b"1\n00:00:01,000 --> 00:00:02,000\nKept\n\n2\n00:00:03,000 --> \nLost\n")
