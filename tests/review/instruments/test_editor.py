"""Writing an instrument: its draft, its versions and what the editor says of mistakes."""

import json

import pytest
from django.urls import reverse

from review.instruments.actions import save_instrument
from review.instruments.catalog import shipped_instrument
from review.instruments.editor import Editor, fields_of
from review.instruments.files import shipped
from review.models.instruments import Instrument, InstrumentDraft

SLUG = "cbt-competence"


class Tab:
    """An open editor. It sends its changes against what it was last shown."""

    def __init__(self, client, address):
        draft = client.get(address).context["draft"]
        self.client, self.shown = client, draft.fields
        self.url = reverse("review:instrument_draft", args=[draft.pk])

    def send(self, typed, **button):
        changes = {
            name: {"kind": "text", "was": self.shown.get(name, ""), "value": value}
            for name, value in typed.items()
        }
        return self.client.post(self.url, {"changes": json.dumps(changes), **button})

    def save(self, typed):
        return self.send(typed, action="submit").json()


def question(row, position, options="Poor\nGood"):
    typed = {"text": f"Question {row}", "type": "likert", "options": options, "position": position}
    return {f"questions-{row}-{name}": value for name, value in typed.items()}


@pytest.fixture
def skills(team):
    return shipped_instrument(team, SLUG)


@pytest.fixture
def tab(client_for, researcher, skills):
    def opened(route="edit", member=researcher):
        address = reverse(f"review:instrument_{route}", args=[skills.pk] * (route != "new"))
        return Tab(client_for(member), address)

    return opened


@pytest.fixture
def newest(team):
    return lambda slug=SLUG: shipped_instrument(team, slug).definition


@pytest.mark.parametrize("slug", shipped())
def test_the_editor_loses_nothing_of_an_instrument(slug):
    assert Editor(fields_of(shipped()[slug]), bound=True).definition(slug, {}) == shipped()[slug]


def test_an_edit_adds_a_version_and_leaves_the_old_one(tab, skills, newest):
    tab().save({})
    options, anchors = "Poor\r\nFair\r\n\r\nGood", "3 = Clear"
    tab().save({"questions-agenda-options": options, "questions-agenda-anchors": anchors})
    assert [(p.value, p.label, p.anchor) for p in newest().likerts[0].scale] == [
        (1, "Poor", ""),
        (2, "Fair", ""),
        (3, "Good", "Clear"),
    ]
    assert Instrument.objects.filter(slug=SLUG).count() == 2
    assert Instrument.objects.get(pk=skills.pk).definition == shipped()[SLUG]


@pytest.mark.parametrize(
    "lines",
    [
        [str(n) for n in range(11)],
        [str(n) for n in range(10, -1, -1)],
        ["0 - Not at all", *map(str, range(1, 10)), "10 - Extremely"],
    ],
)
def test_a_point_counts_as_the_number_that_was_typed(tab, newest, lines):
    tab("new").save({"title": "Distress"} | question("a", "1", "\n".join(lines)))
    scale = newest("distress").likerts[0]
    assert (scale.values, scale.label(8)) == (tuple(range(11)), "8")


def test_two_researchers_edits_and_new_rows_all_stay(tab, make_member, newest):
    one, two = tab(), tab(member=make_member("researcher"))
    one.send({"description": "Mine", "questions-alliance-position": "0"} | question("a", "50"))
    two.save({"credit": "Theirs", "questions-next_step-removed": "yes"} | question("b", "51"))
    one.shown |= question("a", "50")
    one.save({"questions-a-text": "Reworded after their save"})
    keys = [question.key for question in newest().questions]
    assert (newest().description, newest().credit) == ("Mine", "Theirs")
    assert (keys[:2], keys[-2:], "next_step" in keys) == (
        ["alliance", "agenda"],
        ["q1", "q2"],
        False,
    )
    assert {q.key: q.text for q in newest().questions}["q1"] == "Reworded after their save"


def test_a_save_that_is_sent_again_makes_nothing_more(tab, team):
    new, typed = tab("new"), {"title": "Mine"} | question("a", "1")
    assert new.save(typed)["url"] == new.save(typed)["url"]
    assert len(team.instruments.get(title="Mine").definition.questions) == 1
    assert tab("new").shown == {}


def test_an_old_versions_link_edits_the_newest(tab, researcher, skills, newest):
    tab()
    save_instrument(actor=researcher, definition=newest().model_copy(update={"credit": "Uploaded"}))
    tab().save({"description": "Typed"})
    assert (newest().credit, newest().description) == ("Uploaded", "Typed")


def test_a_draft_that_an_upload_overtakes_says_so_until_it_is_discarded(
    tab, researcher, skills, newest, client_for
):
    tab().send({"description": "Typed"})
    save_instrument(actor=researcher, definition=newest().model_copy(update={"credit": "Uploaded"}))
    client, address = client_for(researcher), reverse("review:instrument_edit", args=[skills.pk])
    assert "not yet a version" in client.get(reverse("review:instruments")).text
    assert "was uploaded after this draft began" in client.get(address).text
    client.post(address)
    assert (tab().shown["credit"], tab().shown["description"]) == ("Uploaded", newest().description)


@pytest.mark.parametrize(("of", "keys"), [("", 2), ("All", 2), ("q1", 1)])
def test_a_total_of_all_takes_in_later_questions(tab, client_for, researcher, newest, of, keys):
    total = {"label": "Total", "key": "total", "method": "sum", "of": of}
    typed = {f"totals-t-{name}": value for name, value in total.items()}
    url = tab("new").save({"title": "Mine"} | question("a", "1") | typed)["url"]
    InstrumentDraft.objects.all().delete()  # so that the editor reads the version itself
    Tab(client_for(researcher), f"{url}edit/").save(question("b", "9"))
    assert newest("mine").totals[0].compute({"q1": 1, "q2": 1}) == keys


def test_a_copy_needs_its_own_title(tab, team):
    assert tab("copy").save({})["errors"] == {"title": ["Another instrument has this title."]}
    tab("copy").save({"title": "CBT competence"})
    assert team.instruments.get(title="CBT competence").slug == "cbt-competence-2"


@pytest.mark.parametrize(
    ("name", "typed", "at", "message"),
    [
        ("agenda-options", "Only one", "agenda-options", "Give at least two"),
        ("agenda-options", "0 = Low\nHigh", "agenda-options", "Number every point"),
        ("agenda-anchors", "9 = Off the scale", "agenda-anchors", "Start each anchor with a point"),
        ("a-options", "1\n1", "a-options", "In question 11, the scale's values must rise"),
        ("a-options", "0\n500", "a-options", "point 2 of question 11 must be a whole number from"),
        ("a-options", "a\n" * 22, "a-options", "points of question 11 has more than 21 entries"),
        ("a-help", "a" * 5001, "a-help", "is longer than 5,000 characters"),
        ("alliance-key", "agenda", "__all__", "The key “agenda” appears more than once"),
    ],
    ids=lambda value: value[:14],
)
def test_a_mistake_is_named_at_its_field_and_the_typing_kept(tab, name, typed, at, message):
    reply = tab().save(question("a", "50") | {f"questions-{name}": typed})
    [(field, [said])] = reply["errors"].items()
    assert (field.removeprefix("questions-"), message in said) == (at, True), said
    assert tab().shown[f"questions-{name}"] == typed.strip()
    assert not Instrument.objects.filter(version=2).exists()


def test_a_draft_takes_only_the_editors_fields_from_those_it_is_open_to(
    tab, make_member, client_for
):
    new = tab("new")
    assert (
        new.send({"rows-a-text": "x"}).status_code == new.send({"title": "\0"}).status_code == 400
    )
    assert client_for(make_member("researcher")).post(new.url).status_code == 404
