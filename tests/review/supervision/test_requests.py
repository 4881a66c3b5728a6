"""Asking for a review, answering, and the order of what waits for a supervisor."""

import datetime

import pytest
from django.core.exceptions import PermissionDenied
from django.urls import reverse

from review.correcting.editor import editing
from review.instruments.catalog import shipped_instrument
from review.models.supervision import ReviewRequest
from review.supervision import actions, asking
from review.supervision.actions import release
from tests.changes import changed

QUESTION, ANSWER = "Did I rush the agenda?", "A little, at the start."


@pytest.fixture
def trainee(counselor, supervisor):
    supervisor.trainees.add(counselor)
    return counselor


@pytest.fixture
def session(make_session, trainee):
    return make_session(trainee, ["Hello. Shall we plan?", "Yes.", "Good."], therapist=trainee)


@pytest.fixture
def ask(client_for, session):
    def save(fields, *, of=session, number=1, query="", **more):
        url = reverse("review:ask_draft", args=[of.pk, number]) + query
        return client_for(of.therapist).post(url, changed(fields, **more))

    return save


@pytest.fixture
def answer(client_for, supervisor):
    def save(text, **more):
        url = reverse("review:ask_answer", args=[ReviewRequest.objects.get().pk])
        return client_for(supervisor).post(url, changed({"answer": text}, **more))

    return save


@pytest.fixture
def sees(client_for, session):
    """Whether the words are on the member's home page, and beside the transcript."""

    def look(member, words):
        return [
            words in client_for(member).get(url).text for url in ("/", session.get_absolute_url())
        ]

    return look


def test_a_question_and_its_answer_are_private_until_sent(ask, answer, sees, trainee, supervisor):
    ask({"question": QUESTION, "turns": [3, 1]})
    assert sees(supervisor, QUESTION) == [False, False]
    for _ in range(2):
        assert ask({}, action="submit").json()["url"]
    assert sees(supervisor, QUESTION) == [True, True]
    assert ReviewRequest.objects.get().moments == [1, 3]

    answer(ANSWER)
    assert sees(trainee, ANSWER) == [False, False]
    answer(ANSWER, action="submit")
    assert sees(supervisor, QUESTION) == [False, True]
    assert sees(trainee, "Answers to your questions")[0]
    assert sees(trainee, ANSWER)[1]
    assert not sees(trainee, "Answers to your questions")[0]


def test_a_late_save_neither_changes_an_answered_request_nor_makes_another(ask, answer):
    ask({"question": QUESTION}, action="submit")
    answer(ANSWER, action="submit")

    assert ask({"question": QUESTION}, action="submit").status_code == 200
    assert "has been answered" in ask({"question": "And the ending?"}).text
    assert "has answered" in answer("Other words").text
    assert ReviewRequest.objects.get().question == QUESTION
    ask({"question": "And the ending?"}, number=2, action="submit")
    assert ReviewRequest.objects.waiting().get().question == "And the ending?"


def test_what_is_incomplete_is_not_sent(ask, answer):
    assert ask({"turns": [2]}, action="submit").json()["errors"] == {
        "question": ["Write your question."]
    }
    assert "no turn 9" in ask({"turns": [9]}).text
    assert not ReviewRequest.objects.waiting()
    ask({"question": QUESTION}, action="submit")
    assert "Not sent" in answer("", action="submit").json()["message"]
    assert ReviewRequest.objects.waiting()


@pytest.mark.parametrize(("begun", "still_waits"), [("", False), (ANSWER, True)])
def test_a_release_answers_unless_an_answer_is_begun(
    ask, answer, session, supervisor, begun, still_waits
):
    ask({"question": QUESTION}, action="submit")
    answer(begun)
    release(actor=supervisor, session=session)
    assert ReviewRequest.objects.waiting().exists() == still_waits


def test_a_withdrawn_request_keeps_everyones_words(ask, answer, sees, client_for, supervisor):
    ask({"question": QUESTION}, action="submit")
    request = ReviewRequest.objects.get()
    client_for(request.author).post(reverse("review:ask_withdraw", args=[request.pk]))

    assert sees(supervisor, QUESTION) == [False, False]
    assert answer(ANSWER).status_code == 200
    assert "has withdrawn" in answer(ANSWER, action="submit").text
    ask({}, action="submit")
    assert sees(supervisor, ANSWER)[1]


def test_moments_follow_a_correction(ask, session, trainee):
    ask({"question": QUESTION, "turns": [3]})
    with editing(trainee, session) as editor:
        editor.split(session.turns.first(), 6)
    ask({"turns": [2, 3]}, was={"turns": [3]}, query="?revision=0")
    assert ReviewRequest.objects.get().moments == [3, 4]


def test_the_riskiest_and_then_the_oldest_wait_first(
    ask, make_session, make_member, trainee, supervisor, client_for
):
    supervisor.trainees.add(other := make_member("counselor"))
    made = {
        title: make_session(who, title=title, therapist=who, date=datetime.date(2026, 3, day))
        for title, who, day in [
            ("new", trainee, 20),
            ("old", other, 2),
            ("asked second", trainee, 3),
            ("asked first", trainee, 9),
            ("risky", trainee, 25),
        ]
    }
    made["risky"].turns.last().scores.create(kind="risk", flagged=True, risks=["abuse"])
    for title in ("asked first", "asked second"):
        ask({"question": QUESTION}, of=made[title], action="submit")

    def listed(**query):
        page = client_for(supervisor).get(reverse("review:supervision"), query).context["page"]
        return [session.title for session in page if session.title in made]

    assert listed() == ["risky", "asked first", "asked second", "old", "new"]
    assert listed(show="asked") == ["asked first", "asked second"]
    assert listed(show="risk") == ["risky"]
    assert listed(show="waiting", trainee=other.pk) == ["old"]
    assert listed(show="released") == listed(trainee=supervisor.pk) == []


def test_each_write_refuses_a_teammate_without_the_help_of_its_page(
    ask, session, supervisor, make_member
):
    outsider = make_member("supervisor")
    ask({"question": QUESTION}, action="submit")
    request = ReviewRequest.objects.get()
    scale = shipped_instrument(session.team, "cbt-competence")
    scoring = {"session": session, "instrument": scale, "answers": {}, "evidence": {}}
    score = actions.save_assessment(actor=supervisor, **scoring, finish=True)
    for write, arguments in [
        (actions.save_assessment, scoring),
        (actions.reopen_assessment, {"assessment": score}),
        (actions.release, {"session": session}),
        (actions.describe_session, {"session": session, "title": "Mine"}),
        (asking.withdraw_request, {"request": request}),
        (asking.revise_answer, {"request": request, "changes": {}, "send": True}),
    ]:
        with pytest.raises(PermissionDenied):
            write(actor=outsider, **arguments)


def test_nobody_is_let_into_a_session_by_being_named_its_therapist(session, trainee, make_member):
    with pytest.raises(PermissionDenied):
        actions.describe_session(actor=trainee, session=session, therapist=make_member("counselor"))
