"""Instrument files: what ships, and what a researcher's own file may look like."""

from pathlib import Path

import pytest

from review.instruments.files import InstrumentError, dump, load, shipped
from review.instruments.schema import Total


def parse(text):
    return load(text.encode())


HEAD = "slug: mine\ntitle: Mine\n"
SCALE = "{key: a, type: likert, text: A, scale: [{value: 1}, {value: 2}]}"


@pytest.mark.parametrize("slug", shipped())
def test_a_downloaded_file_reads_back_the_same(slug):
    assert parse(dump(shipped()[slug])) == shipped()[slug]


def test_the_survey_has_the_papers_items_and_scales():
    background, dialogue, intensity = (
        shipped()[f"deepsage-{part}"] for part in ("background", "dialogue", "intensity")
    )
    assert [len(q.options) for q in background.questions[:2]] == [9, 5]
    assert [len(q.scale) for q in background.likerts] == [5, 5]
    assert [(len(q.scale), q.not_applicable) for q in dialogue.likerts] == [
        (5, "Unable to judge")
    ] * 6
    assert not {q.key: q for q in dialogue.questions}["comment"].required
    assert [(len(q.scale), q.not_applicable) for q in intensity.likerts] == [(7, "")] * 4
    assert len(shipped()["therapist-intentions"].codes) == 19


def test_the_manuals_example_loads():
    manual = (Path(__file__).parents[3] / "docs" / "instruments.md").read_text(encoding="utf-8")
    definition = parse(manual.split("```yaml")[1].split("```")[0])
    assert [question.type for question in definition.questions] == ["likert", "choice", "text"]


def test_options_that_yaml_would_convert_stay_as_typed():
    text = HEAD + "questions: [{key: a, type: choice, text: A, options: [No, null, 1.10]}]"
    assert parse(text).questions[0].options == ("No", "null", "1.10")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs a slug"),
        (HEAD, "at least one question or code"),
        (HEAD + "codes:\n  - label: a\n b: [", "Line 5"),
        (HEAD + "codes: [{label: a}, {label: a}]", "The code “a” appears more than once"),
        (
            HEAD + "codes: [{label: a, colour: red}]",
            "The field “colour” of code 1 is not one that Sage knows",
        ),
        (HEAD + f"questions: [{SCALE}, {SCALE}]", "The key “a” appears more than once"),
        (HEAD + f"questions: [{SCALE.replace('2', '0')}]", "values must rise"),
        (HEAD + f"questions: [{SCALE}]\ntotals: [{{key: t, label: T, of: [b]}}]", "adds up “b”"),
        (HEAD + "questions: [{key: a, type: text, text: A, about: b}]", "is about “b”"),
        (HEAD + "questions: [{key: Q1, type: text, text: A}]", "“Q1” must be small letters"),
        (
            HEAD + "questions: [{key: a, text: A}]",
            "Question 1 needs a type: likert, choice or text",
        ),
        (HEAD + "questions: [{key: a, type: text}]", "The field “text” of question 1 is missing"),
        (
            HEAD + f"questions: [{SCALE.replace('2', 'x')}]",
            "of point 2 of question 1 must be a whole",
        ),
        (HEAD + "codes: [{label: a}]\ntotals: [{key: t, label: T}]", "has no scale question"),
        ("\x00\x01", "not a YAML text file"),
        pytest.param("[" * 2000, "nested too deeply", id="deep"),
        pytest.param("#" * 200_001, "200 kB", id="long"),
    ],
)
def test_a_bad_file_names_the_cause(text, message):
    with pytest.raises(InstrumentError, match=message):
        parse(text)


def test_not_applicable_is_never_added_up_as_zero():
    answers = {"a": 0, "b": 3, "c": None}
    assert Total(key="t", label="T", of=("a", "b")).compute(answers) == 3
    assert Total(key="t", label="T", of=("a", "b", "c")).compute(answers) is None
    assert Total(key="t", label="T", of=("a", "b", "c"), method="mean").compute(answers) == 1.5
    assert Total(key="t", label="T", of=("c",), method="mean").compute(answers) is None
