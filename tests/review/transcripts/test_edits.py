"""Editing a text while spans and the times of words stay on their words."""

from hypothesis import given
from hypothesis import strategies as st

from counseling.engine.utterances import Word
from review.transcripts.edits import Edit, Edits


def test_words_under_one_edit_become_one_and_deleted_words_go():
    text = "So Ana Ruiz, um left"
    words = [
        Word(0, 2, 0, 1, True),
        Word(3, 6, 1, 2, True),
        Word(7, 12, 2, 3),
        Word(13, 15, 3, 4),
        Word(16, 20, 4, 5),
    ]
    edits = Edits([Edit(13, 16, ""), Edit(3, 11, "[Person 1]"), Edit(20, 20, " early")])

    changed = edits.apply(text)

    assert changed == "So [Person 1], left early"
    assert [
        (changed[w.begin : w.stop], w.start, w.end, w.doubtful) for w in edits.words(words)
    ] == [
        ("So", 0, 1, True),
        ("[Person 1],", 1, 3, False),
        ("left", 4, 5, False),
    ]


pieces = st.text("a😀 ", min_size=1, max_size=3)


@given(st.lists(st.tuples(pieces, st.none() | pieces | st.just("")), min_size=1), st.data())
def test_a_span_covers_what_became_of_its_text(changes, data):
    old = [before for before, _ in changes]
    new = [before if after is None else after for before, after in changes]
    offsets = [len("".join(old[:count])) for count in range(len(old) + 1)]
    edits = Edits(
        Edit(offsets[n], offsets[n + 1], after)
        for n, (_, after) in enumerate(changes)
        if after is not None
    )
    first = data.draw(st.integers(0, len(old) - 1))
    last = data.draw(st.integers(first + 1, len(old)))

    assert edits.apply("".join(old)) == "".join(new)
    assert edits.span(offsets[first], offsets[last]) == (
        len("".join(new[:first])),
        len("".join(new[:last])),
    )
