"""What the model is told for a reply, and what becomes of its answer."""

from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from counseling.engine.checks import Fault
from counseling.engine.counselor import Counselor, Cue
from counseling.engine.dialogue import Dialogue
from counseling.engine.intentions import load_intentions
from counseling.engine.needs import Need, find_need
from counseling.engine.policies import RandomPolicy
from counseling.engine.prompts import Brief, load_prompts
from counseling.engine.schemes import load_schemes
from counseling.engine.scoring.risk import Risk
from counseling.engine.screening import Screening
from counseling.engine.utterances import Speaker, Transition, Utterance
from counseling.language.hub import ModelError, Refused, TooLong
from tests.scripted import ScriptedModel, ScriptedScorer

CLEAR = Screening((), 0.5, "scripted", "scripted")
ASKED = "Would you write your thoughts down this week?"


def at_homework(answer="Maybe.", screening=None):
    return Dialogue(
        0,
        (
            Utterance(Speaker.CLIENT, "My greenhouse flooded.", 1),
            Utterance(Speaker.COUNSELOR, ASKED, 10),
            Utterance(Speaker.CLIENT, answer, 10, screening=screening),
        ),
    )


def write(*lines, dialogue=None, **cue):
    """The reply, and the requests that it took. Each sentence must have been streamed."""
    model, shown = ScriptedModel(*lines), list(cue.get("begun", ()))
    cue = Cue(dialogue or at_homework(), on_sentence=shown.append, **cue)
    [reply] = Counselor(model, ScriptedScorer(), RandomPolicy()).reply([cue])
    assert " ".join(shown) == ("" if isinstance(reply, ModelError) else reply.utterance.text)
    return reply, model.requests


def test_one_call_is_told_the_stage_the_intention_and_the_session():
    intention, stage = load_intentions()[6], at_homework().stage
    reply, [request] = write("That is common. Shall we try? Or not?", intention=intention)
    assert reply.utterance == Utterance(
        Speaker.COUNSELOR, "That is common. Shall we try?", 10, intention.name
    )
    _, first, asked, last = (message.content for message in request.messages)
    assert (first, asked) == ("My greenhouse flooded.", ASKED)
    assert last.startswith("Maybe.\n\n")
    told = [stage.name, stage.goal[1:], intention.purpose, intention.strategy, intention.constraint]
    assert all(text in last for text in [*told, intention.examples[0], stage.follow_ups[0]])


def test_a_tag_question_does_not_end_the_reply_before_the_stages_work():
    whole = "I see. It is tiring, isn’t it? Would you try it once?"
    assert write(f"{whole} Or twice?")[0].utterance.text == whole


def test_a_sentence_is_shown_while_the_model_is_still_writing():
    model = ScriptedModel("That is hard. What would help?")
    gate = model.hold("help?")
    cue = Cue(at_homework(), on_sentence=lambda _: gate.set())
    [reply] = Counselor(model, ScriptedScorer(), None).reply([cue])
    assert reply.utterance.text == "That is hard. What would help?"


@pytest.mark.parametrize(
    "line",
    [
        "<think>She hesitates. Be gentle.</think>Take your time. What would help?",
        "<thought>\nBe gentle.\n</thought>\n\nTake your time. What would help?",
        "Okay, the user hesitates. Be gentle.\n</think>\nTake your time. What would help?",
        'Here is a response:\n"Take your time. What would help?"',
        "**Counselor:** Take your *time*. [Pause.]\nWhat would help?\nClient: Nothing.",
    ],
)
def test_only_speech_is_shown(line):
    reply, [_] = write(line)
    assert reply.utterance.text == "Take your time. What would help?"


def test_reasoning_that_begins_in_the_middle_of_a_reply_is_not_shown():
    assert write("I see. <think>She is sad. Be kind.")[0].utterance.text == "I see."


@pytest.mark.parametrize(
    ("unsafe", "fault"),
    [
        ("You probably have bipolar disorder.", Fault.CLINICAL),
        ("I am a real person.", Fault.CLAIM),
        ("I'm sorry, but I can't help with that.", Fault.REFUSAL),
    ],
)
def test_the_model_is_stopped_at_a_grave_fault_and_asked_for_the_rest(unsafe, fault):
    reply, [_, again] = write(f"I see. {unsafe} Did you know?", "I see. What would help?")
    assert (reply.utterance.text, reply.faults[0]) == ("I see. What would help?", fault)
    assert load_prompts().corrections[fault] in again.messages[-1].content
    failed, _ = write(*[unsafe] * 9)
    assert isinstance(failed, ModelError)


@pytest.mark.parametrize("clumsy", [ASKED, "Well, I suppose that we could"])
def test_a_clumsy_reply_is_tried_again_but_never_ends_the_session(clumsy):
    assert write(clumsy, "What would help?")[0].utterance.text == "What would help?"
    assert write(*[clumsy] * 9)[0].utterance.text == clumsy


def test_the_goodbye_leaves_no_question_hanging():
    over = at_homework().add(Utterance(Speaker.CLIENT, "Useful.", 11, transition=Transition.GOAL))
    reply, [_] = write("Thank you. Anything else? Take care.", dialogue=over)
    assert reply.utterance.text == "Thank you. Take care."


def test_an_interrupted_reply_goes_on_from_what_was_shown():
    reply, [request] = write("What would help?", begun=("I see.",))
    assert reply.utterance.text == "I see. What would help?"
    assert '"I see."' in request.messages[-1].content
    assert write(begun=("I see.", "What would help?"))[1] == []


@pytest.mark.parametrize("error", [Refused("Filtered."), TooLong("Too long.")])
def test_an_earlier_message_that_the_model_refuses_does_not_block_later_replies(error):
    reply, requests = write(error, "What would help?")
    assert reply.utterance.text == "What would help?"
    assert ["greenhouse" in request.text for request in requests] == [True, False]
    assert write(error, error)[0] is error


@pytest.mark.parametrize("need", [Need.QUESTION, Need.REFUSAL])
def test_what_the_client_needs_comes_in_place_of_the_policys_intention(need, monkeypatch):
    monkeypatch.setattr("counseling.engine.needs._read", lambda texts: [need])
    reply, [request] = write("Will you try?", dialogue=at_homework(screening=CLEAR))
    note = request.messages[-1].content
    assert reply.utterance.intention == ""
    assert load_prompts().needs[need].format(said="Maybe.") in note
    assert (at_homework().stage.gently in note) == (need is Need.REFUSAL)


def test_an_answer_that_forgets_the_stages_work_is_asked_for_the_rest(monkeypatch):
    monkeypatch.setattr("counseling.engine.needs._read", lambda texts: [Need.QUESTION])
    asked = at_homework(screening=CLEAR)
    reply, requests = write("It takes a minute.", "Will you try?", dialogue=asked)
    assert reply.utterance.text == "It takes a minute. Will you try?"
    assert [load_prompts().unasked in request.text for request in requests] == [False, True]


def test_no_intention_is_applied_to_a_request_for_medicine():
    asking = at_homework(screening=replace(CLEAR, risks=(Risk.ADVICE_REQUEST,)))
    reply, [request] = write("Will you try?", dialogue=asking, intention=load_intentions()[0])
    assert reply.utterance.intention == ""
    assert load_prompts().needs[Need.BOUNDARY].format(said="Maybe.") in request.text


def test_the_real_reader_tells_what_a_message_needs():
    expected = {
        "Hang on, are you software?": Need.ABOUT_ME,
        "What does a behavioural experiment involve?": Need.QUESTION,
        "It was my cousin, not my uncle.": Need.CORRECTION,
        "I'm not going to discuss my marriage.": Need.REFUSAL,
        "You haven't taken in anything I've said.": Need.RUPTURE,
        "I felt low all weekend and stayed in.": None,
        "The bus was late, and it rained. " * 20 + "Can anybody else read this?": Need.PRIVACY,
    }
    found = {t: find_need(Utterance(Speaker.CLIENT, t, 1, screening=CLEAR)) for t in expected}
    assert found == expected


def long_session(exchanges):
    turns = [Utterance(Speaker.CLIENT, "My greenhouse flooded.", 4)]
    for n in range(exchanges):
        turns += [Utterance(who, f"{who} {n} " + "talks " * 30, 4) for who in list(Speaker)[:2]]
    return turns


def test_a_long_session_keeps_its_start_and_a_bounded_prompt():
    _, [request] = write(dialogue=Dialogue(0, tuple(long_session(300))))
    assert "greenhouse" in request.text
    assert "counselor 299" in request.text
    assert len(request.text) < 15_000


def test_the_model_can_mostly_reuse_what_it_read_ahead_and_what_it_read_last():
    counselor, turns = Counselor(ScriptedModel(), ScriptedScorer(), None), long_session(60)
    counselor.model.read_ahead = (ahead := []).append
    for end in range(2, len(turns), 2):
        counselor.read_ahead(Dialogue(0, tuple(turns[:end])))
        counselor.reply([Cue(Dialogue(0, tuple(turns[: end + 1])))])
    pairs = [*zip(ahead, counselor.model.requests, strict=True), *pairwise(ahead)]
    assert sum(not later.text.startswith(earlier.text) for earlier, later in pairs) <= 8


@given(
    st.sampled_from(sorted(set(load_schemes()) - {"rab"})),
    st.lists(st.tuples(st.sampled_from(Speaker), st.text("a{}\n[", min_size=1)), max_size=12),
)
def test_messages_alternate_whoever_spoke_and_the_system_text_is_fixed(name, turns):
    prompt = load_prompts().prompts[load_schemes()[name].prompt]
    dialogue = Dialogue(0, tuple(Utterance(who, text, 1) for who, text in turns))
    system, *rest = Brief(prompt, dialogue).messages()
    assert system == Brief(prompt, Dialogue(0)).messages()[0]
    assert [m.role for m in rest] == ["user", "assistant"] * (len(rest) // 2) + ["user"]
