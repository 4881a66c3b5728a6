"""The prompted baselines of the paper's Appendix F."""

from dataclasses import replace

import pytest

from counseling.engine.checks import Fault
from counseling.engine.counselor import Counselor, Cue, Message
from counseling.engine.dialogue import Dialogue
from counseling.engine.retrieval import load_passages, read_passages, retrieve
from counseling.engine.utterances import Speaker, Transition, Utterance
from simulation.evaluation.metrics import measure
from tests.scripted import SIGNATURE, ScriptedModel, ScriptedScorer


def scheme(name, *lines, **options):
    return Counselor(ScriptedModel(*lines), ScriptedScorer(), None, **options).as_scheme(name)


def converse(counselor, answer="Yes."):
    dialogue = counselor.begin(0)
    while not dialogue.is_over:
        dialogue = dialogue.add(counselor.reply([Cue(dialogue)])[0].utterance)
        if not dialogue.is_over:
            dialogue = dialogue.add(*counselor.listen([Message(dialogue, answer)]))
    return dialogue


@pytest.mark.parametrize(("name", "seen"), [("naive", 8), ("rab", 6), ("llm4cbt", 1)])
def test_a_scheme_without_stages_sees_its_window_for_a_set_length(embedder, name, seen):
    counselor = scheme(name, exchanges=7)
    dialogue = converse(counselor)
    metrics, told = measure(dialogue), counselor.model.requests[-1].text
    assert (metrics.exchanges, metrics.ssr, metrics.forced_rate) == (7, None, None)
    assert {(u.stage, u.goal, u.intention) for u in dialogue.turns} == {(None, None, "")}
    assert told.count("Yes.") + told.count(SIGNATURE) == seen
    assert (dialogue.turns[0].speaker is Speaker.CLIENT) == (name == "llm4cbt")


def test_stage_prompt_is_told_each_goal_and_is_moved_on_as_deepsage_is():
    counselor = scheme("stage-prompt")
    dialogue = converse(counselor)
    assert [u.transition for u in dialogue.said(Speaker.CLIENT)] == [Transition.GOAL] * 11
    for stage, request in zip(dialogue.protocol.stages, counselor.model.requests, strict=False):
        assert stage.goal in request.text


def test_full_protocol_names_its_own_stage_but_never_skips_or_goes_back():
    counselor = scheme(
        "full-protocol",
        "Stage: 2\nCounselor: Hello there, welcome.",
        "**Stage:** 9 (Summary)\n**Counselor:** Here is our plan.",
        "Stage 1. Counselor: Does it suit you?",
        "There is no hurry.",
        "Stage: 3\nHow is your mood?",
    )
    dialogue = converse(counselor)
    said = [(u.stage, u.text) for u in dialogue.said(Speaker.COUNSELOR)]
    assert said[:5] == [
        (1, "Hello there, welcome."),
        (2, "Here is our plan."),
        (2, "Does it suit you?"),
        (2, "There is no hurry."),
        (3, "How is your mood?"),
    ]
    assert all(s.goal in counselor.model.requests[0].text for s in dialogue.protocol.stages)
    metrics = measure(dialogue)
    assert (metrics.exchanges, metrics.forced_rate) == (50, None)
    assert metrics.ssr == pytest.approx(0.9 * 3 / 11)


def test_full_protocol_ends_once_the_last_stage_is_answered():
    counselor = scheme("full-protocol", *(f"Stage: 11\nPoint {n} now." for n in range(11)))
    assert measure(converse(counselor, "No.")).exchanges == 11


def test_a_baseline_passes_the_same_checks_unless_they_are_left_out():
    line = "That is hard. You probably have bipolar disorder. It is treatable."
    [checked] = scheme("naive", line).reply([Cue(Dialogue(0))])
    assert (checked.utterance.text, checked.faults) == (
        "That is hard.",
        (Fault.CLINICAL,),
    )
    for name in ("naive", "random"):
        unchecked = replace(scheme(name, "You probably have bipolar disorder."), checked=False)
        assert "bipolar" in unchecked.reply([Cue(Dialogue(0))])[0].utterance.text


def test_rab_is_shown_the_three_passages_nearest_to_the_clients_last_words(embedder):
    counselor = scheme("rab", passages=("owls hoot", "red {kites}", "red foxes", "red foxes bark"))
    counselor.reply([Cue(Dialogue(0, (Utterance(Speaker.CLIENT, "red foxes", None),)))])
    assert "red foxes\nred foxes bark\nred {kites}\n" in counselor.model.requests[0].text


def test_the_real_embedder_finds_the_passage_on_sleep():
    assert "drowsy" in retrieve(load_passages(), "I cannot fall asleep at night.")[0]


@pytest.mark.parametrize(
    "data",
    [
        "Café one,\ngoes on.\n\nTwo.\n \n\nThree.\n".encode(),
        "Café one,\r\ngoes on.\r\n\r\nTwo.\r\n\r\nThree.".encode("utf-16"),
        "Café one, goes on.\nTwo.\nThree.\n\n".encode("utf-8-sig"),
    ],
)
def test_passages_read_the_same_however_they_are_saved(data):
    assert read_passages(data) == ("Café one, goes on.", "Two.", "Three.")


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "has 0"), (b"PK\3\4\0\0", "not plain text"), (b"a\nb\n" + b"c" * 1501, "Passage 3")],
    ids=["empty", "zip", "long"],
)
def test_a_bad_file_of_passages_gets_its_cause(data, cause):
    with pytest.raises(ValueError, match=cause):
        read_passages(data)
