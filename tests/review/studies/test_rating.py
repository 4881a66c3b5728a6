"""A rater's work: consent, drafts, submitting and resuming."""

import threading

import pytest
from django.core.exceptions import ValidationError
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import resolve, reverse

from counseling.records.deleting import delete_sessions
from review.instruments.actions import save_instrument
from review.instruments.catalog import shipped_instrument
from review.instruments.files import validate
from review.models.studies import Assignment, Item, Rating
from review.studies import reads
from review.studies.actions import rating, running
from sage_web.accounts.models import AuditEvent
from tests.review.studies.conftest import changed

WHOLE = {"unit": "session"}
ALL_THREES = {f"answer-q{number}": 3 for number in range(1, 7)}


@pytest.fixture
def ana(client_for, experts):
    return client_for(experts[0])


@pytest.fixture
def first(make_study, experts, queue_of):
    return queue_of(experts[0], make_study(part=WHOLE))[0]


def draft_url(assignment_id):
    return reverse("review:rate_draft", args=[assignment_id])


def test_nothing_is_shown_or_stored_before_consent(
    make_study, ana, experts, queue_of, answer, submit
):
    first = queue_of(experts[0], make_study(part=WHOLE, consent="You may stop at any time."))[0]
    page = ana.get(first.get_absolute_url(), follow=True)
    assert "You may stop at any time." in page.text
    assert "Words" not in page.text
    assert answer(ana, first, q1=4).status_code == submit(ana, first).status_code == 400
    assert "Words" not in answer(ana, first, submit=True).text
    assert not Rating.objects.exists()
    assert "Words" in ana.post(reverse("review:queue", args=[first.rater_id]), follow=True).text


def test_a_draft_comes_back_after_signing_in_again(first, ana, client_for, experts, answer):
    answer(ana, first, q2=None, comment="Half a th")
    ana.logout()
    assert answer(ana, first, q1=2).url.startswith(reverse("accounts:login"))
    page = client_for(experts[0]).get(reverse("review:resume", args=[first.rater_id]), follow=True)
    assert page.context["form"].initial == {"q2": "__na__", "comment": "Half a th"}
    assert not Rating.objects.exists()


def test_a_laptop_opened_earlier_keeps_the_phones_answers(first, ana, answer):
    answer(ana, first, q3=4, q4=5, comment="From the phone")
    laptop = answer(ana, first, saw={}, q6=2).json()
    first.refresh_from_db()
    assert first.draft == {"q3": 4, "q4": 5, "q6": 2, "comment": "From the phone"}
    assert (laptop["fields"]["answer-q3"], laptop["clashes"]) == ("4", {})


def test_a_clash_holds_back_the_submission_and_keeps_both_texts(first, ana, answer, submit):
    answer(ana, first, comment="From the phone")
    reply = submit(ana, first, saw={}, comment="From the laptop").json()
    assert (reply["clashes"], "url" in reply) == ({"answer-comment": "From the phone"}, False)
    first.refresh_from_db()
    assert (first.draft["comment"], first.submissions) == ("From the phone\n\nFrom the laptop", 0)


def test_the_answer_to_a_submission_holds_the_next_item(make_study, ana, experts, queue_of, submit):
    queue = queue_of(experts[0], make_study())
    *onward, last = (submit(ana, duty).json() for duty in queue)
    for duty, shown in zip(queue[1:], onward, strict=True):
        assert shown["url"] == duty.get_absolute_url()
        assert f"{duty.item.part}</h1>" in shown["html"]
        assert "checked" not in shown["html"]
    assert "You have finished" in ana.get(last["url"]).text
    assert Rating.objects.count() == len(queue)
    assert AuditEvent.objects.filter(action="session.view_in_study").exists()
    back = ana.get(reverse("review:rate_previous", args=[queue[2].pk]), follow=True)
    assert "Item 2 of 13" in back.text


def test_a_submission_sent_again_does_nothing_even_after_a_lock(first, ana, researcher, submit):
    once = submit(ana, first, saw={}, q1=5).json()
    running.set_locked(actor=researcher, study=first.rater.study, locked=True)
    assert submit(ana, first, saw={}, q1=5).json()["url"] == once["url"]
    assert AuditEvent.objects.filter(action="study.rate").count() == 1


def test_an_incomplete_rating_is_kept_as_a_draft(first, ana, answer):
    reply = answer(ana, first, submit=True, q1=4).json()
    assert reply["errors"]["answer-q2"] == ["This question needs an answer."]
    assert answer(ana, first, q2=9).status_code == 400
    first.refresh_from_db()
    assert (first.draft, first.submissions) == ({"q1": 4}, 0)


def test_a_saved_change_to_a_submitted_item_is_in_the_results(first, ana, answer, submit, csv_of):
    submit(ana, first, q1=4)
    assert answer(ana, first, q1=1, comment="Second thoughts").json()["message"] == (
        "Saved and submitted"
    )
    assert csv_of(first.rater.study)[0]["value"] == "1"
    assert "Second thoughts" not in str(list(AuditEvent.objects.values()))


def test_a_change_that_leaves_an_item_incomplete_never_looks_finished(
    make_study, researcher, ana, experts, queue_of, answer, rate_all, lead, team
):
    content = shipped_instrument(team, "deepsage-dialogue").definition.model_dump()
    content["questions"][-1]["required"] = True
    save_instrument(actor=researcher, definition=validate(content))
    study = make_study(part=WHOLE, raters=experts[:1])
    rate_all(experts[0], study, lambda _: {"q1": 4, "comment": "Warm"})
    first = queue_of(experts[0], study)[0]
    assert "not submitted" in answer(ana, first, q1=1, comment="").json()["message"]
    assert Rating.objects.get(assignment=first).answers["q1"] == 4
    for page in (reverse("review:studies"), reverse("review:queue", args=[first.rater_id])):
        text = ana.get(page).text
        assert "Changes not submitted" in text
        assert "inished" not in text
    assert ana.get(reverse("review:resume", args=[first.rater_id])).url == first.get_absolute_url()
    warning = lead.post(reverse("review:study_lock", args=[study.pk]))
    assert "The changes that Ana Alder made to 1 item" in warning.text
    answer(ana, first, comment="Cold")
    assert Rating.objects.get(assignment=first).answers["q1"] == 1
    assert "Finished" in ana.get(reverse("review:studies")).text


def test_places_in_the_queue_close_up_after_a_deletion(
    make_study, ana, experts, queue_of, researcher
):
    queue = queue_of(experts[0], make_study(part=WHOLE))
    delete_sessions(actor=researcher, sessions=[queue[0].item.session])
    assert "Item 5 of 5" in ana.get(queue[-1].get_absolute_url()).text
    listing = ana.get(reverse("review:queue", args=[queue[0].rater_id])).text
    assert ("Item 1" in listing, "Item 6" in listing) == (True, False)


def test_a_first_rating_leaves_the_item_in_the_second_raters_queue(make_study, experts, rate_all):
    study = make_study(part=WHOLE)
    rate_all(experts[0], study)
    assert Assignment.objects.filter(rater__member=experts[1], submissions=0).count() == 6


def test_a_lock_that_lands_mid_request_wins(first, researcher, experts):
    fetched = reads.get_assignment(experts[0], first.pk)
    running.set_locked(actor=researcher, study=first.rater.study, locked=True)
    with pytest.raises(ValidationError, match="closed"):
        rating.submit_rating(actor=experts[0], assignment=fetched, answers={})
    assert not Rating.objects.exists()


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("per_item", [1, 2])
def test_concurrent_raters_neither_overfill_nor_lose_an_item(
    make_study, make_member, client_for, per_item
):
    raters = [make_member("expert") for _ in range(4)]
    study = make_study(part=WHOLE | {"raters_per_item": per_item}, raters=raters)
    form = changed(ALL_THREES) | {"action": "submit"}
    tabs = [(client_for(place.member), place) for place in study.raters.all() for _ in range(2)]
    start = threading.Barrier(len(tabs))

    def work(client, place):
        start.wait()
        try:
            address = client.get(reverse("review:resume", args=[place.pk])).url
            while duty := resolve(address).kwargs.get("assignment_id"):
                address = client.post(draft_url(duty), form).json()["url"]
        finally:
            connection.close()

    threads = [threading.Thread(target=work, args=tab) for tab in tabs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    filled = [Rating.objects.filter(assignment__item=item).count() for item in Item.objects.all()]
    assert filled == [per_item] * 6


def test_saving_and_the_next_item_take_few_queries_and_scan_no_table(first, ana):
    address = draft_url(first.pk)
    ana.post(address)  # renews the login, which happens once a minute
    for most, request in [
        (7, lambda: ana.post(address, changed({"answer-q1": 3}))),
        (10, lambda: ana.get(first.get_absolute_url())),  # two are the audit log's
        (15, lambda: ana.post(address, changed(ALL_THREES) | {"action": "submit"})),
    ]:
        with CaptureQueriesContext(connection) as captured:
            assert request().status_code == 200
        queries = [query["sql"] for query in captured if "SAVEPOINT" not in query["sql"]]
        assert len(queries) <= most, "\n".join(sql[:150] for sql in queries)
        # PostgreSQL rightly scans a table as small as these, so only SQLite's plans say anything.
        for sql in queries if connection.vendor == "sqlite" else []:
            plan = connection.cursor().execute(f"EXPLAIN QUERY PLAN {sql}").fetchall()
            assert [step for *_, step in plan if step.startswith("SCAN review_")] == []
