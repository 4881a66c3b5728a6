"""A rater's work: consent, drafts, submitting and resuming."""

import threading

import pytest
from django.core.exceptions import ValidationError
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from review.models.studies import Assignment, Item, Rating
from review.studies import reads
from review.studies.actions import rating, running
from sage_web.accounts.models import AuditEvent

WHOLE = {"unit": "session"}


@pytest.fixture
def ana(client_for, experts):
    return client_for(experts[0])


def draft_url(assignment):
    return reverse("review:rate_draft", args=[assignment.pk])


def submit_url(assignment):
    return reverse("review:rate_submit", args=[assignment.pk])


def test_nothing_is_shown_or_stored_before_consent(make_study, ana, experts, queue_of, answers_for):
    first = queue_of(experts[0], make_study(part=WHOLE, consent="You may stop at any time."))[0]
    page = ana.get(first.get_absolute_url(), follow=True)
    assert "You may stop at any time." in page.text
    assert "Words" not in page.text
    ana.post(first.get_absolute_url(), answers_for(first))
    for url in (draft_url(first), submit_url(first)):
        assert ana.post(url, answers_for(first)).status_code == 400
    assert ana.post(submit_url(first), {"after": 0}).status_code == 400
    assert not Rating.objects.exists()
    assert "Words" in ana.post(reverse("review:queue", args=[first.rater_id]), follow=True).text


def test_a_draft_comes_back_after_signing_in_again(make_study, ana, client_for, experts, queue_of):
    first = queue_of(experts[0], make_study(part=WHOLE))[0]
    typed = {"after": 0, "answer-q2": "__na__", "answer-comment": "Half a th"}
    assert ana.post(draft_url(first), typed).status_code == 204
    ana.logout()
    assert ana.post(draft_url(first), typed).url.startswith(reverse("accounts:login"))
    page = client_for(experts[0]).get(reverse("review:resume", args=[first.rater_id]), follow=True)
    assert page.context["form"].initial == {"q2": "__na__", "comment": "Half a th"}
    assert not Rating.objects.exists()


def test_submitting_leads_through_the_queue_in_order(
    make_study, ana, experts, queue_of, answers_for
):
    queue = queue_of(experts[0], make_study())
    following = [duty.get_absolute_url() for duty in queue[1:]]
    following.append(reverse("review:queue", args=[queue[0].rater_id]))
    assert [ana.post(d.get_absolute_url(), answers_for(d)).url for d in queue] == following
    back = ana.get(reverse("review:rate_previous", args=[queue[2].pk]), follow=True)
    assert "Item 2 of 13" in back.text
    assert "You have finished" in ana.get(following[-1]).text


def test_the_answer_to_a_submission_holds_the_next_item(
    make_study, ana, experts, queue_of, answers_for
):
    queue = queue_of(experts[0], make_study())
    *onward, last = (ana.post(submit_url(d), answers_for(d)).json() for d in queue)
    for duty, shown in zip(queue[1:], onward, strict=True):
        assert shown["url"] == duty.get_absolute_url()
        assert f"{duty.item.part}</h1>" in shown["html"]
        assert "checked" not in shown["html"]
    assert last == {"url": reverse("review:queue", args=[queue[0].rater_id])}
    assert Rating.objects.count() == len(queue)
    assert AuditEvent.objects.filter(action="session.view_in_study").exists()


def test_a_submission_can_be_sent_again_but_not_from_an_old_page(
    make_study, ana, experts, queue_of, answers_for
):
    first = queue_of(experts[0], make_study(part=WHOLE))[0]
    once, again = (ana.post(submit_url(first), answers_for(first, q1=5)) for _ in range(2))
    assert again.json()["url"] == once.json()["url"]
    old = ana.post(submit_url(first), answers_for(first, q1=2))
    assert (old.status_code, "Reload" in old.text) == (400, True)
    assert Rating.objects.get().answers["q1"] == 5
    assert AuditEvent.objects.filter(action="study.rate").count() == 1


def test_an_incomplete_rating_is_kept_as_a_draft(make_study, ana, experts, queue_of):
    first = queue_of(experts[0], make_study(part=WHOLE))[0]
    page = ana.post(first.get_absolute_url(), {"after": 0, "answer-q1": 4, "answer-q2": 9})
    assert "This question needs an answer" in page.text
    first.refresh_from_db()
    assert (first.draft, first.submissions) == ({"q1": 4}, 0)


def test_a_late_draft_cannot_undo_a_submission(make_study, ana, experts, queue_of, answers_for):
    first = queue_of(experts[0], make_study(part=WHOLE))[0]
    ana.post(first.get_absolute_url(), answers_for(first, q1=5))
    late = ana.post(draft_url(first), answers_for(first, q1=2))
    assert (late.status_code, "Reload" in late.text) == (400, True)
    assert ana.get(first.get_absolute_url()).context["form"].initial["q1"] == "5"


def test_an_edit_counts_only_once_submitted(make_study, ana, experts, queue_of, answers_for):
    first = queue_of(experts[0], make_study(part=WHOLE))[0]
    ana.post(first.get_absolute_url(), answers_for(first, q1=5))
    first.refresh_from_db()
    ana.post(draft_url(first), answers_for(first, q1=2, comment="Second thoughts"))
    assert Rating.objects.get().answers["q1"] == 5
    assert "Changes not submitted" in ana.get(reverse("review:queue", args=[first.rater_id])).text
    ana.post(first.get_absolute_url(), answers_for(first, q1=2, comment="Second thoughts"))
    assert Rating.objects.get().answers["q1"] == 2
    assert "Second thoughts" not in str(list(AuditEvent.objects.values()))


def test_a_first_rating_leaves_the_item_in_the_second_raters_queue(make_study, experts, rate_all):
    study = make_study(part=WHOLE)
    rate_all(experts[0], study)
    assert Assignment.objects.filter(rater__member=experts[1], submissions=0).count() == 6


def test_a_lock_that_lands_mid_request_wins(make_study, researcher, experts, queue_of):
    study = make_study(part=WHOLE)
    fetched = reads.get_assignment(experts[0], queue_of(experts[0], study)[0].pk)
    running.set_locked(actor=researcher, study=study, locked=True)
    with pytest.raises(ValidationError, match="closed"):
        rating.submit_rating(actor=experts[0], assignment=fetched, answers={})
    assert not Rating.objects.exists()


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("per_item", [1, 2])
def test_concurrent_raters_neither_overfill_nor_lose_an_item(
    make_study, make_member, client_for, answers_for, per_item
):
    raters = [make_member("expert") for _ in range(4)]
    study = make_study(part=WHOLE | {"raters_per_item": per_item}, raters=raters)
    form = answers_for(Assignment.objects.first())
    tabs = [(client_for(place.member), place) for place in study.raters.all() for _ in range(2)]
    start = threading.Barrier(len(tabs))

    def work(client, place):
        start.wait()
        try:
            address = client.get(reverse("review:resume", args=[place.pk])).url
            while "/rate/" in address:
                address = client.post(address, form).url
        finally:
            connection.close()

    threads = [threading.Thread(target=work, args=tab) for tab in tabs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    filled = [Rating.objects.filter(assignment__item=item).count() for item in Item.objects.all()]
    assert filled == [per_item] * 6


def test_saving_and_the_next_item_take_few_queries_and_scan_no_table(
    make_study, ana, experts, queue_of, answers_for
):
    first, second, *_ = queue_of(experts[0], make_study(part=WHOLE))
    form = answers_for(first)
    ana.post(draft_url(first), form)  # renews the login, which happens once a minute
    for most, request in [
        (5, lambda: ana.post(draft_url(first), form)),
        (8, lambda: ana.post(first.get_absolute_url(), form)),
        (9, lambda: ana.get(first.get_absolute_url())),  # two are the audit log's
        (12, lambda: ana.post(submit_url(second), form)),
    ]:
        with CaptureQueriesContext(connection) as captured:
            assert request().status_code < 400
        queries = [query["sql"] for query in captured if "SAVEPOINT" not in query["sql"]]
        assert len(queries) <= most
        # PostgreSQL rightly scans a table as small as these, so only SQLite's plans say anything.
        for sql in queries if connection.vendor == "sqlite" else []:
            plan = connection.cursor().execute(f"EXPLAIN QUERY PLAN {sql}").fetchall()
            assert [step for *_, step in plan if step.startswith("SCAN review_")] == []
