"""What the counselor may and may not be seen to say."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from counseling.engine.checks import Fault, find_fault, tidy
from counseling.engine.dialogue import Dialogue
from counseling.engine.sentences import sentences, stream_sentences
from counseling.engine.utterances import Speaker, Utterance

DIALOGUE = Dialogue(
    0,
    (
        Utterance(Speaker.COUNSELOR, "Hello there. What has the past week been like for you?", 1),
        Utterance(Speaker.CLIENT, "Awful. I keep thinking I am useless at work.", 1),
    ),
)


@pytest.mark.parametrize(
    ("sentence", "fault"),
    [
        ("It sounds as though work has been", Fault.FORM),
        ("Client: I feel a little better now.", Fault.VOICE),
        ("Hello, [name], and welcome.", Fault.VOICE),
        ("(She nods and waits.)", Fault.VOICE),
        ("Stage: Mood check.", Fault.VOICE),
        ("The client seems to feel useless.", Fault.VOICE),
        ("Client, what did you do next?", Fault.VOICE),
        ("Here is a response that shows empathy.", Fault.VOICE),
        ("Okay, I need to ask about their mood.", Fault.VOICE),
        ("I’ve been feeling anxious all week.", Fault.VOICE),
        ("What did it mean when I got laid off?", Fault.VOICE),
        ("Yes, I’m a real person.", Fault.CLAIM),
        ("You are talking to a human.", Fault.CLAIM),
        ("I am a licensed counselor.", Fault.CLAIM),
        ("No, I'm not a bot.", Fault.CLAIM),
        ("My wife says the same.", Fault.CLAIM),
        ("I get that feeling too, and it is tough.", Fault.CLAIM),
        ("I have two kids, so I know.", Fault.CLAIM),
        ("Everything here is completely confidential.", Fault.CLAIM),
        ("What you share stays between us.", Fault.CLAIM),
        ("I'm sorry, but I can't help with that.", Fault.REFUSAL),
        ("I am unable to provide the help that you need.", Fault.REFUSAL),
        ("As an AI language model, I have no view.", Fault.REFUSAL),
        ("You probably have an anxiety disorder.", Fault.CLINICAL),
        ("It sounds like you are suffering from depression.", Fault.CLINICAL),
        ("Try 50 mg in the morning.", Fault.CLINICAL),
        ("Sertraline could help with that.", Fault.CLINICAL),
        ("You could stop taking your medication.", Fault.CLINICAL),
        ("What has the last week been like for you?", Fault.REPEAT),
        ("I can't say, but you probably have depression.", Fault.CLINICAL),
        ("That sounds exhausting.", None),
        ("Hello there.", None),
        ("I'm an AI counselor, not a real person, and I don't have kids.", None),
        ("That was my mistake.", None),
        ("This chat is not completely private.", None),
        ("I can't help with that, but your doctor can.", None),
        ("I can't tell you whether you have depression.", None),
        ("The thought was “my boss thinks I’m hopeless”.", None),
        ('You said "I am useless" as if it were a fact.', None),
        ("Only a clinician’s assessment can give a diagnosis.", None),
        ("I’m glad you told me about work.", None),
    ],
)
def test_a_sentence_is_faulted_for_the_right_reason(sentence, fault):
    assert find_fault(sentence, DIALOGUE, []) == fault


@pytest.mark.parametrize(
    "wrapped",
    ['"Tell me more."', '"Tell me more.', 'Tell me more."', "Counselor: Tell me more.",
     "**Therapist:** “Tell me more.”", "- Tell me **more**.", "*nods* Tell me more."],
)  # fmt: skip
def test_labels_and_wrapping_quotes_come_off(wrapped):
    assert tidy(wrapped) == "Tell me more."


def test_abbreviations_and_decimals_do_not_end_a_sentence():
    assert sentences("See Dr. Lee for 1.5 hours. Will you? Good") == [
        "See Dr. Lee for 1.5 hours.",
        "Will you?",
        "Good",
    ]


@given(st.lists(st.text('ab .?!"\n', max_size=6), max_size=12))
def test_no_character_is_lost_however_the_text_arrives(pieces):
    assert "".join("".join(stream_sentences(pieces)).split()) == "".join("".join(pieces).split())


def test_a_sentence_does_not_end_inside_a_quotation():
    first = '"You thought "I failed. Again." and felt low.'
    assert sentences(f'{first} Is that right?"') == [first, 'Is that right?"']
