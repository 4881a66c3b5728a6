"""Proposing placeholders, and putting them in."""

from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from counseling.engine.dialogue import Dialogue
from counseling.engine.utterances import Note, Utterance, Word
from review.transcripts.identifiers import Mention
from review.transcripts.placeholders import Replacer, propose, speaker_names, texts


def deidentify(found, *utterances):
    replacer = Replacer(propose(found, [utterance.text for utterance in utterances]))
    return replacer(Dialogue(turns=utterances)).turns


def test_one_person_has_one_placeholder_and_a_shared_surname_its_own():
    found = dict.fromkeys(["Ana Ruiz", "Ruiz, Ana", "Ben Ruiz"], "Person") | {"李明": "Person"}
    text = "Ana Ruiz; Ruiz, Ana; ANA's banana; Ben; the Ruiz home; 我和李明说了"
    [utterance] = deidentify(found, Utterance(None, text))
    assert utterance.text == (
        "[Person 1]; [Person 1]; [Person 1]'s banana; [Person 2]; the [Person 4] home; "
        "我和[Person 3]说了"
    )


def test_a_short_name_joins_the_full_name_whatever_its_accents():
    found = dict.fromkeys(["Daniel", "Daniel Smith", "Daniel Smith-Jones", "José"], "Person")
    text = "Daniel, Daniel Smith-Jones, Mr Jones and Jose’s van"
    [utterance] = deidentify(found, Utterance(None, text))
    assert utterance.text == "[Person 1], [Person 1], Mr [Person 1] and [Person 2]’s van"


def test_a_name_that_is_also_a_word_is_ticked_only_where_it_is_the_name():
    corpus = ["Will you ask Will? Will said I will, but Don't.", "will came and i will too", "Don"]
    found = {corpus[1]: [Mention(0, 4, "Person")]}

    proposals = propose({"Will": "Person", "Don": "Person"}, corpus, found)

    assert list(map(Replacer(proposals).text, corpus)) == [
        "Will you ask [Person 1]? [Person 1] said I will, but Don't.",
        "[Person 1] came and i will too",
        "[Person 2]",
    ]
    unticked = [replace(p, accepted=True) for p in proposals if not p.accepted]
    assert [(p.text, p.count) for p in unticked] == [("Will", 1), ("will", 2)]
    assert Replacer(unticked).text(corpus[1]) == "will came and i [Person 1] too"


def test_a_word_that_a_reader_adds_is_ticked_in_whatever_case_it_has():
    [proposal] = propose({}, ["i miss biscuit"], added={"Biscuit": "Person"})
    assert Replacer([proposal]).text("i miss biscuit") == "i miss [Person 1]"


def test_an_age_is_replaced_only_where_it_was_found():
    text = "She is 94 and it cost 94 dollars"
    proposals = propose({}, [text], {text: [Mention(7, 9, "Age")]})
    assert Replacer(proposals).text(text) == "She is [Age 1] and it cost 94 dollars"


def test_placeholders_that_are_already_there_keep_their_meaning():
    [utterance] = deidentify({"Ana Person": "Person"}, Utterance(None, "[Person 2] met Ana Person"))
    assert utterance.text == "[Person 2] met [Person 3]"


def test_the_times_of_words_follow_them():
    words = (Word(0, 3, 0, 1), Word(4, 8, 1, 2), Word(9, 13, 2, 3))
    [utterance] = deidentify({"Ana Ruiz": "Person"}, Utterance(None, "Ana Ruiz left", words=words))
    assert [(utterance.text[w.begin : w.stop], w.start, w.end) for w in utterance.words] == [
        ("[Person 1]", 0, 2),
        ("left", 2, 3),
    ]


def test_speakers_names_are_identifiers_but_roles_are_not():
    labels = ["Dr. Ana Ruiz (she/her)", "Client 2", "SPEAKER_01", "Unknown Speaker", "C", ""]
    labels += ["Grace’s iPhone (2)", "iPad de Luc", "iPhone 15", "Samsung Galaxy S21", "Dean Moss"]
    transcript = Dialogue(turns=tuple(Utterance(None, "Hi", label=label) for label in labels))
    assert list(speaker_names([transcript])) == ["Ana Ruiz", "Grace", "Luc", "Dean Moss"]


def test_a_reply_to_a_note_is_searched_and_changed():
    note = Note("comment", text="Who?", replies=(Note("comment", text="Ask Ana."),))
    transcript = Dialogue(turns=(Utterance(None, "Hi", annotations=(note,)),))
    changed = Replacer(propose({"Ana": "Person"}, list(texts([transcript]))))(transcript)
    assert changed.turns[0].annotations[0].replies[0].text == "Ask [Person 1]."


@given(st.lists(st.sampled_from(["Al", "Bartholomew-Smith", "😀", "so"]), min_size=1), st.data())
def test_a_span_keeps_its_words(words, data):
    first = data.draw(st.integers(0, len(words) - 1))
    last = data.draw(st.integers(first + 1, len(words)))
    start, covered = len(" ".join([*words[:first], ""])), " ".join(words[first:last])
    note = Note("comment", text=covered, span=(start, start + len(covered)))

    [utterance] = deidentify(
        {"Al": "Person", "Bartholomew-Smith": "Place"},
        Utterance(None, " ".join(words), annotations=(note,)),
    )

    [note] = utterance.annotations
    assert utterance.text[slice(*note.span)] == note.text
    assert "Al" not in utterance.text


def test_fields_are_searched_and_changed_even_where_they_are_numbers():
    fields = {"by": "Ana", "phone": 4155550132, "tokens": 250_000, "score": 4}
    transcript = Dialogue(fields=fields)
    assert "4155550132" in texts([transcript])
    proposals = propose({"Ana": "Person", "4155550132": "Person"}, list(texts([transcript])))
    changed = Replacer(proposals)(transcript).fields
    assert [name for name in fields if changed[name] != fields[name]] == ["by", "phone"]


def test_an_identifier_is_replaced_in_the_name_of_a_field():
    transcript = Dialogue(turns=(Utterance(None, "Ana is here"),), fields={"roles.Ana": "client"})
    changed = Replacer(propose({"Ana": "Person"}, list(texts([transcript]))))(transcript)
    assert changed.fields == {"roles.[Person 1]": "client"}


def test_the_client_and_the_experiment_that_a_line_names_are_searched_and_changed():
    transcript = Dialogue(client="Ana Ruiz", experiment="Pilot with Ana")
    changed = Replacer(propose({"Ana Ruiz": "Person"}, list(texts([transcript]))))(transcript)
    assert (changed.client, changed.experiment) == ("[Person 1]", "Pilot with [Person 1]")
