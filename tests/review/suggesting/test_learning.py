"""A team teaches a model its code set, checks the suggestions, and deletes what it learned from."""

import json
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from counseling.records.deleting import delete_sessions
from review.annotating.actions import set_code
from review.coders.coder import Guess
from review.coders.skills import SKILLS
from review.correcting.editor import editing
from review.importing.export import export_sessions
from review.instruments.catalog import shipped_instrument
from review.models.annotations import Annotation
from review.models.suggestions import LearnedCoder, Suggestion
from review.suggesting import learning
from review.suggesting.storing import store_guesses, suggest_missing
from sage_web.jobs.models import Job
from tests.review.suggesting.conftest import SAID

pytestmark = pytest.mark.usefixtures("quick_encoders")

SLUG = "therapist-intentions"


@pytest.fixture
def teach(client_for, supervisor, run_jobs):
    def press(**chosen):
        client = client_for(supervisor)
        for _ in range(2):  # a double click
            client.post(reverse("review:coder_teach"), chosen or {"slug": SLUG})
        run_jobs()
        suggest_missing()
        return client.get(reverse("review:coders")).text

    return press


@pytest.fixture
def fresh(make_coded, supervisor, counselor, teach):
    """An uncoded session, once a model has learned from four that two people coded."""
    for _ in range(4):
        make_coded(supervisor, counselor)
    session = make_coded()
    teach()
    return session


def suggested(session, slug=SLUG):
    return Suggestion.objects.filter(turn__session=session, code_set=slug).exclude(code="")


def test_it_learns_once_reports_beside_the_people_and_codes_new_sessions(fresh):
    assert Job.objects.get().state == "done"
    assert [SAID[each.code] in each.turn.text for each in suggested(fresh)] == [True] * 12
    [row] = LearnedCoder.objects.get().accuracy
    assert (row["speaker"], row["turns"], row["shared_turns"]) == ("counselor", 48, 48)
    assert row["with_people"]["value"] == row["between_people"]["value"] == 1


def test_codes_that_the_words_cannot_explain_get_no_credit(make_coded, supervisor, teach):
    for code in [*SAID] * 2:
        Annotation.objects.filter(turn__session=make_coded(supervisor)).update(code=code)
    assert "No turn has two coders" in teach()
    assert LearnedCoder.objects.get().accuracy[0]["with_people"]["value"] < 0.1


def test_a_set_that_most_turns_lack_is_suggested_only_where_it_applies(
    make_coded, supervisor, teach
):
    for _ in range(4):
        make_coded(supervisor)
    Annotation.objects.exclude(code="Hope").delete()
    session = make_coded()
    teach()
    assert [SAID["Hope"] in each.turn.text for each in suggested(session)] == [True] * 4


def test_too_few_sessions_are_refused(make_coded, supervisor, teach):
    make_coded(supervisor)
    assert "Code at least 3 sessions" in teach()
    assert not Job.objects.exists()


def test_an_imported_column_becomes_a_code_set(make_coded, teach, team):
    for _ in range(3):
        make_coded(None, instrument=None, code_set="behaviour", coder="A")
    session = make_coded()
    teach(imported="behaviour")
    instrument = team.instruments.get(title="behaviour")
    assert {(c.label, c.role) for c in instrument.definition.codes} == {
        (c, "counselor") for c in SAID
    }
    assert suggested(session, instrument.slug).count() == 12


def test_suggestions_are_hidden_from_whoever_codes_independently(fresh, supervisor, client_for):
    def shown(**query):
        page = client_for(supervisor).get(fresh.get_absolute_url(), query).text
        return page.count("Suggested: Hope")

    assert (shown(), shown(codes=SLUG), shown(codes=SLUG, suggested=1)) == (4, 0, 4)
    assert shown(codes="cognitive-distortions", suggested=1) == 0


def test_an_accepted_one_says_so_and_counts_in_no_agreement(
    fresh, supervisor, counselor, client_for, intentions, teach
):
    client, queue = client_for(supervisor), reverse("review:uncertain", args=[SLUG])
    first, *rest = client.get(queue).context["suggestions"]
    assert [each.confidence for each in rest] == sorted(each.confidence for each in rest)
    assert (first.confidence <= rest[0].confidence, len(rest)) == (True, 11)
    before = client.get(reverse("review:coder_agreement")).context["report"].overall
    given = {"instrument": intentions.pk, "label": first.code, "on": "true", "accepted": "true"}
    client.post(reverse("review:code", args=[fresh.pk, first.turn.position]), given)
    assert first not in client.get(queue).context["suggestions"]
    assert client.get(reverse("review:coder_agreement")).context["report"].overall == before
    line = json.loads(
        export_sessions(actor=supervisor, sessions=counselor.sessions.filter(pk=fresh.pk))
    )
    notes = [note for turn in line["turns"] for note in turn.get("annotations", [])]
    assert [(note["code"], note["from_suggestion"]) for note in notes] == [(first.code, True)]
    teach()
    assert LearnedCoder.objects.get().accuracy[0]["turns"] == 48


def test_deleting_a_session_retires_what_was_learned_from_it(
    fresh, researcher, client_for, make_coded
):
    delete_sessions(actor=researcher, sessions=[make_coded()])
    assert LearnedCoder.objects.get().is_at_work
    delete_sessions(actor=researcher, sessions=LearnedCoder.objects.get().sessions.all()[:1])
    suggest_missing()
    assert LearnedCoder.objects.get().weights is None
    assert not Suggestion.objects.filter(code_set=SLUG).exists()
    assert "was retired" in client_for(researcher).get(reverse("review:coders")).text


def test_nothing_is_kept_of_a_session_that_goes_while_it_learns(
    make_coded, supervisor, researcher, teach, monkeypatch
):
    sessions, learn = [make_coded(supervisor) for _ in range(4)], learning.learn

    def meanwhile(*args):
        delete_sessions(actor=researcher, sessions=sessions[:1])
        return learn(*args)

    monkeypatch.setattr(learning, "learn", meanwhile)
    assert "A session was deleted" in teach()
    assert LearnedCoder.objects.get().weights is None


def test_a_corrected_turn_is_coded_again_once_the_correcting_has_stopped(fresh, counselor):
    turn = suggested(fresh).filter(code="Hope").first().turn
    with editing(counselor, fresh) as editor:
        editor.reword(turn, "When did it start?")
    suggest_missing()
    assert not turn.suggestions.exists()
    fresh.corrections.update(at=timezone.now() - timedelta(minutes=3))
    suggest_missing()
    assert turn.suggestions.get(code_set=SLUG).code == "Get information"


def test_a_few_checked_skills_add_to_the_built_in_ones(make_coded, supervisor, teach, team):
    skills = shipped_instrument(team, SKILLS)
    for session in [make_coded() for _ in range(3)]:
        set_code(actor=supervisor, turn=session.turns.first(), instrument=skills, label="Other")
    teach(slug=SKILLS)
    assert suggested(session, SKILLS).filter(coder__isnull=False).count() == 24
    assert [row["turns"] for row in LearnedCoder.objects.get().accuracy] == [3]


def test_guesses_are_dropped_if_their_coder_was_retired_while_it_read(make_session, counselor):
    turns, guesses = list(make_session(counselor).turns.all()), {0: Guess("Hope", 0.9)}
    coder = counselor.team.coders.create(code_set=SLUG, weights=b"w", learned_at=timezone.now())
    store_guesses(turns, guesses, SLUG, coder)
    assert Suggestion.objects.filter(code="Hope").delete()[0] == 1
    LearnedCoder.objects.update(weights=None)
    store_guesses(turns, guesses, SLUG, coder)
    assert not Suggestion.objects.filter(code="Hope").exists()
