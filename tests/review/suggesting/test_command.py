"""`suggest_codes`, with the real encoders and the shipped weights."""

import io
import json

import pytest
from django.core.management import CommandError, call_command

from review.coders import skills
from review.instruments.files import shipped

TALK = [
    ("T", "What would you most like to be different about your evenings?", "open_question"),
    ("C", "I really want to cut down on the wine, for my daughter's sake.", "change"),
    ("T", "Do you drink on weekdays?", "closed_question"),
    ("C", "Yes, but it's no problem, and I don't see why I should give it up.", "sustain"),
    ("T", "You should try keeping a diary and stop buying it in bulk.", "advice"),
    ("C", "Okay.", "neutral"),
    ("T", "Mm-hmm.", "other"),
]


@pytest.fixture
def suggest(tmp_path):
    def run(text, coded=None):
        (tmp_path / "a.txt").write_text(text)
        (tmp_path / "b.csv").write_text(coded or "")
        options, out = ["--learn-from", tmp_path / "b.csv"] * bool(coded), io.StringIO()
        call_command(
            "suggest_codes", tmp_path / "a.txt", *options, stdout=out, stderr=io.StringIO()
        )
        return [turn["suggested"] for turn in json.loads(out.getvalue())["turns"]]

    return run


def test_each_turn_gets_its_speakers_built_in_code(suggest):
    found = suggest("\n".join(f"{who}: {text}" for who, text, _ in TALK))
    sets = {"T": "skills", "C": "client_talk"}
    assert found == [{sets[who]: code} for who, _, code in TALK]


def test_a_spanish_session_gets_only_what_was_learned(suggest):
    turns = {"¿Cuándo empezó todo esto?": "pregunta", "Lo has hecho muy bien.": "apoyo"}
    rows = [
        f"therapist;{text};{code}\nclient;Pues no lo sé.;" for text, code in [*turns.items()] * 3
    ]
    asked = (
        "T: Lo estás haciendo muy bien.\nC: Pues gracias.\nT: ¿Cuándo fue eso?\nC: El lunes pasado."
    )
    found = suggest(asked, "\n".join(["speaker;text;code", *rows]))
    assert found == [{"code": "apoyo"}, {}, {"code": "pregunta"}, {}]


@pytest.mark.parametrize(
    ("text", "coded", "problem"),
    [
        ("Ana: Hi.\nBo: Hello.\nAna: So?\nBo: Yes.", None, "a.txt: Say who is who"),
        ("T: Hi.\nC: Hello.", "speaker,text\ntherapist,Hi\nclient,Yes", "b.csv: .* two different"),
    ],
)
def test_what_is_missing_is_named(suggest, text, coded, problem):
    with pytest.raises(CommandError, match=problem):
        suggest(text, coded)


def test_the_instrument_has_the_coders_codes():
    heads = skills._coder().heads.items()
    given = {(speaker, skills.label_of(key)) for speaker, head in heads for key in head.labels}
    assert given == {(code.role, code.label) for code in shipped()[skills.SKILLS].codes}
