"""A recording arrives in pieces, and becomes a session's."""

import errno
import io
import os
from datetime import timedelta

import av
import numpy as np
import pytest
from django.conf import settings
from django.urls import reverse
from django.utils import timezone

from counseling.models import Session
from review.importing import drafts
from review.models.imports import Upload
from review.models.recordings import Recording, recordings_folder
from review.recordings import limits, receiving, sealed
from review.speech import media
from sage_web.accounts.models import AuditEvent
from tests.recordings import begin, plain_bytes, send, send_piece, tone
from tests.review.speech import talk

CALL = """WEBVTT

00:00:00.500 --> 00:00:02.500
Dana Whitlock: How have you been sleeping this week?

00:00:03.100 --> 00:00:06.700
Marisol Okafor: Not very well. I keep waking up in the middle of the night.
"""
PREPARING = ("check-recording", "prepare-recording")
WAV = tone(20)


@pytest.fixture
def client(counselor, client_for):
    return client_for(counselor)


def decoded(data):
    return np.concatenate(list(media.Decoder(io.BytesIO(data)).blocks()))[:, 0]


def age(**span):
    Upload.objects.update(changed_at=timezone.now() - timedelta(**span))


def test_an_upload_goes_on_from_what_the_server_holds(client, tmp_path):
    [track] = begin(client, {"a.wav": len(WAV)}, CALL).json()["tracks"]
    for offset, stop, held in [(0, 70_001, 70_001), (0, 70_001, 70_001), (90_000, 99_000, 70_001)]:
        assert send_piece(client, track, offset, WAV[offset:stop]).json() == {"held": held}
    assert "21% sent" in client.get(reverse("review:import")).text

    [again] = begin(client, {"a.wav": len(WAV)}).json()["tracks"]
    assert again == track | {"held": 70_001}
    other = send_piece(client, again, 5000, tone(20, pitch=300)[5000:])
    assert other.status_code == 400
    assert "not the file whose upload was begun" in other.text
    assert send_piece(client, again, 5000, WAV[5000:] + b"more").status_code == 400
    assert send_piece(client, again, 5000, WAV[5000:]).json() == {"held": len(WAV)}

    upload = Upload.objects.get()
    assert (upload.step, upload.job.kind) == ("preparing", "check-recording")
    assert [file.name for file in drafts.load(upload).files.values()] == ["call.vtt"]
    assert plain_bytes(Recording.objects.get()) == WAV
    assert not any(WAV[1000:1032] in f.read_bytes() for f in tmp_path.rglob("*") if f.is_file())
    assert receiving.PIECE < settings.FILE_UPLOAD_MAX_MEMORY_SIZE  # or Django would spool it


@pytest.mark.parametrize(
    ("sizes", "fields", "words"),
    [
        ({"a.mp3": 10}, {"consent": ""}, "Confirm that the client has consented"),
        ({"a.mp3": limits.MAX_BYTES + 1}, {}, "up to 4 GB and 4 hours"),
        ({"a.mp3": 0}, {}, "a.mp3: The file is empty"),
        ({"a.avi": 10}, {}, "Sage reads recordings of these kinds"),
        ({f"{n}.mp3": 10 for n in range(7)}, {}, "6 speakers at most"),
        ({"a.mp3": -1}, {}, "unreadable"),
        ({"a.mp3": 10}, {"transcript": "%PDF"}, "call.vtt: Sage cannot read PDF"),
    ],
)
def test_what_cannot_be_taken_is_refused_before_it_is_sent(client, sizes, fields, words):
    answer = begin(client, sizes, **fields)
    assert (answer.status_code, Upload.objects.count()) == (400, 0)
    assert words in answer.text


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"not sound" * 500, "a.wav: The file is damaged"),
        (tone(3, 0), "a.wav: The recording is silent"),
    ],
    ids=["damaged", "silent"],
)
def test_a_bad_file_is_refused_and_can_be_discarded(client, run_jobs, data, words):
    url = send(client, {"a.wav": data})
    run_jobs()
    assert words in client.get(url, follow=True).text
    client.post(f"{url}discard/")
    assert (Recording.objects.count(), list(recordings_folder().iterdir())) == (0, [])


def test_a_full_disk_pauses_an_upload_and_loses_nothing(client, monkeypatch):
    def no_space(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    [track] = begin(client, {"a.wav": len(WAV)}).json()["tracks"]
    send_piece(client, track, 0, WAV[:1000])
    with monkeypatch.context() as patch:
        patch.setattr(limits, "RESERVE", 2**60)
        answers = [begin(client, {"b.wav": 10}), send_piece(client, track, 1000, WAV[1000:])]
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", no_space)
        answers.append(send_piece(client, track, 1000, WAV[1000:]))
    assert [answer.status_code for answer in answers] == [400, 507, 507]
    assert all("disk is full" in answer.text for answer in answers)
    send_piece(client, track, 1000, WAV[1000:])
    assert plain_bytes(Recording.objects.get()) == WAV


@pytest.mark.django_db(transaction=True)
def test_a_video_comes_in_with_its_transcript(client, counselor, run_jobs, submit):
    video = talk.conversation_bytes("mp4", video=True)
    url = send(client, {"Marisol.mp4": video}, CALL)
    run_jobs(*PREPARING)
    assert 'data-from="3.1" data-to="6.7"' in client.get(url).text
    assert client.get(f"{url}recording/").content == video

    submit(client, url, {"role-0-0": "counselor"}, press=True)
    run_jobs("import")

    session = Session.objects.get()
    assert client.get(f"{url}result/").url == session.get_absolute_url()
    assert [turn.role for turn in session.turns.all()] == ["counselor", "client"]
    recording = session.recording
    assert (recording.content_type, recording.uploaded_by) == ("video/mp4", counselor)
    assert recording.erase_on == timezone.localdate() + timedelta(days=90)
    assert client.get(recording.get_absolute_url()).content == video
    logged = AuditEvent.objects.filter(action__startswith="recording.")
    assert [row.action.split(".")[1] for row in logged] == ["upload", "attach", "play"]


@pytest.mark.django_db(transaction=True)
def test_a_file_for_each_speaker_is_mixed_for_a_stored_session(
    client, counselor, make_member, make_session, client_for, run_jobs
):
    session, peer = make_session(counselor), make_member("counselor")
    files = {"a.wav": talk.encoded(talk.voice(0)), "b.flac": talk.encoded(talk.voice(1), "flac")}
    assert begin(client_for(peer), {"a.wav": 9}, session=session.pk).status_code == 404
    session.shared_with.add(peer)
    assert begin(client_for(peer), {"a.wav": 9}, session=session.pk).status_code == 403

    send(client, files, session=session.pk)
    run_jobs(*PREPARING)

    recording = Recording.objects.get(session=session)
    assert list(recordings_folder().iterdir()) == [recording.path]
    mixed, spoken = decoded(plain_bytes(recording)), talk.conversation()
    assert np.corrcoef(mixed[: len(spoken)], spoken)[0, 1] > 0.95  # so it is not shifted either
    assert "has a recording already" in begin(client, {"a.wav": 9}, session=session.pk).text


@pytest.mark.parametrize(("options", "stored"), [({}, "audio/mpeg"), ({"abr": "1"}, "audio/mp4")])
def test_an_mp3_is_converted_only_if_a_browser_would_seek_wrongly(
    client, counselor, make_session, run_jobs, options, stored
):
    with av.open(file := io.BytesIO(), "w", "mp3") as output:
        stream = output.add_stream(
            "libmp3lame", media.RATE, options, layout="mono", bit_rate=32_000
        )
        frame = av.AudioFrame.from_ndarray(talk.conversation()[None].copy(), "flt", "mono")
        frame.sample_rate = media.RATE
        output.mux([*stream.encode(frame), *stream.encode()])
    send(client, {"a.mp3": file.getvalue()}, session=make_session(counselor).pk)
    run_jobs(*PREPARING)
    assert Session.objects.get().recording.content_type == stored


@pytest.mark.parametrize("power_cut", [False, True])
def test_a_recording_whose_tab_was_closed_waits_and_is_finished(client, run_jobs, power_cut):
    sound = np.tile(talk.conversation(), 2)
    live = talk.encoded(sound, "webm", video=True, options={"live": "1"})[: sealed.BLOCK + 7777]
    begun = begin(client, {"Recording.webm": None}, CALL).json()
    [track] = begun["tracks"]
    for offset in range(0, len(live), 9001):
        send_piece(client, track, offset, live[offset : offset + 9001])
    assert "still being recorded" in client.post(track["finishUrl"], follow=True).text
    if power_cut:
        path = Recording.objects.get().path
        path.write_bytes(path.read_bytes()[:-5000] + bytes(5000))
    age(days=3)
    drafts.expire()
    assert "Not stopped" in client.get(reverse("home")).text

    client.post(track["finishUrl"])
    run_jobs(*PREPARING)

    played = client.get(f"{begun['url']}recording/").content
    assert len(decoded(played)) == len(decoded(live[: sealed.BLOCK] if power_cut else live))
    with av.open(io.BytesIO(live)) as before, av.open(io.BytesIO(played)) as after:
        assert (before.duration, after.duration > 0, len(after.streams)) == (None, True, 2)


def test_half_of_a_file_goes_after_a_day_and_a_whole_one_on_its_date(client, run_jobs):
    begin(client, {"half.wav": 10})
    send(client, {"whole.wav": WAV}, CALL)
    run_jobs(*PREPARING)
    age(days=2)
    drafts.expire()
    upload = Upload.objects.get(step="preview")
    assert Upload.objects.count() == 1

    age(days=0)
    Recording.objects.update(erase_on=timezone.localdate())
    drafts.expire()
    assert (Upload.objects.exists(), upload.folder.exists()) == (False, False)


def test_a_recorder_cannot_finish_before_all_has_arrived(client):
    [track] = begin(client, {"Recording.wav": None}).json()["tracks"]
    send_piece(client, track, 0, WAV[:1000])
    early = client.post(track["finishUrl"], {"size": len(WAV)})
    assert (early.status_code, early.text) == (400, "Not all of the recording has arrived.")

    send_piece(client, track, 1000, WAV[1000:])
    assert client.post(track["finishUrl"], {"size": len(WAV)}).json() == {"held": len(WAV)}


def test_the_last_piece_can_be_repeated_after_the_session_has_its_recording(
    client, counselor, make_session, run_jobs
):
    [track] = begin(client, {"a.wav": len(WAV)}, session=make_session(counselor).pk).json()[
        "tracks"
    ]
    send_piece(client, track, 0, WAV)
    run_jobs(*PREPARING)
    assert send_piece(client, track, 0, WAV).json() == {"held": len(WAV)}
    assert plain_bytes(Session.objects.get().recording) == WAV
