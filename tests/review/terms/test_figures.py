"""The director's tables hold the released scores of the term, and open what they rest on."""

import html
import re
from datetime import timedelta
from decimal import Decimal

import pytest
from django.urls import reverse
from scipy import stats

from counseling.models import Session
from counseling.records.deleting import delete_sessions
from review.instruments.catalog import shipped_instrument
from review.models.instruments import Instrument
from review.supervision.actions import describe_session, release
from tests.review.terms.conftest import DAY, FIRST, LAST


@pytest.fixture
def agenda(client_for, director):
    """The first trainee's mean in the first competency, and its number of sessions."""

    def read(term):
        cell = client_for(director).get(term.get_absolute_url()).context["standings"][0].cells[0]
        return str(cell.mean), cell.sessions

    return read


@pytest.fixture
def colleague(make_member, trainee):
    (member := make_member("supervisor", name="Colleague")).trainees.add(trainee)
    return member


def test_only_released_scores_of_the_terms_uploads_count(
    term, score, conduct, trainee, team, agenda, download, client_for, director
):
    score(conduct(date=FIRST), agenda=1)
    score(conduct(date=LAST), agenda=2)
    score(agenda=None, alliance=3)
    score(conduct(date=LAST + timedelta(1)), agenda=4)
    score(conduct(source="chat"), agenda=4)
    score(agenda=4, released=False)
    score(by=trainee, agenda=4, released=False)
    score(on=shipped_instrument(team, "deepsage-dialogue"), q1=5)
    assert agenda(term) == ("1.5", 2)
    assert sorted(row["score"] for row in download(term, "scores")) == ["", "1", "2", "3", "5"]
    verdicts = [row["meets_level"] for row in download(term, "competencies")]
    assert verdicts[:3] == ["no", "yes", ""]
    page = client_for(director).get(term.get_absolute_url()).text
    assert "1 of 1 trainee averages below" in page
    assert "1 released score is on another instrument" in page


def test_the_figures_follow_whatever_changes_them(
    plan, score, colleague, supervisor, researcher, agenda
):
    first = score(agenda=1)
    term = plan()
    assert agenda(term) == ("1.0", 1)
    second = score(agenda=4)
    score(first, by=colleague, agenda=2)
    assert agenda(term) == ("2.8", 2)  # of 1.5 and 4
    describe_session(actor=supervisor, session=second, date=LAST + timedelta(1))
    assert agenda(term) == ("1.5", 1)
    plan(term, ends=LAST + timedelta(1))
    assert agenda(term) == ("2.8", 2)
    delete_sessions(actor=researcher, sessions=[first])
    assert agenda(term) == ("4.0", 1)


def test_another_version_counts_where_its_scale_is_the_same(term, scale, score, download):
    content = scale.definition.model_dump()
    content["questions"][0]["scale"] = [{"value": 0}, {"value": 10}]
    edited = Instrument.objects.create(team=term.team, slug=scale.slug, version=2, content=content)
    score(agenda=2, alliance=2)
    score(on=edited, agenda=10, alliance=3)
    assert [row["mean"] for row in download(term, "competencies")[:2]] == ["2.0", "2.5"]


def test_a_session_that_she_rates_blind_is_in_none_of_her_figures(term, score, agenda, monkeypatch):
    score(agenda=1)
    hidden = Session.objects.filter(pk=score(agenda=3).pk)
    monkeypatch.setattr("counseling.models.sessions.HIDDEN_FROM", [lambda member: hidden])
    monkeypatch.setattr("review.terms.tallying.hidden_sessions", lambda member: hidden)
    assert agenda(term) == ("1.0", 1)


def test_each_cell_opens_the_sessions_that_give_its_figure(
    term, score, colleague, client_for, director
):
    both = score(score(agenda=1), by=colleague, agenda=2)
    theirs = score(by=colleague, agenda=4)
    web, opened = client_for(director), set()
    for route in ("review:term", "review:term_supervisors"):
        page = web.get(reverse(route, args=[term.pk])).text
        for link, figure in re.findall(r'href="([^"]+/scores/\?[^"]+)"[^>]*>([\d.]+)', page):
            found = web.get(html.unescape(link))
            sessions = {row[0] for row in found.context["rows"]}
            assert found.context["page"].paginator.count == len(sessions)
            assert "competency" not in link or f"A mean of <b>{figure}</b>" in found.text
            opened.add((figure, frozenset(sessions)))
    one, two = frozenset([both]), frozenset([both, theirs])
    assert opened == {("2", two), ("2.8", two), ("1.0", one), ("3.0", two)}
    for query in ({"competency": "nothing"}, {"trainee": "x"}, {"supervisor": director.pk}):
        assert web.get(reverse("review:term_scores", args=[term.pk]), query).status_code == 404


def test_supervisors_are_compared_on_the_same_sessions_and_not_by_their_means(
    plan, score, conduct, trainee, supervisor, colleague, make_member, client_for, director
):
    colleague.trainees.add(beginner := make_member("counselor"))
    term = plan(trainees=[trainee, beginner])
    for _ in range(6):
        score(conduct(beginner), by=colleague, agenda=0)

    def read():
        return client_for(director).get(reverse("review:term_supervisors", args=[term.pk]))

    gaps = [1, 1, 2, 1, 0, 1]
    for done, gap in enumerate(gaps):
        assert ("cannot be told yet" in read().text) == (done < 5)
        session = score(agenda=2, released=done == 0)
        score(session, by=colleague, agenda=2 + gap)
        release(actor=supervisor, session=session)
    page = read()
    assert [str(each.mean) for each in page.context["scoring"].scorers] == ["1.5", "2.0"]
    assert f"Colleague scores 1.0 higher than {supervisor}." in page.text
    [pair] = page.context["scoring"].pairs
    expected = stats.ttest_1samp(gaps, 0).confidence_interval()
    assert pair.interval == tuple(Decimal(f"{end:.1f}") for end in expected)
    assert (pair.sessions, pair.not_blind) == (6, 1)


def test_only_a_director_downloads_how_supervisors_score(
    term, score, supervisor, colleague, download, client_for
):
    score(score(agenda=1), by=colleague, agenda=2)
    score(by=colleague, agenda=4)
    [pair] = download(term, "supervisor-pairs")
    assert (pair["higher"], pair["difference"], pair["interval_low"]) == ("Colleague", "1.0", "")
    means = [row for row in download(term, "supervisors") if row["competency"] == "All"]
    assert [(row["mean"], row["sessions"]) for row in means] == [("3.0", "2"), ("1.0", "1")]
    for table in ("supervisors", "supervisor-pairs"):
        url = reverse("review:term_download", args=[term.pk, table])
        assert client_for(supervisor).get(url).status_code == 403


def test_others_see_only_the_trainees_that_they_follow(
    plan, trainee, supervisor, make_member, download, client_for, conduct, score
):
    (other := make_member("supervisor")).trainees.add(peer := make_member("counselor", name="=P"))
    term = plan(trainees=[trainee, peer])
    score(agenda=1)
    score(conduct(peer), by=other, agenda=2)
    for table in ("trainees", "competencies", "scores"):
        assert {row["trainee"] for row in download(term, table)} == {"Tess", "'=P"}
        for member in (trainee, supervisor):
            assert {row["trainee"] for row in download(term, table, member)} == {"Tess"}
    scores = reverse("review:term_scores", args=[term.pk])
    assert client_for(trainee).get(scores, {"trainee": peer.pk}).status_code == 404
    assert len(client_for(trainee).get(scores).context["rows"]) == 1
    for route in ("review:term_risks", "review:term_overdue"):
        url, web = reverse(route, args=[term.pk]), client_for(supervisor)
        assert [web.get(url, {"trainee": m.pk}).status_code for m in (trainee, peer)] == [200, 404]


def test_a_terms_sessions_stay_open_to_her_when_the_supervision_ends(
    term, conduct, supervisor, director
):
    within = conduct(date=DAY)
    conduct(date=LAST + timedelta(1))
    supervisor.trainees.clear()
    assert list(Session.objects.visible_to(director)) == [within]
