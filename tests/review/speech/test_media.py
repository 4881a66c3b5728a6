"""Opening and decoding recordings, whole or damaged."""

import io
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import correlate

from review.speech.media import RATE, Decoder, probe
from review.transcripts.errors import TranscriptError
from tests.review.speech.talk import FORMATS, conversation, encoded

CLIP = conversation()[: 5 * RATE]


def decoded(data, start=0, *, jump=False):
    return np.concatenate(list(Decoder(io.BytesIO(data), jump=jump).blocks(start)))[:, 0]


def lag(sound, expected):
    """By how many seconds the sound comes late."""
    return (correlate(sound, expected).argmax() - len(expected) + 1) / RATE


def webm_with_clips_at(*seconds):
    """As a browser writes it: no length, and no packets where nothing was recorded."""
    file = io.BytesIO()
    with av.open(file, "w", format="webm", container_options={"live": "1"}) as output:
        for index, start in enumerate(seconds):
            with av.open(io.BytesIO(encoded(CLIP, "webm"))) as clip:
                if index == 0:
                    track = output.add_stream_from_template(clip.streams.audio[0])
                for packet in clip.demux():
                    if packet.size:
                        packet.pts = packet.dts = packet.pts + int(start / packet.time_base)
                        packet.stream = track
                        output.mux(packet)
    return file.getvalue()


@pytest.mark.parametrize("container", FORMATS)
def test_every_format_decodes_at_the_right_times_from_any_point(container):
    video = FORMATS[container][2] is not None
    data = encoded(np.stack([CLIP, CLIP], axis=1), container, video=video)

    media = probe(io.BytesIO(data))

    assert (media.has_video, media.channels) == (video, 2)
    assert media.media_type.startswith("video/" if video else "audio/")
    assert media.seconds == pytest.approx(5, abs=0.15)
    assert abs(lag(decoded(data), CLIP)) < 0.015
    for jump in (False, True):
        assert abs(lag(decoded(data, 3 * RATE, jump=jump), CLIP[3 * RATE :])) < 0.015


def test_a_browsers_recording_that_was_cut_off_keeps_what_arrived():
    data = webm_with_clips_at(0)
    cut = data[: len(data) * 7 // 10]

    assert probe(io.BytesIO(data)).seconds == pytest.approx(5, abs=0.05)
    assert 3 < probe(io.BytesIO(cut)).seconds < 4
    assert np.array_equal(decoded(cut)[: 3 * RATE], decoded(data)[: 3 * RATE])


def test_sound_after_a_gap_keeps_its_time():
    sound = decoded(webm_with_clips_at(0, 30))

    assert not sound[6 * RATE : 29 * RATE].any()
    assert lag(sound[20 * RATE :], CLIP) == pytest.approx(10, abs=0.015)


def test_recordings_joined_end_to_end_follow_each_other():
    sound = decoded(encoded(CLIP, "ogg") + encoded(CLIP, "ogg"))

    assert lag(sound[4 * RATE :], CLIP) == pytest.approx(1, abs=0.05)


def video_alone():
    file = io.BytesIO()
    with av.open(file, "w", format="mp4") as output:
        pictures = output.add_stream("mpeg4", Fraction(1), width=16, height=16)
        output.mux(pictures.encode(av.VideoFrame(16, 16, "yuv420p")) + pictures.encode())
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "refusal"),
    [
        (lambda: b"", "damaged"),
        (lambda: b"Counselor: How are you?\n" * 50, "damaged"),
        (lambda: encoded(CLIP, "m4a")[:9000], "damaged"),
        (lambda: encoded(CLIP)[:78], "damaged"),
        (lambda: encoded(np.zeros(12 * RATE), "mp3"), "silent"),
        (lambda: encoded(np.full(RATE, 0.2)), "silent"),
        (video_alone, "no sound track"),
        (lambda: webm_with_clips_at(0, 4 * 3600), "longer than 4 hours"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_with_the_reason(make, refusal):
    with pytest.raises(TranscriptError, match=refusal):
        probe(io.BytesIO(make()))


@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile other.mp3\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:5\n#EXTINF:5,\nother.mp3\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_does_not_reach_another_file(playlist, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.mp3").write_bytes(encoded(CLIP, "mp3"))
    (tmp_path / "list.m3u8").write_text(playlist)

    with (tmp_path / "list.m3u8").open("rb") as file, pytest.raises(TranscriptError, match="dam"):
        probe(file)


SHORT = {container: encoded(CLIP[: 2 * RATE], container) for container in FORMATS}


@given(st.sampled_from(list(FORMATS)), st.floats(0, 1), st.binary(min_size=1), st.booleans())
def test_damage_gives_sound_or_a_refusal(container, place, junk, cut):
    data = SHORT[container]
    at = int(place**3 * len(data))  # most often in the header
    file = io.BytesIO(data[:at] + junk + (b"" if cut else data[at + len(junk) :]))

    try:
        media = probe(file)
    except TranscriptError:
        return
    assert np.isfinite(next(Decoder(file, media.channels).blocks())).all()
