"""The session list, its search and its filters."""

import datetime
from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils.html import escape

from counseling.models import Score

URL = reverse("review:sessions")
RUN = uuid4()


def titles(client, /, **query):
    return {row.session.title for row in client.get(URL, query).context["rows"]}


@pytest.fixture
def library(make_session, researcher):
    make_session(
        researcher, ["Hello", "I sleep 100% worse"], title="old", date=datetime.date(2020, 1, 5)
    )
    labels = {"scheme": "naive", "experiment_label": "Pilot", "client_label": "anxiety"}
    simulated = make_session(researcher, title="simulated", source="simulated", run=RUN, **labels)
    flagged = make_session(researcher, title="flagged", case_label="Case 7")
    Score.objects.create(turn=simulated.turns.last(), kind="risk")
    Score.objects.create(turn=flagged.turns.last(), kind="risk", flagged=True, risks=["self_harm"])


@pytest.mark.usefixtures("library")
def test_each_filter_picks_its_sessions(client_for, researcher):
    client = client_for(researcher)
    for name, value, expected in [
        ("q", "SLEEP", {"old"}),
        ("q", "%", {"old"}),
        ("q", "case 7", {"flagged"}),
        ("source", "imported", {"old", "flagged"}),
        ("scheme", "naive", {"simulated"}),
        ("experiment", "Pilot", {"simulated"}),
        ("run", RUN, {"simulated"}),
        ("run", uuid4(), set()),
        ("client", "anxiety", {"simulated"}),
        ("risk", "flagged", {"flagged"}),
        ("risk", "self_harm", {"flagged"}),
        ("risk", "harm_to_others", set()),
        ("risk", "unscreened", {"old"}),
        ("until", "2020-01-05", {"old"}),
        ("since", "2020-01-06", {"simulated", "flagged"}),
    ]:
        assert titles(client, **{name: value}) == expected, name


@pytest.mark.usefixtures("library")
def test_a_search_leads_to_the_turn(client_for, researcher):
    page = client_for(researcher).get(URL, {"q": "sleep"}).text
    assert '#turn-2">Turn 2</a> I <mark>sleep</mark> 100% worse' in page


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("can't sleep", "Can’t  sleep"),
        ("can’t sleep", "CAN'T\nsleep"),
        ("depresion", "DEPRESIO\u0301N"),
        ("STRASSE", "Straße"),
    ],
)
def test_a_search_highlights_the_words_as_they_were_written(
    make_session, client_for, researcher, typed, said
):
    make_session(researcher, ["Hello", f"İß 😀 {said}, I said"])
    [row] = client_for(researcher).get(URL, {"q": typed}).context["rows"]
    assert row.match.snippet == f"İß 😀 <mark>{escape(said)}</mark>, I said"


@pytest.mark.parametrize("common", [0, 100])
def test_a_search_finds_the_same_with_the_index_as_without(
    make_session, client_for, researcher, monkeypatch, common
):
    monkeypatch.setattr("counseling.search.COMMON", common)
    said = ['He said "NOT now" OR (later*)', "我最近很焦虑", "A café_latte", "abc bcd", "abcd"]
    for text in said:
        make_session(researcher, ["Hello", text], title=f"{said.index(text)}")
    client = client_for(researcher)
    for phrase in ['"not now" OR (', "r*)", "焦虑", "很焦虑", "fé_", "abcd", "abc", "zzz"]:
        expected = {str(n) for n, text in enumerate(said) if phrase.lower() in text.lower()}
        assert titles(client, q=phrase) == expected, phrase


def test_a_search_counts_only_a_few_pages_ahead(make_session, client_for, researcher, monkeypatch):
    monkeypatch.setattr("review.annotating.views.PAGE_SIZE", 1)
    for _ in range(7):
        make_session(researcher, ["Hello"])
    client = client_for(researcher)
    assert "More than 5 sessions" in client.get(URL, {"q": "hello"}).text
    assert "Page 7 of 7" in client.get(URL, {"q": "hello", "page": 7}).text


@pytest.mark.usefixtures("library")
def test_a_bad_filter_says_so_and_picks_nothing(client_for, researcher):
    response = client_for(researcher).get(URL, {"since": "last week"})
    assert response.context["rows"] == []
    assert "Enter a valid date" in response.text


@pytest.mark.usefixtures("library")
def test_neither_search_nor_menus_reveal_others_sessions(client_for, counselor, expert, stranger):
    for member in (counselor, stranger):
        assert titles(client_for(member), q="sleep") == set()
        assert "Pilot" not in client_for(member).get(URL).text
    assert client_for(expert).get(URL).status_code == 403


def test_pages_keep_the_filter_and_cost_the_same_queries(make_session, client_for, researcher):
    client = client_for(researcher)

    def load(sessions):
        for _ in range(sessions):
            make_session(researcher, therapist=researcher)
        with CaptureQueriesContext(connection) as queries:
            return client.get(URL, {"q": "week"}).text, len(queries)

    (_, few), (page, many) = load(1), load(30)
    assert many == few
    assert "?q=week&amp;page=2" in page
    assert len(client.get(URL, {"q": "week", "page": 2}).context["rows"]) == 1


def test_a_search_leads_to_the_first_turn_even_if_a_split_made_it_last(
    make_session, client_for, researcher
):
    session = make_session(researcher, ["Hello", "I sleep less"])
    session.turns.filter(position=2).update(position=3)
    session.turns.create(position=2, role="counselor", text="How do you sleep?")
    [row] = client_for(researcher).get(URL, {"q": "sleep"}).context["rows"]
    assert row.match.position == 2
