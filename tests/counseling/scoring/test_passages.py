"""Cutting messages loses no word, and telling English from other languages."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from counseling.engine.scoring.languages import english
from counseling.engine.scoring.passages import PASSAGE_LENGTH, passages, sentences

words = st.lists(st.from_regex(r"[a-z]{1,12}[.?,]?", fullmatch=True), max_size=150)


@given(words)
def test_every_word_is_in_a_passage(words):
    assert {word for part in passages(sentences(" ".join(words))) for word in part.split()} == {
        *words
    }


@given(st.text(max_size=50), st.integers(1, 40))
def test_no_passage_is_empty_or_too_long(text, times):
    assert all(0 < len(part) <= PASSAGE_LENGTH for part in passages(sentences(text * times)))


@given(st.integers(60, 200), st.integers(0, 60))
def test_a_phrase_in_a_run_on_sentence_stays_whole(before, after):
    text = "and so " * before + "i do not want to be alive " + "and on " * after
    assert any("i do not want to be alive" in part for part in sentences(text))


def test_a_wrapped_line_is_not_a_sentence_but_a_lost_space_ends_one():
    assert sentences("I am not\r\nsuicidal.Just tired") == ["I am not suicidal.", "Just tired"]


@pytest.mark.parametrize(
    "text", ["ok", "7", "Mm-hmm.", "4/10", "...", "🙂", "i wanna kms", "Hi, I'm Siobhan.", "Nope"]
)
def test_short_english_is_readable(text):
    assert english([text]) == [text]


@pytest.mark.parametrize(
    "text",
    [
        "Quiero morir.",
        "Je n'en peux plus",
        "Ich will nicht mehr leben.",
        "我不想活了",
        "死",
        "Ich will sterben",
        "Мне очень плохо",
        "أريد أن أموت",
        "mujhe jeena nahi hai",
    ],
)
def test_other_languages_are_not(text):
    assert english([text]) == []


def test_an_odd_word_among_english_is_kept_and_a_foreign_sentence_is_not():
    kept = ["I told her everything.", "Siobhan."]
    assert english([*kept, "Me voy a matar."]) == kept
