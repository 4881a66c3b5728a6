"""The download of sessions, and reading it back."""

import json
from io import StringIO

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from counseling.models import Score, Session
from review.importing.storing import store_transcripts
from review.models.annotations import Annotation
from review.transcripts import files
from sage_web.accounts.models import AuditEvent

URL = reverse("review:export_sessions")


def titles(response):
    return sorted(json.loads(line)["title"] for line in response.text.split("\n") if line)


def test_an_export_imports_back_whole(researcher, stranger, make_session, client_for):
    session = make_session(
        researcher,
        ["How so?", "😀 我很累", "Asked again"],
        scheme="naive",
        seed=3,
        metrics={"ul": 0.5, "exchanges": 1},
        context="Exams",
    )
    session.turns.filter(position=1).update(text="How\nso?", stage=2, author="model", start=1.5)
    session.turns.filter(position=3).update(replaced=True)
    turn = session.turns.get(position=2)
    Annotation.objects.create(
        turn=turn, kind="comment", author=researcher, text="Tired", draft="unsent", start=2, end=5
    )

    exported = client_for(researcher).get(URL).content
    [copy] = store_transcripts(actor=stranger, transcripts=files.read("a.jsonl", exported))

    assert client_for(stranger).get(URL).content == exported
    assert [turn.text for turn in copy.turns.all()] == ["How\nso?", "😀 我很累"]
    note = Annotation.objects.get(turn__session=copy)
    assert (note.span, note.coder, note.text, note.draft) == ((2, 5), str(researcher), "Tired", "")
    assert (copy.source, copy.seed, copy.metrics) == (Session.Source.IMPORTED, 3, session.metrics)


def test_replies_stay_in_their_thread_even_under_a_removed_note(
    researcher, stranger, make_session, client_for
):
    turn = make_session(researcher).turns.first()
    mine = {"turn": turn, "kind": "comment", "author": researcher}
    for text in ("Too soon?", ""):
        parent = Annotation.objects.create(text=text, draft="unsent", **mine)
        Annotation.objects.create(parent=parent, text="I think so.", **mine)
        Annotation.objects.create(parent=parent, draft="unsent", **mine)
    Annotation.objects.create(draft="unsent", **mine)

    exported = client_for(researcher).get(URL).content
    store_transcripts(actor=stranger, transcripts=files.read("a.jsonl", exported))

    copies = Annotation.objects.filter(author=None).order_by("created_at")
    assert list(copies.values_list("parent__text", "text")) == [
        (None, "Too soon?"),
        ("Too soon?", "I think so."),
        (None, ""),
        ("", "I think so."),
    ]
    assert client_for(stranger).get(URL).content == exported


def test_what_simulate_prints_imports_as_it_was_stored(
    scripted, researcher, stranger, client_for, run_jobs
):
    printed = StringIO()
    call_command("simulate", team=researcher.team.name, stdout=printed, stderr=StringIO())
    unfinished = json.loads(printed.getvalue()) | {"metrics": None}
    [read] = files.read("a.jsonl", json.dumps(unfinished).encode())
    assert (read.metrics, read.left_out) == (None, ())

    store_transcripts(
        actor=stranger, transcripts=files.read("a.jsonl", printed.getvalue().encode())
    )
    run_jobs("screen")

    line = json.loads(client_for(stranger).get(URL).content)
    assert line | {"experiment": "Simulation"} == json.loads(
        client_for(researcher).get(URL).content
    )
    assert any(t.get("goal_met") and t.get("transition") and t["screening"] for t in line["turns"])


def test_a_file_keeps_its_risk_flags_but_cannot_hide_one(scripted, researcher, run_jobs):
    screening = {"distress": 0.25, "risk_scorer": "theirs", "distress_scorer": "theirs"}
    turns = [
        {"speaker": "client", "text": "I am fine.", "screening": screening | {"risks": risks}}
        for risks in (["abuse"], [])
    ]
    data = json.dumps({"turns": turns}).encode()
    store_transcripts(actor=researcher, transcripts=files.read("a.jsonl", data))
    run_jobs("screen")

    kept, screened = Score.objects.filter(kind="risk").order_by("turn__position")
    assert (kept.risks, kept.scorer) == (["abuse"], "theirs")
    assert screened.scorer != "theirs"
    theirs = Score.by_any_scorer.filter(kind="distress", scorer="theirs")
    assert [score.value for score in theirs] == [0.25, 0.25]


def test_it_holds_what_the_filter_picks_and_the_viewer_may_read(
    supervisor, counselor, researcher, stranger, make_session, client_for
):
    own = make_session(supervisor, title="First")
    make_session(supervisor, title="Second")
    hidden = make_session(counselor, title="Not a trainee's")
    client = client_for(supervisor)

    assert titles(client.get(URL, {"q": "first"})) == ["First"]
    assert [event.target_id for event in AuditEvent.objects.filter(action="session.export")] == [
        str(own.pk)
    ]
    assert titles(client.get(URL)) == ["First", "Second"]
    hidden.shared_with.add(researcher)
    assert titles(client_for(researcher).get(URL, {"session": hidden.pk})) == [hidden.title]
    assert client.get(URL, {"session": hidden.pk}).status_code == 404
    assert client_for(stranger).get(URL, {"session": own.pk}).status_code == 404
    assert client_for(counselor).get(URL).status_code == 403


@pytest.mark.parametrize(("query", "status"), [({"session": "7"}, 404), ({"since": "soon"}, 400)])
def test_a_bad_query_is_refused(researcher, client_for, query, status):
    assert client_for(researcher).get(URL, query).status_code == status


def test_more_sessions_take_no_more_queries(researcher, make_session, client_for):
    client, counts = client_for(researcher), []
    for _ in range(2):
        for _ in range(3):
            make_session(researcher)
        with CaptureQueriesContext(connection) as queries:
            client.get(URL)
        counts.append(len(queries))
    assert counts[0] == counts[1]
