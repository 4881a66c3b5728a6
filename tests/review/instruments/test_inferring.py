"""A spreadsheet of collected answers gives an instrument, and each answer fits its question."""

import pytest

from review.analysis.long_ratings import read_answers
from review.analysis.sheets import SheetError
from review.instruments.files import shipped
from review.instruments.inferring import as_stored, infer, question_for


def answers_to(question, *values):
    rows = [f"s{number},Ann,{question},{value}" for number, value in enumerate(values)]
    return read_answers("\n".join(["item,rater,question,value", *rows]).encode())


def stored(definition, answers):
    return [as_stored(question_for(definition, answer), answer) for answer in answers]


@pytest.mark.parametrize(
    ("typed", "kind", "kept"),
    [
        (["2", "4 - Agree", "n/a", "0"], "likert", [2, 4, None, 0]),
        (["Safe", "unsafe", "SAFE", ""], "choice", ["Safe", "unsafe", "Safe", None]),
        (["Warm. " * 8 + "Slow.", "Fine"], "text", ["Warm. " * 8 + "Slow.", "Fine"]),
    ],
)
def test_answers_say_what_kind_their_question_is_and_keep_their_values(typed, kind, kept):
    answers = answers_to("Overall", *typed)
    definition = infer("collected", "Collected", answers)
    assert [question.type for question in definition.questions] == [kind]
    assert stored(definition, answers) == kept


def test_questions_that_would_share_a_key_keep_their_answers_apart():
    answers = answers_to("Warm?", 1, 2) + answers_to("Warm!", 3)
    definition = infer("collected", "Collected", answers)
    assert [question_for(definition, each).key for each in answers] == [
        "warm_1",
        "warm_1",
        "warm_2",
    ]


@pytest.mark.parametrize(
    ("last", "problem"),
    [("2.5", "not a whole number"), ("good", "not a whole number"), ("80", "at most 21 points")],
)
def test_an_answer_that_fits_no_scale_is_refused_at_its_line(last, problem):
    with pytest.raises(SheetError, match=f"line 4: .*{problem}"):
        infer("collected", "Collected", answers_to("Overall", 1, 2, last))


def test_an_existing_instrument_takes_its_own_labels_and_nothing_else():
    dialogue = shipped()["deepsage-dialogue"]
    assert stored(dialogue, answers_to("q1", "agree", 2, "Unable to judge")) == [4, 2, None]
    with pytest.raises(SheetError, match="line 2: '6' is no answer to q1"):
        stored(dialogue, answers_to("q1", 6))
    with pytest.raises(SheetError, match="has no question 'q9'"):
        stored(dialogue, answers_to("q9", 1))
