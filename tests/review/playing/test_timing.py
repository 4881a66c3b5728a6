"""Talk time, silences and moments, as the pages show them."""

import gzip
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from counseling.models import Turn
from review.models.annotations import Annotation
from review.playing.timing import silences, speech, time_at
from review.transcripts.files import read
from tests.recordings import attach_recording
from tests.timing import time_turns


def test_talk_time_leaves_out_the_silences_that_the_page_shows(make_session, client_for, counselor):
    session = make_session(counselor, ["How are you", "Well I ... miss her", "Take your time"])
    time_turns(session, silences={"Well": 12, "...": 2.9, "her": 7})
    response = client_for(counselor).get(session.get_absolute_url())
    summary = response.context["summary"]
    assert (summary.counselor.seconds, summary.client.seconds) == pytest.approx((3, 2.5 + 2.9))
    assert summary.counselor_time_share == 36
    assert "#2 · 0:13 · 12 s of silence" in response.text
    assert "2 silences of 3 seconds or more; the longest lasts 12 s" in response.text
    lanes = {lane.name: lane.paths for lane in response.context["lanes"]}
    assert lanes["Silence"] == {"silence": "M0 1h0.63v1H0z"}
    assert "<sage-player" not in response.text


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        ([(0, 20), (2, 3), (10, 11), (24, 25)], [(3, (20, 24))]),  # murmurs within a long turn
        ([(0, 1), (None, None), (30, 31)], []),
        ([(0, 1), (5, None), (30, 31), (40, 41)], [(3, (31, 40))]),
        ([(60, 61), (0, 58)], []),
    ],
)
def test_a_silence_is_where_nobody_can_have_spoken(times, expected):
    assert silences([speech(Turn(start=start, end=end)) for start, end in times]) == expected


def test_words_without_times_lie_between_their_neighbours():
    turn = Turn(text="aa bbbb cc", start=10, end=20, words=[[0, 2, 10, 11, 0], [8, 10, 17, 20, 0]])
    assert [time_at(turn, offset) for offset in (0, 3, 8, 10)] == [10, 12, 17, 20]
    assert speech(turn) == [(10, 20)]
    assert time_at(Turn(text="aa bb", start=10), 3) == 10


def test_feedback_plays_a_note_until_the_recording_is_erased(make_session, client_for, counselor):
    session = make_session(counselor, ["How are you", "Not so well"], therapist=counselor)
    recording = attach_recording(session, seconds=time_turns(session, silences={"Not": 70}))
    fields = {"author": counselor, "kind": "comment", "text": "Noted", "start": 4, "end": 6}
    Annotation.objects.create(turn=session.turns.last(), **fields)
    client, url = client_for(counselor), reverse("review:feedback", args=[session.pk])
    page = client.get(url).text
    assert f'data-src="{recording.get_absolute_url()}"' in page
    assert 'data-from="72.00" data-to="73.00" aria-label="Play from 1:12"' in page

    recording.erase_on = timezone.localdate() - timedelta(days=1)
    recording.save()
    page = client.get(url).text
    assert "<sage-player" not in page
    assert "The recording was erased on" in page


def test_word_times_add_no_elements_and_little_weight(make_session, client_for, counselor):
    session = make_session(counselor, [f"Turn {n} has " + "many words " * 9 for n in range(600)])
    client = client_for(counselor)
    plain = client.get(session.get_absolute_url()).content
    time_turns(session)
    attach_recording(session)
    timed = client.get(session.get_absolute_url()).content
    assert timed.count(b"data-times=") == 600
    assert timed.count(b"<") - plain.count(b"<") < 150
    assert len(gzip.compress(timed)) < 60_000


def test_a_turn_of_several_captions_keeps_the_time_of_each():
    cues = [("01", "03", "Ana: So  then"), ("20", "24", "Ana: I left it"), ("25", "26", "Ben: Oh.")]
    captions = "".join(f"\n00:00:{a}.000 --> 00:00:{b}.000\n{words}\n" for a, b, words in cues)
    [transcript] = read("zoom.vtt", f"WEBVTT\n{captions}".encode())
    said = transcript.turns[0]
    turn = Turn(text=said.text, start=said.start, end=said.end, words=said.words)
    assert time_at(turn, turn.text.index("I left")) == 20
    assert speech(turn) == [(1, 3), (20, 24)]
