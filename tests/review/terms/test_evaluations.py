"""An evaluation is private as a draft, signed as it was read, and then frozen."""

import re
from decimal import Decimal

import pytest
from django.urls import reverse

from counseling.records.deleting import delete_sessions, may_delete, work_depending_on
from review.correcting import redacting
from review.models.terms import Evaluation
from review.terms.hours import log_hours, remove_hours
from sage_web.accounts.actions import remove_member
from tests.changes import changed
from tests.review.terms.conftest import DAY


@pytest.fixture
def visit(client_for, enrolment):
    """Asks for one of the evaluation's routes, or with `data` posts to it."""

    def ask(member, route="", data=None):
        url = reverse(f"review:evaluation{route and '_'}{route}", args=[enrolment.pk])
        web = client_for(member)
        return web.get(url, follow=True) if data is None else web.post(url, data, follow=True)

    return ask


@pytest.fixture
def read(visit):
    """Opens the page for signing, and gives its button."""

    def open_page(member):
        shown = re.search(r'name="shown" value="(\w+)"', visit(member, "sign").text)[1]
        return lambda: visit(member, "sign", {"shown": shown})

    return open_page


@pytest.fixture
def cited(term, score, conduct):
    return score(conduct(title="With Marisol", texts=["Hello, Marisol.", "Hello."]), agenda=3)


@pytest.fixture
def drafted(visit, term, supervisor, trainee, cited):
    log_hours(actor=trainee, date=DAY, client=90, supervision=60)
    ratings = {f"answer-{each.key}": 2 for each in term.competencies}
    ratings |= {"answer-agenda": 1, "answer-alliance": "__na__"}
    fields = ratings | {"strengths": "Patient with Marisol.", "cited": [cited.pk]}
    assert visit(supervisor, "draft", changed(fields, action="submit")).json()["url"]


def document_in(page):
    article = re.search(r"<article.*</article>", page.text, re.DOTALL)[0]
    return " ".join(re.sub(r"<[^>]+>", "", article).split())


def state():
    return Evaluation.objects.get().state


def redact(actor, session):
    found = redacting.preview(actor, session, "Marisol")
    ticked = [choice.key for choice in found.choices.values()]
    redacting.redact(
        actor=actor, session=session, name="Marisol", shown=found.digest, ticked=ticked
    )


def test_each_part_is_its_writers_until_they_sign(
    drafted, visit, read, supervisor, trainee, director, download, term
):
    def readers(words):
        return [each for each in (supervisor, trainee, director) if words in visit(each).text]

    assert readers("Patient with") == [supervisor]
    assert download(term, "evaluations") == []
    read(supervisor)()
    assert len(readers("Patient with")) == 3
    visit(trainee, "response", changed({"response": "I differ."}))
    assert readers("I differ.") == [trainee]
    assert supervisor.notifications.count() == 0 < trainee.notifications.count()
    read(trainee)()
    assert supervisor.notifications.unread().count() == 1
    assert len(readers("I differ.")) == 3
    assert supervisor.notifications.unread().count() == 0
    text = document_in(visit(director))
    assert "6 of 7 rated competencies meet the programme’s pass level of 2." in text
    assert "Agenda and use of time 1 Emerging (0 to 4) Below 3.0 over 1" in text
    assert "Warmth and understanding Not observed" in text
    assert "1 h 30 min with clients and 1 h in supervision" in text
    assert f"2 October 2024: a mean of 3.0 from {supervisor}." in text
    assert [row["meets_level"] for row in download(term, "evaluations")[:3]] == ["no", "", "yes"]


def test_it_cannot_be_signed_with_a_competency_left_out(visit, supervisor):
    answer = visit(supervisor, "draft", changed({"answer-agenda": 3}, action="submit")).json()
    assert (len(answer["errors"]), "url" in answer) == (7, False)
    assert "Rate every competency" in visit(supervisor, "sign", {"shown": ""}).text


def test_a_supervisor_signs_only_what_they_were_shown(
    drafted, visit, read, supervisor, trainee, researcher, score, plan, term, cited
):
    for change in (
        lambda: visit(supervisor, "draft", changed({"next_steps": "From another tab."})),
        lambda: log_hours(actor=trainee, date=DAY, client=60, supervision=0),
        lambda: score(agenda=0),
        lambda: plan(term, pass_level=Decimal(3)),
        lambda: delete_sessions(actor=researcher, sessions=[cited]),
    ):
        sign = read(supervisor)
        change()
        assert "nothing was signed" in sign().text
        assert state() == "draft"
    read(supervisor)()
    assert state() == "with_trainee"


def test_a_trainee_signs_only_what_she_was_shown_and_keeps_her_words(
    drafted, visit, read, supervisor, trainee
):
    read(supervisor)()
    sign = read(trainee)
    visit(trainee, "response", changed({"response": "Mine."}))
    assert "nothing was signed" in sign().text
    sign = read(trainee)
    visit(supervisor, "reopen", {})
    assert "has not signed it as it stands" in sign().text
    visit(trainee, "response", changed({"response": "Mine, still."}, was={"response": "Mine."}))
    assert "no draft that can be discarded" in visit(supervisor, "discard", {}).text
    visit(supervisor, "draft", changed({"next_steps": "Added later."}))
    read(supervisor)()
    assert "nothing was signed" in sign().text
    text = document_in(read(trainee)())
    assert (state(), "Added later." in text, "Mine, still." in text) == ("complete", True, True)


def test_nothing_changes_it_once_both_have_signed(
    drafted, visit, read, supervisor, trainee, director, researcher, make_member, score, plan, cited
):
    read(supervisor)()
    read(trainee)()
    before, term = document_in(visit(director)), Evaluation.objects.get().enrolment.term
    for member, route in ((supervisor, "draft"), (trainee, "response")):
        assert visit(member, route, changed({"strengths": "A", "response": "B"})).status_code == 400
    for route in ("reopen", "discard", "sign"):
        assert "Both have signed" in visit(supervisor, route, {}).text
    score(agenda=0)
    remove_hours(actor=trainee, entry=trainee.hours.get())
    plan(term, name="Renamed", pass_level=Decimal(4), starts=DAY)
    redact(supervisor, cited)
    make_member("supervisor")
    for member in (supervisor, trainee):
        member.user.name = "Renamed"
        member.user.save()
        remove_member(actor=researcher, member=member)
    assert document_in(visit(director)) == before
    delete_sessions(actor=researcher, sessions=[cited])
    after = document_in(visit(director))
    assert after != before == after.replace(" Since deleted", "")
    assert "With Marisol" not in str(Evaluation.objects.values().get())


def test_a_redaction_reaches_a_draft_that_cites_the_session(drafted, supervisor, cited):
    redact(supervisor, cited)
    assert Evaluation.objects.get().strengths == "Patient with [Person 1]."


def test_a_trainee_cannot_delete_a_session_once_a_signed_evaluation_cites_it(
    drafted, visit, read, conduct, supervisor, trainee
):
    unscored = conduct()
    visit(supervisor, "draft", changed({"cited": [unscored.pk]}))
    assert may_delete(trainee, unscored)
    read(supervisor)()
    assert not may_delete(trainee, unscored)
    assert [tie.name for tie in work_depending_on(unscored)] == ["Term evaluation"]


def test_a_session_that_is_gone_or_anothers_is_left_out_and_the_words_are_saved(
    visit, supervisor, conduct
):
    fields = {"cited": [conduct(supervisor).pk, "gone"], "strengths": "Kept."}
    assert visit(supervisor, "draft", changed(fields)).json()["fields"]["cited"] == []
    assert Evaluation.objects.get().strengths == "Kept."
