"""Changing words and speakers, splitting and joining: from two tabs, twice over, and back again."""

from uuid import uuid4

import pytest
from django.urls import reverse

from review.annotating.actions import write_note
from review.instruments.catalog import shipped_instrument
from review.models.annotations import Annotation
from review.supervision.actions import save_assessment
from sage_web.accounts.models import AuditEvent
from tests.changes import changed
from tests.review.correcting.conftest import TEXTS


@pytest.fixture
def comment(session, supervisor):
    def write(position, words="", parent=None):
        turn, note_id = session.turns.get(position=position), uuid4()
        span = words and (at := turn.text.index(words), at + len(words))
        place = {"turn": turn, "span": span or None, "parent_id": parent and parent.pk}
        write_note(actor=supervisor, note_id=note_id, text="A comment", **place)
        return Annotation.objects.get(pk=note_id)

    return write


def place_of(note):
    note = Annotation.objects.get(pk=note.pk)
    return note.turn.position, note.quote, note.quoted


def state_of(session):
    turns = session.turns.values_list("position", "role", "speaker", "text", "start", "end")
    return list(turns), {note.pk: place_of(note) for note in Annotation.objects.all()}


def test_annotations_evidence_and_times_keep_their_place(session, supervisor, tab, texts, comment):
    words = [[0, 3, 1, 2, False], [18, 21, 5, 6, False], [22, 28, 6, 7, True]]
    session.turns.filter(position=1).update(start=1, end=7, words=words)
    early, late, whole = comment(1, "week"), comment(1, "Not grate"), comment(2)
    reply = comment(1, parent=late)
    scale = shipped_instrument(session.team, "cbt-competence")
    score = save_assessment(
        actor=supervisor, session=session, instrument=scale, answers={}, evidence={"a": [1, 3]}
    )
    tab().retype(1, "the week", "the past week")
    tab().retype(1, "grate", "great")
    tab().split(1, "Not")
    score.refresh_from_db()
    assert score.evidence == {"a": [1, 2, 4]}
    tab().recast(2, "client")
    tab().join(3)

    assert texts()[:2] == ["How was the past week?", f"Not great. {TEXTS[1]}"]
    assert [place_of(note) for note in (early, late, reply, whole)] == [
        (1, "week", ""),
        (2, "Not great", "Not grate"),
        (2, "", ""),
        (2, TEXTS[1], ""),
    ]
    score.refresh_from_db()
    assert score.evidence == {"a": [1, 2, 3]}
    second = session.turns.get(position=2)
    assert (second.role, second.start) == ("client", 5)
    assert second.words == [[0, 3, 5, 6, False], [4, 10, 6, 7, False]]


@pytest.mark.parametrize(
    ("step", "arguments"),
    [
        ("retype", (3, "just get over", "take your time with")),
        ("retype", (3, " just get over it", "")),
        ("split", (3, "over")),
        ("join", (3,)),
        ("remove", (3,)),
        ("remove", (1,)),
        ("recast", (3, "other", "Mother")),
    ],
)
def test_any_correction_can_be_taken_back_once(step, arguments, session, tab, comment, take_back):
    for turn in session.turns.all():
        turn.start, turn.end = 10 * turn.position, 10 * turn.position + 8
        turn.save()
        comment(turn.position)
    comment(3, "get over")
    before = state_of(session)
    assert getattr(tab(), step)(*arguments).status_code == 200
    assert state_of(session) != before
    correction = session.corrections.get()
    assert "was taken back" in take_back(correction).text
    assert state_of(session) == before
    assert "has been already" in take_back(correction).text
    assert state_of(session) == before


def test_taking_back_keeps_what_came_later(session, tab, texts, take_back, supervisor):
    tab().retype(2, "sleep", "sweep")
    wrong = session.corrections.get()
    tab(supervisor).retype(2, "end it", "mend it")
    tab().split(2, "not")
    take_back(wrong)
    assert texts()[1:3] == ["I could", "not sleep, and I tried to mend it."]


def test_the_history_says_who_changed_what_and_a_sitting_is_one_entry(
    session, tab, supervisor, counselor, client_for
):
    tab().retype(1, "grate", "gre")
    tab(supervisor).retype(4, "Okay", "<i>No</i>")
    tab().retype(1, "gre", "great")
    page = client_for(supervisor).get(reverse("review:corrections", args=[session.pk]))
    assert [(e.correction.author, e.what, e.lines) for e in page.context["entries"]] == [
        (counselor, "turn 1", ["How was the week? Not <del>grate</del><ins>great</ins>."]),
        (supervisor, "turn 4", ["<del>Okay</del><ins>&lt;i&gt;No&lt;/i&gt;</ins>."]),
    ]
    logged = AuditEvent.objects.filter(action="session.correct")
    assert sorted(str(row.actor) for row in logged) == sorted(map(str, (counselor, supervisor)))


def test_a_save_sent_twice_or_from_two_tabs_acts_once(session, tab, texts):
    one, two, save_id = tab(), tab(), uuid4()
    made = [
        one.split(1, "Not", save_id=save_id),
        one.split(1, "Not", save_id=save_id),
        two.split(1, "Not", save_id=(twin := uuid4())),
    ]
    assert {answer.json()["made"] for answer in made} == {session.turns.get(position=2).pk}
    for each in (one, two):
        each.join(4)
    # Each tab knows the new turn only by its own save.
    one.send(save_id, changed({"text": "Not great."}, was={"text": "Not grate."}))
    two.send(twin, changed({"text": "Oh, Not grate."}, was={"text": "Not grate."}))
    assert texts() == ["How was the week?", "Oh, Not great.", TEXTS[1], " ".join(TEXTS[2:])]


def test_typing_in_a_turn_that_was_since_split_or_joined_arrives(tab, texts, supervisor):
    stale = tab()
    tab(supervisor).split(1, "Not")
    tab(supervisor).join(5)
    assert stale.retype(1, "grate", "great").json()["clashes"] == {}
    assert stale.retype(4, "Okay", "Okay then").json()["clashes"] == {}
    assert texts() == ["How was the week?", "Not great.", TEXTS[1], f"{TEXTS[2]} Okay then."]
    assert stale.retype(1, "grate", "good").json()["clashes"]["text"].endswith("Not great.")
    assert texts()[1] == "Not great / good."
    assert stale.remove(3).status_code == 400  # which now holds more than the page showed


def test_an_older_page_annotates_and_cites_the_words_that_it_showed(
    session, supervisor, tab, client_for, comment
):
    whole = comment(2)
    tab().split(1, "Not")
    tab().split(3, "not sleep")
    tab().retype(5, "You", "Well, you")
    client, at = client_for(supervisor), TEXTS[2].index("get over")

    def post(position, text, **query):
        url = reverse("review:note", args=[session.pk, position])
        query = {"id": uuid4(), "kind": "comment"} | query
        answer = client.post(url, changed({"text": text}, action="post"), query_params=query)
        assert answer.json()["revision"] == 3
        return Annotation.objects.get(text=text)

    assert place_of(post(3, "Harsh", start=at, end=at + 8)) == (5, "get over", "")
    assert place_of(post(2, "A reply", parent=whole.pk))[0] == place_of(whole)[0] == 4
    scale = shipped_instrument(session.team, "cbt-competence")
    key = scale.definition.likerts[0].key
    url = reverse("review:assess_draft", args=[session.pk], query={"instrument": scale.pk})
    assert client.post(url, changed({f"answer-{key}-turns": [3]})).json()["fields"] is None
    assert session.assessments.get().evidence == {key: [5]}


def test_two_voices_swap_once(session, client_for, take_back):
    def roles():
        return list(session.turns.values_list("role", "speaker"))

    url = reverse("review:correct_speakers", args=[session.pk], query={"revision": 0})
    swap = {"role-0": "client", "speaker-0": "Mother", "role-1": "counselor"}
    for _ in range(2):
        page = client_for(session.owner).post(url, swap, follow=True)
        assert roles() == [("client", "Mother"), ("counselor", "")] * 2
    assert "have been changed since" in page.text
    take_back(session.corrections.get())
    assert roles() == [("counselor", ""), ("client", "")] * 2


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        (changed({"text": " "}, was={"text": "Okay."}), "cannot be empty"),
        (changed({"text": "a " * 60_000}, was={"text": "Okay."}), "at most 100,000"),
        ({"step": "split", "before": "Okay.", "after": " "}, "both sides"),
        ({"step": "speaker", "role": "judge"}, "valid choice"),
    ],
    ids=["empty", "long", "split at the end", "no such role"],
)
def test_a_bad_save_is_refused_and_changes_nothing(fields, reason, tab, texts, session):
    answer = tab().send(4, fields)
    assert (answer.status_code, reason in answer.text) == (400, True)
    assert (texts(), session.revisions.count()) == (TEXTS, 0)


def test_a_split_is_not_taken_back_once_another_lies_between_its_halves(
    session, tab, texts, take_back
):
    tab().split(2, "and I tried")
    first = session.corrections.get()
    tab().split(2, "not sleep")
    before = texts()
    assert "changed again since" in take_back(first).text
    assert texts() == before
