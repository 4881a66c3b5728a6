"""Adjudicating, locking and deleting."""

import pytest
from django.urls import reverse

from counseling.records.deleting import delete_sessions
from review.models.studies import Adjudication, Item, Rating, Study
from review.studies.methods import changes_since_opening

WHOLE = {"unit": "session"}


@pytest.fixture
def disputed(make_study, experts, rate_all):
    study = make_study(part=WHOLE)
    rate_all(experts[0], study, lambda _: {"q3": "__na__"})
    rate_all(experts[1], study, lambda d: {"q1": 5, "q2": 2} if d.item.number == 2 else {})
    return study


def listing(study):
    return reverse("review:study_disagreements", args=[study.pk])


def test_adjudication_stands_beside_the_ratings(disputed, lead, decide, csv_of):
    listed = [(d.unit, d.variable.key, d.gap) for d in lead.get(listing(disputed)).context["page"]]
    assert listed == [("P1-002", "q1", 4), ("P1-002", "q2", 1)]

    before = list(Rating.objects.values())
    assert "not decided" in decide(disputed, 2, {"0-q1-reason": "Discussed"}).json()["message"]
    assert "0 of 2 decided" in lead.get(listing(disputed)).text
    assert decide(disputed, 2, {"0-q1-value": 9}).status_code == 400
    decide(disputed, 2, {"0-q1-value": 4})
    assert "1 of 2 decided" in lead.get(listing(disputed)).text
    assert list(Rating.objects.values()) == before
    decided = sorted((r["value"], r["adjudicated"]) for r in csv_of(disputed) if r["adjudicated"])
    assert decided == [("1", "4"), ("5", "4")]
    was = {"0-q1-value": 4, "0-q1-reason": "Discussed"}
    decide(disputed, 2, dict.fromkeys(was, ""), was)
    assert not Adjudication.objects.exists()


def test_decisions_from_two_tabs_all_stay(disputed, decide):
    decide(disputed, 2, {"0-q1-value": 4, "0-q1-reason": "Discussed"})
    decide(disputed, 2, {"0-q2-value": 2, "0-q1-reason": "Checked the manual"})
    assert set(Adjudication.objects.values_list("question", "value", "reason")) == {
        ("q1", 4, "Discussed\n\nChecked the manual"),
        ("q2", 2, ""),
    }


@pytest.mark.parametrize(("again", "note"), [(1, "no longer disagree"), (3, "Rated again since")])
def test_a_decision_is_the_same_everywhere_after_a_rater_changes_their_answer(
    disputed, lead, decide, experts, client_for, answer, csv_of, again, note
):
    decide(disputed, 2, {"0-q1-value": 4, "0-q1-reason": "Discussed"})
    item = Item.objects.get(number=2)
    answer(client_for(experts[1]), item.assignments.get(rater__member=experts[1]), q1=again)
    page = lead.get(reverse("review:study_item", args=[disputed.pk, item.part_id, 2])).text
    assert note in page
    assert "Discussed" in page
    rows = lead.get(listing(disputed)).context["page"]
    assert [(row.decision, note in row.since) for row in rows if row.decision] == [("Agree", True)]
    assert [r["adjudicated"] for r in csv_of(disputed) if r["adjudicated"]] == ["4", "4"]
    [told] = changes_since_opening(disputed)
    assert "settled 1 disagreement (raters have since changed their answers in 1)" in told


def test_a_locked_study_takes_no_write_until_unlocked(
    disputed, lead, experts, queue_of, client_for, answer, decide
):
    lock = reverse("review:study_lock", args=[disputed.pk])
    lead.post(lock)
    ana, first = client_for(experts[0]), queue_of(experts[0], disputed)[0]
    replace = reverse("review:study_replace", args=[disputed.pk, first.rater_id])
    for refused in (
        answer(ana, first, comment="Too late"),
        decide(disputed, 2, {"0-q1-value": 3}),
        lead.post(replace, {"confirmed": ""}, follow=True),
    ):
        assert "is locked" in refused.text
    assert not Adjudication.objects.exists()
    lead.post(lock, {"unlock": ""})
    assert answer(ana, first, comment="In time").status_code == 200


def test_lock_first_says_what_is_not_submitted(
    make_study, lead, experts, rate_all, queue_of, client_for, answer
):
    study = make_study(part=WHOLE)
    rate_all(experts[0], study)
    rate_all(experts[1], study, count=4)
    answer(client_for(experts[1]), queue_of(experts[1], study)[4], q1=2)
    lock = reverse("review:study_lock", args=[study.pk])
    assert "2 items that Ben Birch has not submitted, 1 of them begun" in lead.post(lock).text
    assert Study.objects.get().state == "open"
    lead.post(lock, {"confirmed": ""})
    assert Study.objects.get().state == "locked"


def test_a_rater_who_loses_the_role_is_marked(make_study, lead, experts):
    study = make_study()
    assert "No longer" not in lead.get(study.get_absolute_url()).text
    experts[0].set_roles(["counselor"])
    experts[0].save()
    assert "No longer has a role that rates" in lead.get(study.get_absolute_url()).text


def test_only_a_study_without_ratings_can_be_deleted(make_study, lead, experts, rate_all):
    unrated, rated = make_study(), make_study()
    rate_all(experts[0], rated, count=1)
    for study in (unrated, rated):
        lead.post(reverse("review:study_delete", args=[study.pk]))
    assert list(Study.objects.all()) == [rated]


def test_deleting_a_session_takes_its_items_and_leaves_the_study_working(
    make_study, sessions, lead, experts, rate_all
):
    study = make_study()
    rate_all(experts[0], study)
    delete_sessions(actor=study.owner, sessions=sessions[:1])
    assert Item.objects.count() == 1 + 5 + 5
    rate_all(experts[1], study)
    assert (
        "10 ratings of 5 items" in lead.get(reverse("review:study_results", args=[study.pk])).text
    )
    [told] = changes_since_opening(study)
    assert "deleting 1 session removed 2 items" in told


def test_a_deletion_recounts_a_study_that_never_knew_its_size(make_study, sessions):
    study = make_study(part=WHOLE)
    Study.objects.update(sessions_at_opening=None)
    delete_sessions(actor=study.owner, sessions=sessions[:2])
    assert [rater.waiting for rater in study.raters.all()] == [4, 4]
