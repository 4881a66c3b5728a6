"""From a file to turns, with the smallest real Whisper."""

import io
import os
import subprocess
import sys

import numpy as np
import pytest

from benchmarks.recordings import noises
from benchmarks.recordings.scoring import word_errors
from counseling.language.hub import ModelError
from review.speech.media import RATE
from review.speech.models import Models
from review.speech.transcribing import Options, assemble, listen, transcribe
from review.transcripts.errors import TranscriptError
from tests.review.speech.talk import LINES, conversation, conversation_bytes, encoded, voice

TINY = Models(whisper="openai/whisper-tiny")
ENGLISH = Options(language="en", models=TINY)


def results_of(files, options=ENGLISH, done=()):
    return (step.result for step in listen(files, options, done) if step.result)


def assert_is_the_talk(turns, offset=0):
    assert [turn.label for turn in turns] == [f"Speaker {line.speaker + 1}" for line in LINES]
    for turn, line in zip(turns, LINES, strict=True):
        assert word_errors(line.text, turn.text)[0] <= 2
        assert (turn.start - offset, turn.end - offset) == pytest.approx(line[1:3], abs=0.5)


@pytest.fixture(scope="module")
def results():
    return list(results_of([io.BytesIO(conversation_bytes("m4a"))], Options(models=TINY)))


def test_a_talk_becomes_turns_whose_words_have_times(results):
    heard = assemble(results)

    assert_is_the_talk(heard.transcript.turns)
    assert heard.language == "en"
    assert heard.transcript.warnings == ("The language was detected as English.",)
    for turn in heard.transcript.turns:
        assert [turn.text[word.begin : word.stop] for word in turn.words] == turn.text.split()
        assert [word.start for word in turn.words] == sorted(word.start for word in turn.words)
        assert all(turn.start <= word.start < word.end <= turn.end for word in turn.words)
    assert TINY.ready()


@pytest.mark.parametrize("speakers", [1, 3, 6])
def test_another_number_of_speakers_keeps_every_word(results, speakers):
    turns = assemble(results, speakers).transcript.turns

    assert min(speakers, 2) <= len({turn.label for turn in turns}) <= speakers
    assert " ".join(turn.text for turn in turns) == " ".join(
        turn.text for turn in assemble(results).transcript.turns
    )


def test_crying_and_noise_have_no_words_but_a_quiet_answer_does():
    random = np.random.default_rng(0)
    thanks = conversation()[int(LINES[-1].start * RATE) :] / 15
    sound = np.concatenate([noises.crying(10, random), thanks, noises.room(8, random)])
    sound += noises.hiss(len(sound), random, -65)

    [turn] = transcribe([io.BytesIO(encoded(sound))], ENGLISH).transcript.turns

    assert word_errors(LINES[-1].text, turn.text)[0] == 0
    assert turn.start == pytest.approx(10, abs=0.4)


def test_a_recording_of_an_empty_room_is_refused():
    room = io.BytesIO(encoded(noises.silence(5, np.random.default_rng(0))))

    with pytest.raises(TranscriptError, match="No speech"):
        transcribe([room], ENGLISH)


def test_stopping_after_each_step_loses_and_repeats_nothing(monkeypatch):
    # Two blocks, so that the first stretch ends in the middle of a sentence.
    monkeypatch.setattr("review.speech.stretches.STRETCH", 20 * RATE)
    file = io.BytesIO(encoded(np.pad(conversation(), (7 * RATE, 0)), "ogg"))
    done, share = [], 0

    while share < 1:
        step = next(step for step in listen([file], ENGLISH, done) if step.result)
        assert step.share > share
        done, share = [*done, step.result], step.share

    assert len(done) > 2
    assert_is_the_talk(assemble(done).transcript.turns, offset=7)


def test_two_who_speak_at_once_on_their_own_channels_are_both_heard():
    first, second = voice(0)[7 * RATE : 11 * RATE], voice(1)[3 * RATE : 7 * RATE]
    first, second = np.pad(first, (0, 2 * RATE)), np.pad(second, (2 * RATE, 0))
    stereo = np.stack([first + 0.15 * second, 0.4 * (second + 0.15 * first)], axis=1)

    heard = transcribe([io.BytesIO(encoded(stereo))], ENGLISH).transcript

    assert "channels" in heard.warnings[0]
    for label, line in (("Speaker 1", LINES[2]), ("Speaker 2", LINES[1])):
        text = " ".join(turn.text for turn in heard.turns if turn.label == label)
        assert word_errors(line.text, text)[0] <= 2


@pytest.mark.parametrize("fields", [{"speakers": 0}, {"speakers": 7}, {"language": "English"}])
def test_options_out_of_range_are_refused(fields):
    with pytest.raises(TranscriptError):
        Options(**fields)


def test_a_wrong_model_setting_is_named(tmp_path):
    (tmp_path / "weights.pt").write_text("not weights")
    missing = Models(TINY.whisper, encoder=str(tmp_path / "missing.pt"))
    damaged = Models(TINY.whisper, encoder=str(tmp_path / "weights.pt"))

    assert not missing.ready()
    for models, message in ((missing, "missing.pt is not a file"), (damaged, "not be loaded")):
        with pytest.raises(ModelError, match=message):
            transcribe([io.BytesIO(conversation_bytes())], Options(models=models))


def test_importing_loads_no_runtime_and_turns_its_telemetry_off():
    script = (
        "import os, sys, review.speech.transcribing;"
        "print(os.environ['ORT_DISABLE_TELEMETRY'], {'torch', 'onnxruntime'} & set(sys.modules))"
    )
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "0"}

    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)

    assert printed.strip() == "1 set()"
