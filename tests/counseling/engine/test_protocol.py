"""A protocol is one versioned file, and the engine follows whichever a session has."""

import pytest

from counseling.engine.counselor import Counselor, Cue, Message
from counseling.engine.notes import draft_lines
from counseling.engine.policies import RandomPolicy
from counseling.engine.protocol import (
    DEFAULT_PROTOCOL,
    FOLDER,
    Protocol,
    load_protocol,
    read_protocol,
)
from counseling.engine.utterances import Speaker
from counseling.engine.weights import SHIPPED, Weights
from simulation.clients.agent import SimulatedClient
from tests.scripted import ScriptedModel, ScriptedScorer

TEXT = (FOLDER / f"{DEFAULT_PROTOCOL}.toml").read_text(encoding="utf-8")


def test_what_the_first_release_recorded_still_names_a_protocol():
    released = load_protocol("cbt-first-session-02a2f572")
    assert (released.stage(4).name, released.named("Homework").number) == ("Update", 10)
    assert Weights.open(SHIPPED).card.protocol == released.version


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("closing =", "closng =", "closng"),
        ("cap = 2", "cap = 4", "Save it as cbt-first-session-"),
        ('stages = ["Agenda"]', 'stages = ["Plan"]', "no stage named Plan"),
        ('name = "Summary"', 'name = "Greeting"', "same name"),
    ],
)
def test_a_faulty_file_is_named_with_its_cause(tmp_path, old, new, cause):
    path = tmp_path / f"{DEFAULT_PROTOCOL}.toml"
    path.write_text(TEXT.replace(old, new), encoding="utf-8")
    with pytest.raises(ValueError, match=rf"(?s){path.name}.*{cause}"):
        read_protocol(path)


def test_counselor_client_and_note_follow_stages_in_another_order():
    stages = [load_protocol().named(name).model_dump() for name in ("Homework", "Mood check")]
    mood = {"heading": "Mood", "take": "fullest", "stages": ["Mood check"]}
    protocol = Protocol(
        name="check-in", closing="bow.", open_stages=["Mood check"], stages=stages, notes=[mood]
    )
    counselor = Counselor(ScriptedModel(), ScriptedScorer(), RandomPolicy(), protocol=protocol)
    client = SimulatedClient("anxiety", ScriptedModel("I will.", "Rather low."))
    dialogue = counselor.begin(seed=2)
    while not (dialogue := dialogue.add(counselor.reply([Cue(dialogue)])[0].utterance)).is_over:
        dialogue = dialogue.add(
            *counselor.listen([Message(dialogue, client.answer(dialogue).text)])
        )

    assert [u.stage for u in dialogue.said(Speaker.CLIENT)] == [1, 2]
    first, second, last = (request.messages[-1].content for request in counselor.model.requests)
    assert "Stage: Homework" in first
    assert "Stage: Mood check" in second
    assert "bow." in last
    [line] = draft_lines(dict(enumerate(dialogue.turns, 1)), protocol)
    assert (line.heading, line.text) == ("Mood", "“Rather low.”")
