"""Raters learn nothing but the words, and only those who run a study reach the rest of it."""

import pytest
from django.test import Client
from django.urls import reverse

from counseling.models import Score, Session, Turn
from review.models.annotations import Annotation
from review.models.studies import Rating
from review.studies.actions.running import StillRatingError
from review.studies.design import plan_study
from review.studies.exports import export_study
from review.studies.urls import LEAD_ROUTES
from tests.sage_web.test_api import token_for

WHOLE = {"unit": "session"}


@pytest.mark.parametrize("unit", ["session", "segment", "pair", "comparison"])
def test_a_raters_pages_hold_nothing_but_the_words(
    make_study, sessions, researcher, experts, client_for, queue_of, rate_all, unit
):
    case = researcher.team.cases.create(label="secret case", owner=researcher)
    Session.objects.update(case=case, context="secret context", metrics={"ssr": 0.7391}, seed=98765)
    Turn.objects.update(speaker="secret speaker", intention="secret intention", stage=3)
    Turn.objects.filter(position__in=[5, 19]).update(replaced=True, text="secret first try")
    for turn in Turn.objects.filter(role="client"):
        Score.objects.create(turn=turn, kind="goal", scorer="secret scorer", value=0.7391)
        Annotation.objects.create(turn=turn, kind="comment", text="secret note", author=researcher)
    study = make_study(part={"unit": unit})
    rate_all(experts[1], study, lambda _: {"comment": "secret", "a_comment": "secret"})
    ana, queue = client_for(experts[0]), queue_of(experts[0], study)

    pages = [
        reverse("home"),
        reverse("review:studies"),
        reverse("review:queue", args=[queue[0].rater_id]),
    ]
    html = "".join(ana.get(page).text for page in pages + [d.get_absolute_url() for d in queue])
    assert html.count("Words ") >= 24
    secrets = [
        "secret",
        "deepsage",
        "naive",
        "simulated",
        "Title of",
        "client-x",
        "0.7391",
        "98765",
    ]
    secrets += ["Ben Birch", " checked", Turn.objects.first().stage_name, str(study.pk)]
    secrets += [str(session.pk) for session in sessions]
    assert [secret for secret in secrets if secret in html] == []


def test_sides_follow_the_stored_swap_and_pairs_stay_in_order(
    make_study, experts, client_for, queue_of
):
    comparisons, pairs = make_study(part={"unit": "comparison"}), make_study(part={"unit": "pair"})
    for expert in experts:
        client = client_for(expert)
        for duty in queue_of(expert, comparisons):
            shown_as_a = client.get(duty.get_absolute_url()).context["passages"][0]
            assert shown_as_a.turns[0][1].endswith(f"{int(duty.swapped)}.0.")
        for duty in queue_of(expert, pairs):
            earlier, later = client.get(duty.get_absolute_url()).context["passages"]
            assert (earlier.heading, later.heading) == ("Earlier excerpt", "Later excerpt")
            assert int(earlier.turns[-1][1].split(".")[1]) < int(later.turns[0][1].split(".")[1])


def test_every_page_of_the_lead_is_closed_to_everyone_else(
    make_study, make_member, experts, counselor, supervisor, stranger, client_for
):
    study = make_study()
    values = {"part_id": study.parts.last().pk, "rater_id": study.raters.first().pk, "number": 1}
    values |= {"format": "csv"}
    outsiders = [client_for(member) for member in (experts[0], counselor, supervisor, stranger)]
    colleague = client_for(make_member("researcher"))
    for route in LEAD_ROUTES:
        own = {name: values[name] for name in route.pattern.converters}
        address = reverse(f"review:{route.name}", kwargs={"study_id": study.pk, **own})
        assert colleague.get(address).status_code in (200, 302, 405)
        assert {client.post(address).status_code for client in outsiders} == {404}
        assert Client().get(address).url.startswith(reverse("accounts:login"))
    for name in ("review:study_new", "review:study_import"):
        assert {client.get(reverse(name)).status_code for client in outsiders[:3]} == {403}
    assert study.title not in outsiders[3].get(reverse("review:studies")).text


def test_a_raters_pages_are_theirs_alone(
    make_study, experts, researcher, stranger, client_for, queue_of, submit
):
    first = queue_of(experts[0], make_study())[0]
    addresses = [reverse(f"review:{name}", args=[first.pk]) for name in ("rate", "rate_previous")]
    addresses += [reverse(f"review:{name}", args=[first.rater_id]) for name in ("queue", "resume")]
    for other in (experts[1], researcher, stranger):
        client = client_for(other)
        assert {client.get(a).status_code for a in addresses} == {404}
        assert submit(client, first).status_code == 404
    assert not Rating.objects.exists()
    assert client_for(experts[0]).get(addresses[0]).status_code == 200


def test_a_draft_study_is_unknown_to_its_raters(make_study, experts, client_for):
    study = make_study(draft=True)
    assert study.title not in client_for(experts[0]).get(reverse("review:studies")).text


def test_a_rater_with_another_role_cannot_search_for_the_session_until_done(
    make_study, supervisor, sessions, client_for, rate_all
):
    Session.objects.filter(pk=sessions[1].pk).update(has_alert=True)
    study, client = make_study(part=WHOLE, raters=[supervisor]), client_for(supervisor)
    search = reverse("review:sessions") + "?q=Words+x"
    assert sessions[0].title not in client.get(search).text
    assert client.get(sessions[0].get_absolute_url()).status_code in (403, 404)
    assert sessions[1].title in client.get(search).text
    rate_all(supervisor, study)
    assert sessions[0].title in client.get(search).text
    assert study.raters.get().had_access


def test_a_lead_who_rates_is_asked_before_any_page_that_ends_their_rating(
    make_study, lead, researcher, experts, rate_all, queue_of, answer
):
    study = make_study(part=WHOLE, raters=[researcher, experts[0]])
    part = study.parts.get()
    pages = [
        reverse(f"review:study_{name}", args=[study.pk, *args])
        for name, *args in [
            ("results",),
            ("report",),
            ("disagreements",),
            ("answers", part.pk),
            ("item", part.pk, 1),
            ("export", "csv"),
            ("export", "jsonl"),
        ]
    ]
    rate_all(researcher, study, count=5)
    assert {lead.get(page).status_code for page in pages} == {403}
    rate_all(researcher, study)
    assert all("neither rate nor change" in lead.get(page).text for page in pages)
    first = queue_of(researcher, study)[0]
    assert answer(lead, first, q1=2).status_code == 200
    assert lead.post(pages[1], {"stop_rating": ""}).url == pages[1]
    assert {lead.get(page).status_code for page in pages} == {200}
    assert answer(lead, first, q1=5).status_code == 400
    assert Rating.objects.get(assignment=first).answers["q1"] == 2


def test_a_lead_can_give_up_rating_to_see_the_results(make_study, lead, researcher, queue_of):
    study = make_study(part=WHOLE, raters=[researcher])
    page = lead.post(
        reverse("review:study_results", args=[study.pk]), {"stop_rating": ""}, follow=True
    )
    assert page.status_code == 200
    assert "no longer change" in lead.get(queue_of(researcher, study)[0].get_absolute_url()).text


TOLD = "The simulated client was told: You worry."


@pytest.mark.parametrize(
    ("contexts", "shown"),
    [
        ([TOLD, ""] * 3, False),
        ([TOLD, "Intake x", TOLD, "Intake y", TOLD, "Intake z"], False),
        (["Intake x", "Intake x", "Intake y", "Intake y", "", ""], False),
        (["Intake x", "Intake x", "Intake y", "Intake y", TOLD, "Intake z"], False),
        (["Intake x", "Intake x", "Intake y", "Intake y", "Intake z", "Intake z"], True),
    ],
)
def test_a_context_is_shown_on_every_item_alike_or_on_none(
    make_study, sessions, experts, client_for, queue_of, lead, contexts, shown
):
    for session, context in zip(sessions, contexts, strict=True):
        Session.objects.filter(pk=session.pk).update(context=context)
    study = make_study("ecas", draft=True)
    assert ("will show no case context" in lead.get(study.get_absolute_url()).text) != shown
    lead.post(reverse("review:study_open", args=[study.pk]))
    ana = client_for(experts[0])
    pages = [ana.get(duty.get_absolute_url()).text for duty in queue_of(experts[0], study)[1:]]
    assert ["Intake" in page or TOLD in page for page in pages] == [shown] * 6


@pytest.mark.parametrize(("source", "shown"), [("simulated", True), ("imported", False)])
def test_within_one_condition_a_context_must_not_tell_the_source(
    make_study, sessions, source, shown
):
    for session in sessions:
        Session.objects.filter(pk=session.pk).update(context=session.title)
    Session.objects.filter(pk=sessions[0].pk).update(source=source)
    study = make_study(part=WHOLE | {"show_context": True}, compare_by="model")
    assert study.parts.get().show_context == shown


@pytest.mark.parametrize(
    ("mark", "warning"),
    [({"role": "other"}, "third or unknown speaker"), ({"text": "Ask [Person 1]."}, "in brackets")],
)
def test_the_draft_warns_of_marks_that_only_one_condition_has(make_study, sessions, mark, warning):
    study = make_study(part=WHOLE, draft=True)
    sessions[1].turns.filter(position=3).update(**mark)
    [found] = plan_study(study).warnings
    assert warning in found
    assert "“naive”" in found
    sessions[0].turns.filter(position=3).update(**mark)
    assert plan_study(study).warnings == []


def test_an_export_does_not_leave_out_sessions_that_the_lead_is_rating_elsewhere(
    make_study, lead, researcher
):
    finished = make_study(part=WHOLE)
    make_study(part=WHOLE, raters=[researcher])
    page = lead.get(reverse("review:study_export", args=[finished.pk, "jsonl"]), follow=True)
    assert "You are rating 6 of this study" in page.text


def test_the_export_command_waits_only_for_what_is_unsubmitted(make_study, researcher, rate_all):
    study = make_study(part=WHOLE, raters=[researcher])
    with pytest.raises(StillRatingError):
        export_study(actor=researcher, study=study, format="csv")
    rate_all(researcher, study)
    assert "R01" in export_study(actor=researcher, study=study, format="csv")
    assert study.raters.get().unblinded_at


def test_a_lead_who_still_rates_neither_reads_nor_makes_a_decision(make_study, researcher, decide):
    study = make_study(part={"unit": "session"}, raters=[researcher])
    decided = study.parts.get().items.get(number=1).adjudications
    decided.create(question="q1", value=5, reason="R02 is right", decided_at=study.opened_at)
    response = decide(study, 1, {"0-q2-value": 1})
    assert (response.status_code, decided.count()) == (403, 1)
    assert "R02 is right" not in response.text


def test_an_item_stays_closed_to_a_lead_who_is_rating_its_session_elsewhere(
    make_study, researcher, lead, rate_all
):
    led = make_study(part={"unit": "session"})
    rated = make_study(part={"unit": "session"}, raters=[researcher])
    address = reverse("review:study_item", args=[led.pk, led.parts.get().pk, 1])
    page = lead.get(address, follow=True).text
    assert "blind in another study" in page
    assert "Words " not in page
    rate_all(researcher, rated)
    assert "Words " in lead.get(address).text


def test_a_lead_who_is_rating_its_sessions_elsewhere_gets_no_rows_that_name_them(
    make_study, researcher, experts, lead, rate_all
):
    led = make_study(part=WHOLE)
    rate_all(experts[0], led)
    rated = make_study(part=WHOLE, raters=[researcher])
    pages = [
        reverse("review:study_results", args=[led.pk]),
        reverse("review:study_answers", args=[led.pk, led.parts.get().pk]),
        *(reverse("review:study_export", args=[led.pk, kind]) for kind in ("csv", "codes")),
    ]
    api = Client(headers={"Authorization": f"Bearer {token_for(researcher)}"})
    ratings = f"/api/v1/ratings?study={led.pk}"
    for page in pages:
        text = lead.get(page, follow=True).text
        assert "Title of" not in text
        assert "blind in another study" in text
    assert "blind in another study" in api.get(ratings).json()["detail"]
    assert "6 ratings of 6 items" in lead.get(pages[0]).text
    assert "Title of" not in lead.get(reverse("review:study_report", args=[led.pk])).text
    rate_all(researcher, rated)
    assert all("Title of" in lead.get(page).text for page in pages[:3])
    assert api.get(ratings).json()["count"] == 6
