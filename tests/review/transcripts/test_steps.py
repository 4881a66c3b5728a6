"""Any sequence of corrections keeps every word, every annotation's words and the order of times."""

from dataclasses import replace
from itertools import count, pairwise

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from counseling.engine.utterances import Utterance, Word
from review.transcripts.edits import Edits
from review.transcripts.merging import carry_over, locate
from review.transcripts.steps import Join, Place, Reword, Split, settle

STEMS = ["w", "né", "𝒳", "don’t"]
WALK = settings(max_examples=100, phases=[Phase.generate])  # shrinking one takes minutes


def spans_of(text):
    at = 0
    for word in text.split():
        at = text.index(word, at)
        yield word, (at, at := at + len(word))


class Model:
    """Turns of words that each occur once, so that any word can be asked where it is."""

    def __init__(self, draw):
        self.draw, self.numbers, self.turns, self.times = draw, count(), [], {}
        for size in draw(st.lists(st.integers(1, 6), min_size=1, max_size=4)):
            text = draw(st.sampled_from([" ", "  ", "\n"])).join(self.fresh(size))
            for word in text.split():
                self.times[word] = (len(self.times), len(self.times) + 0.5)
            words = tuple(Word(*span, *self.times[word]) for word, span in spans_of(text))
            self.turns.append(
                Utterance(None, text, start=words[0].start, end=words[-1].end, words=words)
            )
        self.expected, self.were_whole = self.words(), set()
        self.notes = [
            (word, Place(position, span))
            for position, turn in enumerate(self.turns, 1)
            for word, span in spans_of(turn.text)
        ]

    def fresh(self, size):
        return [f"{self.draw(st.sampled_from(STEMS))}{next(self.numbers)}" for _ in range(size)]

    def words(self):
        return [word for turn in self.turns for word in turn.text.split()]

    def retyped(self, text):
        """Some neighbouring words deleted, replaced or added to, leaving at least one."""
        words = text.split()
        begin = self.draw(st.integers(0, len(words)))
        stop = self.draw(st.integers(begin, len(words)))
        added = self.fresh(self.draw(st.integers(stop - begin == len(words), 2)))
        return " ".join([*words[:begin], *added, *words[stop:]])

    def step(self):
        index = self.draw(st.integers(0, len(self.turns) - 1))
        turn, kind = self.turns[index], self.draw(st.sampled_from(["reword", "split", "join"]))
        if kind == "reword":
            text = self.retyped(turn.text)
            edits = Edits.between(turn.text, text)
            assert edits.apply(turn.text) == text
            self.turns[index] = replace(turn, text=text, words=edits.words(turn.words))
            self.expected, step = self.words(), Reword.by(index + 1, edits)
        elif kind == "split":
            edges = [edge for _, span in spans_of(turn.text) for edge in span]
            if step := Split.at(index + 1, turn.text, self.draw(st.sampled_from(edges))):
                self.turns[index : index + 1] = step.apply(turn)
        elif step := index and Join.of(index, self.turns[index - 1].text, turn.text):
            self.turns[index - 1 : index + 1] = [step.apply(self.turns[index - 1], turn)]
        if step:
            self.notes = [(word, step.move(place)) for word, place in self.notes]
            self.were_whole |= {word for word, place in self.notes if place.span is None}


@WALK
@given(st.data(), st.integers(1, 12))
def test_any_sequence_keeps_words_spans_and_times(data, steps):
    model = Model(data.draw)
    for _ in range(steps):
        model.step()
        assert model.words() == model.expected
    for word, (position, span) in model.notes:
        text = model.turns[position - 1].text
        covered = text[slice(*settle(text, span))] if span else text
        # A note on a whole turn is no longer about one word, and goes where most of the turn does.
        is_on_its_word = word in model.expected and word not in model.were_whole
        assert covered == word if is_on_its_word else covered.strip()
    heard = {}
    for turn in model.turns:
        assert turn.text == turn.text.strip() != ""
        assert all(0 <= word.begin < word.stop <= len(turn.text) for word in turn.words)
        assert all(one.stop <= other.begin for one, other in pairwise(turn.words))
        heard |= {turn.text[word.begin : word.stop]: word[2:4] for word in turn.words}
    times = [time for turn in model.turns for word in turn.words for time in word[2:4]]
    assert times == sorted(times)
    assert all(heard[word] == model.times[word] for word in model.expected if word in model.times)


@WALK
@given(st.data(), st.integers(0, 4))
def test_typing_on_a_stale_page_loses_no_word_of_either_writer(data, steps):
    model = Model(data.draw)
    seen = data.draw(st.sampled_from(model.turns)).text
    typed = model.retyped(seen)
    for _ in range(steps):
        model.step()
    texts = [turn.text for turn in model.turns]
    carried = carry_over(seen, typed, texts)
    merged = " ".join(carried.texts).split()
    deleted, added = set(seen.split()) - set(typed.split()), set(typed.split()) - set(seen.split())
    assert all(merged.count(word) == 1 for word in added)
    assert [w for w in merged if w in model.expected and w not in deleted] == [
        w for w in model.expected if w not in deleted
    ]
    assert carried.clashed or not deleted & set(merged)


@pytest.mark.parametrize(
    ("seen", "typed", "now", "merged"),
    [
        ("I was tried.", "I was tired.", ["I am", "tried."], ["I am", "tired."]),
        ("I was tried.", "I was tired.", ["I was tired."], ["I was tired."]),
        ("I was tried.", "I was tired.", ["I was wired."], ["I was wired / tired."]),
        ("Fine", "Fine.", ["And you? Fine Good."], ["And you? Fine. Good."]),
        ("Tell Will, um, no", "Tell Will no", ["Tell [Person 1], um, no"], ["Tell [Person 1] no"]),
        ("我很焦绿", "我很焦虑", ["你很焦绿"], ["你很焦虑"]),
    ],
)
def test_a_change_is_carried_over(seen, typed, now, merged):
    assert carry_over(seen, typed, now).texts == merged


def test_a_split_is_found_in_turns_that_have_changed():
    seen = "How was it? Fine. Good."
    assert locate(seen, 11, ["So, how was it? Fine.", "Good."]) == (0, 16)
    assert locate(seen, 17, ["So, how was it? Fine.", "Good."]) == (1, 0)


def test_a_turn_without_word_times_is_cut_in_proportion():
    turn = Utterance(None, "Well now. And so on.", start=10, end=20)
    first, second = Split.at(1, turn.text, 10).apply(turn)
    assert (first.start, first.end, second.start, second.end) == (10, 14.5, 14.5, 20)
