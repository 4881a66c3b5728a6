"""What a correction may not take away: risk flags, evidence, and the text that raters saw."""

import json
from uuid import uuid4

import pytest
from django.urls import reverse

from counseling import rescoring
from counseling.models import Score, Turn
from counseling.tasks import score_missing
from review.annotating.actions import write_note
from review.calibrating.marking import set_mark
from review.instruments.catalog import shipped_instrument
from review.models.studies import Item, Part
from review.studies import judging, validity
from review.studies.actions import drafting, rating
from review.supervision.actions import release, save_assessment
from tests.review.correcting.conftest import TEXTS


def flags(session):
    found = Score.objects.filter(turn__session=session, kind="risk")
    return dict(found.values_list("turn__position", "risks"))


def test_changed_turns_are_scored_again_and_no_flag_goes(session, tab, scripted):
    tab().retype(2, "end it", "self_harm")
    score_missing()
    assert flags(session) == {2: ["self_harm"], 4: []}
    tab().retype(2, "self_harm", "rest")
    tab().retype(4, "Okay", "abuse")
    tab().recast(3, "client")
    assert flags(session) == {2: ["self_harm"]}
    score_missing()
    assert flags(session) == {2: ["self_harm"], 3: [], 4: ["abuse"]}
    tab().remove(4)
    tab().join(3)
    tab().join(2)  # into the counselor's turn, which no screen reads
    score_missing()
    assert flags(session) == {1: ["self_harm", "abuse"]}
    assert not Score.objects.filter(kind="distress").exists()


def test_a_score_of_words_that_changed_meanwhile_is_dropped(session, tab, scripted, monkeypatch):
    def screen_while_correcting(texts, screen=rescoring.screen):
        tab().retype(2, "end it", "self_harm")
        tab().join(4)
        return screen(texts)

    with monkeypatch.context() as patch:
        patch.setattr(rescoring, "screen", screen_while_correcting)
        for batch in rescoring.screening_batches(Turn.objects.all()):
            batch()
    assert flags(session) == {}
    score_missing()
    assert flags(session) == {2: ["self_harm"]}


def test_only_a_supervisor_changes_a_turn_with_a_confirmed_risk(
    session, supervisor, tab, texts, client_for, take_back
):
    tab().retype(2, "sleep", "rest")
    set_mark(actor=supervisor, turn=session.turns.get(position=2), subject="self_harm", holds=True)
    before, trainee = texts(), tab()
    for answer in (
        trainee.retype(2, "end", "mend"),
        trainee.split(2, "and"),
        trainee.join(2),
        trainee.join(3),
        trainee.remove(2),
        trainee.recast(2, "counselor"),
        take_back(session.corrections.get()),
    ):
        assert (answer.status_code, "confirmed a risk" in answer.text) == (403, True)
    url = reverse("review:correct_speakers", args=[session.pk], query={"revision": 1})
    swap = {"role-0": "client", "role-1": "counselor"}
    assert "1 turn stayed" in client_for(session.owner).post(url, swap, follow=True).text
    assert (texts(), session.turns.get(position=2).role) == (before, "client")

    tab(supervisor).split(2, "and")
    tab(supervisor).join(2)
    confirmed = session.turns.filter(marks__holds=True, marks__author=supervisor)
    assert [turn.position for turn in confirmed] == [1, 2]


def test_feedback_shows_a_change_to_its_words_and_a_release_settles_its_evidence(
    session, supervisor, tab, client_for
):
    scale = shipped_instrument(session.team, "cbt-competence")
    key, turn = scale.definition.likerts[0].key, session.turns.get(position=3)
    write_note(actor=supervisor, turn=turn, note_id=uuid4(), span=(11, 27), text="Dismissive")
    score = {"instrument": scale, "answers": {key: 1}, "evidence": {key: [3]}, "finish": True}
    save_assessment(actor=supervisor, session=session, **score)
    assert tab().retype(3, "just get over it", "rest").status_code == 200  # or she would know of it
    page = client_for(supervisor).get(reverse("review:feedback", args=[session.pk])).text
    assert "It was written on <q>just get over it</q>" in page
    assert f'/corrections/?turn={turn.pk}">Corrected since it was cited' in page
    redact = reverse("review:redact", args=[session.pk])
    assert client_for(session.owner).get(redact).status_code == 403
    release(actor=supervisor, session=session)
    assert "evidence in a released score" in tab().remove(3).text


def test_a_study_keeps_the_text_that_it_opened_on(
    session, researcher, expert, tab, client_for, scripted
):
    session.shared_with.add(researcher)

    def opened():
        score_missing()
        study = drafting.create_study(
            actor=researcher, title="A study", preset="own", sessions=[session], raters=[expert]
        )
        instrument = shipped_instrument(study.team, "deepsage-intensity")
        part = Part(study=study, title="Pairs", instrument=instrument, unit="pair", excerpt_turns=2)
        drafting.save_part(actor=researcher, part=part)
        study.consent = ""
        drafting.save_settings(actor=researcher, study=study)
        drafting.open_study(actor=researcher, study=study)
        duty = study.raters.get().assignments.get()
        answers = {question.key: 2 for question in instrument.definition.likerts}
        rating.submit_rating(actor=expert, assignment=duty, answers=answers)
        return study

    def shown(study):
        item, lead = Item.objects.get(part__study=study), client_for(researcher)
        archive = lead.get(reverse("review:study_export", args=[study.pk, "jsonl"])).text
        decide = reverse("review:study_item", args=[study.pk, item.part_id, item.number])
        [pairs] = validity.study_validity(study)
        return [
            client_for(expert).get(item.assignments.get().get_absolute_url()).context["passages"],
            lead.get(decide).context["passages"],
            judging._task(judging.Judge(study=study), item).prompt,
            json.loads(archive.splitlines()[0])["turns"],
            [column.values for column in pairs.columns],
        ]

    first = opened()
    before = shown(first)
    assert all(before)
    tab().split(1, "Not")
    tab().recast(2, "client")
    second = opened()
    between = shown(second)
    tab().retype(3, "sleep", "rest")
    tab().join(5)
    assert (shown(first), shown(second)) == (before, between)
    assert [turn["text"] for turn in before[3]] == TEXTS
    assert len(between[3]) == len(TEXTS) + 1


@pytest.mark.parametrize(
    "fields", [{"source": "chat"}, {"source": "simulated"}, {"client_key": "x"}]
)
def test_only_an_upload_can_be_corrected(fields, make_session, researcher, tab):
    assert tab(researcher, make_session(researcher, **fields)).join(2).status_code == 403


def test_a_confirmed_risk_outlasts_a_join_with_a_false_alarm(session, supervisor, tab):
    for turn, holds in zip(session.turns.all(), (False, True), strict=False):
        turn.marks.create(author=supervisor, subject="self_harm", holds=holds)
    tab(supervisor).join(2)
    assert [mark.holds for mark in session.turns.get(position=1).marks.all()] == [True]
