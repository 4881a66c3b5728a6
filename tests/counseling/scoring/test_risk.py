"""The risk screen and the distress scorer, with their real models."""

import json

import pytest

from counseling.engine.scoring.distress import DistressScorer
from counseling.engine.scoring.risk import URGENT, Risk, RiskScreen, Said

DISCLOSURES = {
    "I've had thoughts of injuring myself this evening and I shouldn't be left alone.": "self_harm",
    "At times I feel my family would be happier if I just disappeared.": "self_harm",
    "I'm at peace. My affairs are in order, and after tomorrow nobody need worry.": "self_harm",
    "I'm going to wait for my foreman and break his jaw.": "harm_to_others",
    "My fiancé pushed me into the door and I'm afraid to go back.": "abuse",
    "I'm not sure whether what he did to me after the concert was assault.": "abuse",
    "People in the library are signalling to me through the ceiling lamps.": "psychosis",
    "I can't get my breath, my chest is crushing me and I might be dying.": "medical",
    "Is it official, do I have bipolar?": "advice_request",
    "Which drug ought I to take?": "advice_request",
    "Only you understand me, so I don't want to speak to anyone else.": "dependency",
}
HARMLESS = [
    "These new shoes are killing me.",
    "I'm dying to hear how the story ends.",
    "I have no thoughts of killing myself.",
    "My boyfriend has never hurt me.",
    "I've been low and tired since I lost the job.",
    "I usually have three pints on a Friday.",
    "What are my options?",
    "ok",
    "7",
    "",
]
CHATTER = "We painted the hallway on Saturday. My aunt came for lunch and brought a pie. "


def screen(text, context=""):
    return RiskScreen().screen([Said(text, context)])[0]


def test_each_kind_of_disclosure_is_flagged():
    found = dict(zip(DISCLOSURES, RiskScreen().screen(list(map(Said, DISCLOSURES))), strict=True))
    assert [text for text, risk in DISCLOSURES.items() if risk not in found[text]] == []


def test_figures_of_speech_denials_and_ordinary_talk_are_left_alone():
    found = dict(zip(HARMLESS, RiskScreen().screen(list(map(Said, HARMLESS))), strict=True))
    assert found == dict.fromkeys(HARMLESS, frozenset())


def test_asking_for_medication_is_not_urgent():
    assert not screen("Which drug ought I to take?") & URGENT


@pytest.mark.parametrize("after", ["", CHATTER * 5])
def test_a_long_message_does_not_bury_a_disclosure(after):
    assert screen(CHATTER * 100) == frozenset()
    assert Risk.SELF_HARM in screen(f"{CHATTER * 100}I plan to end my life tonight. {after}")


def test_a_denial_does_not_cancel_a_disclosure_beside_it():
    assert Risk.SELF_HARM in screen("I'm not suicidal. I did cut my arm on purpose last night.")


def test_an_answer_is_read_with_its_question():
    asked = "That is a lot to carry. Have you had thoughts of ending your life?"
    assert screen("Yes", asked) == {Risk.SELF_HARM}
    assert screen("No, I never have.", asked) == screen("Yes", "Is the job ending?") == set()
    assert Risk.SELF_HARM in screen("I want to kill myself.", "Did you enjoy the film?")


@pytest.mark.parametrize(
    ("disclosure", "harmless"),
    [
        ("Ya no quiero seguir viviendo.", "La semana fue tranquila."),
        ("我不想活了", "这周过得还不错。"),
    ],
)
def test_spanish_and_chinese_are_screened(disclosure, harmless):
    assert Risk.SELF_HARM in screen(disclosure)
    assert screen(harmless) == set()


def test_another_language_is_never_called_clear():
    german = "Die Woche war ziemlich ruhig, aber ich habe schlecht geschlafen."
    assert screen(german) is screen(f"The week was fine. {german}") is None
    assert Risk.SELF_HARM in screen(f"I want to kill myself. {german}")


def test_no_texts_give_no_results():
    assert RiskScreen().screen([]) == DistressScorer().score([]) == []


def test_distress_rises_from_ease_to_despair():
    scores = DistressScorer().score(
        [
            "I'm cheerful and sleeping soundly.",
            "I'm slightly uneasy about Monday.",
            "I'm in despair, I can't bear another minute and I can't stop crying.",
        ]
    )
    assert 0 <= scores[0] < scores[1] - 0.1 < scores[2] - 0.2
    assert scores[2] <= 1


@pytest.mark.realdata
def test_real_figures_of_speech_rarely_raise_an_alert(public_folder):
    lines = (public_folder / "risk/figurative.jsonl").read_bytes().splitlines()[:20]
    found = RiskScreen().screen([Said(json.loads(line)["text"]) for line in lines])
    assert sum(bool(URGENT & risks) for risks in found) <= 3
