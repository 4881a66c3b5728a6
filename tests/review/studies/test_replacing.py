"""A rater leaves, others take over, and the rater comes back."""

from collections import Counter
from random import Random

import pytest
from django.urls import reverse

from review.models.studies import Assignment, Item, Rater, Rating
from review.studies.actions import rating
from review.studies.actions.replacing import reinstate_rater, replace_rater
from review.studies.handover import possible_successors

WHOLE = {"unit": "session"}


def address(study, leaver):
    return reverse("review:study_replace", args=[study.pk, study.raters.get(member=leaver).pk])


@pytest.fixture
def replace(lead):
    def post(study, leaver, *successors, keep, button="confirmed"):
        form = {"successors": [s.pk for s in successors], "keep_ratings": keep, button: ""}
        return lead.post(address(study, leaver), form, follow=True)

    return post


def raters_per_item():
    duties = Assignment.objects.counted().filter(
        item__is_practice=False, item__session__isnull=False
    )
    held = Counter(duties.values_list("item", flat=True))
    return [held[item.pk] for item in Item.objects.filter(is_practice=False).exclude(session=None)]


@pytest.mark.parametrize(("keep", "left_to_do"), [(True, 11), (False, 13)])
def test_a_newcomer_leaves_every_item_with_its_two_ratings(
    make_study,
    experts,
    expert,
    replace,
    rate_all,
    queue_of,
    client_for,
    csv_of,
    lead,
    keep,
    left_to_do,
):
    study = make_study()
    rate_all(experts[0], study, count=3)
    unfinished = queue_of(experts[0], study)[3]
    replace(study, experts[0], expert, keep=keep)
    assert client_for(experts[0]).get(unfinished.get_absolute_url()).status_code == 404
    queue = queue_of(expert, study)
    assert len(queue) == left_to_do
    assert [duty.item.part.number for duty in queue] == sorted(d.item.part.number for d in queue)
    rate_all(expert, study)
    rate_all(experts[1], study)
    rows = Counter(row["item"] for row in csv_of(study) if row["question"] in ("q1", "later"))
    assert list(rows.values()) == [2] * 12
    total = 27 if keep else 26  # a rater who is kept also keeps their background
    assert f"{total} of {total} ratings in" in lead.get(reverse("review:studies")).text
    assert Rating.objects.filter(assignment__rater__member=experts[0]).count() == 3


def test_it_asks_first_and_says_what_would_happen(make_study, experts, expert, replace, rate_all):
    study = make_study(part=WHOLE)
    rate_all(experts[0], study, count=2)
    asked = replace(study, experts[0], expert, keep=True, button="continue").text
    assert f"{expert} gets 4 of their items" in asked
    assert (
        "6 items will lack a rating"
        in replace(study, experts[0], experts[1], keep=False, button="continue").text
    )
    assert [rater.state for rater in Rater.objects.all()] == ["active", "active"]


def test_ratings_set_aside_later_are_reassigned_to_whoever_took_over(
    make_study, experts, expert, replace, rate_all, lead, queue_of
):
    study = make_study(part=WHOLE)
    rate_all(experts[0], study, count=2)
    replace(study, experts[0], expert, keep=True)
    assert lead.get(address(study, experts[0])).context["form"]["successors"].value() == [expert.pk]
    replace(study, experts[0], expert, keep=False)
    assert len(queue_of(expert, study)) == 6
    assert raters_per_item() == [2] * 6


def test_items_without_a_rater_are_shown_until_they_are_reassigned(
    make_study, experts, expert, replace, rate_all, lead
):
    study = make_study(part=WHOLE)
    rate_all(experts[1], study)
    assert "Nobody has to give 6 of the planned" in replace(study, experts[0], keep=False).text
    assert "6 of 12 ratings in" in lead.get(reverse("review:studies")).text
    assert "6 planned ratings" in lead.post(reverse("review:study_lock", args=[study.pk])).text
    assert "Nobody has to give" not in replace(study, experts[0], expert, keep=False).text


def test_the_studys_other_raters_share_the_items(make_study, experts, expert, replace, queue_of):
    study = make_study(part=WHOLE | {"raters_per_item": 1}, raters=[*experts, expert])
    replace(study, expert, *experts, keep=True)
    assert [len(queue_of(member, study)) for member in experts] == [3, 3]
    assert raters_per_item() == [1] * 6


def test_someone_who_has_seen_the_results_cannot_take_over(
    make_study, experts, researcher, replace, lead
):
    study = make_study(part=WHOLE)
    lead.get(reverse("review:study_results", args=[study.pk]))
    assert "Select a valid choice" in replace(study, experts[0], researcher, keep=True).text


@pytest.mark.parametrize("keep", [True, False])
def test_undo_puts_everything_back(
    make_study, experts, expert, replace, rate_all, lead, queue_of, client_for, answer, keep
):
    study = make_study()
    rate_all(experts[0], study, count=3)
    answer(client_for(experts[0]), queue_of(experts[0], study)[3], comment="Half a th")
    before = [list(model.objects.order_by("pk").values()) for model in (Rater, Assignment)]
    replace(study, experts[0], expert, keep=keep)
    lead.post(address(study, experts[0]), {"undo": ""})
    assert [list(model.objects.order_by("pk").values()) for model in (Rater, Assignment)] == before


def test_undo_leaves_a_successor_what_they_have_begun(
    make_study, experts, expert, replace, rate_all, lead, queue_of, client_for, answer
):
    study = make_study(part=WHOLE)
    replace(study, experts[0], expert, keep=True)
    rate_all(expert, study, count=1)
    answer(client_for(expert), queue_of(expert, study)[1], comment="Half a th")
    lead.post(address(study, experts[0]), {"undo": ""})
    assert [len(queue_of(member, study)) for member in (expert, experts[0])] == [2, 4]
    assert raters_per_item() == [2] * 6


@pytest.mark.parametrize("seed", range(4))
def test_no_order_of_comings_and_goings_loses_a_rating_or_an_item(
    make_study, make_member, researcher, seed
):
    rng, given = Random(seed), 0
    members = [make_member("expert") for _ in range(6)]
    study = make_study(part=WHOLE | {"raters_per_item": 2}, raters=members[:3])
    for _ in range(15):
        rater = rng.choice(study.raters.all())
        if rater.state == "active" and rng.random() < 0.5:
            for duty in rater.assignments.filter(submissions=0).order_by("order")[:2]:
                rating.submit_rating(actor=rater.member, assignment=duty, answers={"q1": 3})
                given += 1
        elif rater.state != "active" and rng.random() < 0.5:
            reinstate_rater(actor=researcher, rater=rater)
        else:
            successors = [m for m in members if m in possible_successors(rater)][: rng.randrange(3)]
            keep = rng.random() < 0.5
            replace_rater(actor=researcher, rater=rater, successors=successors, keep_ratings=keep)
    for rater in study.raters.exclude(state="active"):
        reinstate_rater(actor=researcher, rater=rater)
    assert Rating.objects.count() == given
    assert min(raters_per_item()) >= 2
    for item, count in zip(Item.objects.all(), raters_per_item(), strict=True):
        assert count == 2 or not item.assignments.not_begun().exclude(taken_from=None).exists()


def test_a_rater_comes_back_to_an_item_that_was_handed_on_twice(
    make_study, experts, make_member, replace, rate_all, lead
):
    study, leaver = make_study(part=WHOLE), experts[0]
    first, second = make_member("expert"), make_member("expert")
    replace(study, leaver, first, keep=True)
    replace(study, first, keep=True)
    replace(study, leaver, second, keep=True)
    rate_all(second, study, count=1)
    lead.post(address(study, leaver), {"undo": ""})
    replace(study, leaver, keep=True)
    lead.post(address(study, leaver), {"undo": ""})
    assert raters_per_item() == [2] * 6
