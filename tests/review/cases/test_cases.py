"""Cases, through their pages: filing by label, who reads them, consent and outcome scores."""

import csv
import datetime
import io

import pytest
from django.urls import reverse

from counseling.engine.dialogue import Dialogue
from counseling.engine.utterances import Speaker, Utterance
from counseling.models import Case, Session
from counseling.records import history
from counseling.records.deleting import delete_sessions
from review.cases.actions import save_case
from review.cases.measures import measures_of
from review.importing.duplicates import fingerprint
from review.importing.storing import IncomingSession, store
from review.instruments.catalog import shipped_instrument
from review.studies.actions import drafting
from review.studies.design import plan_study
from review.supervision.actions import describe_session, release, save_assessment


def day(number):
    return datetime.date(2024, 3, number)


@pytest.fixture
def trainee(make_member, supervisor):
    supervisor.trainees.add(member := make_member("counselor"))
    return member


@pytest.fixture
def bring(trainee):
    """Imports a session for each label, in one go."""

    def run(*labels, by=trainee, on=1):
        said = (Utterance(Speaker.COUNSELOR, "Hello."),)
        written = [
            Dialogue(turns=said, title=f"Day {on}", date=day(on), case_label=x) for x in labels
        ]
        return store(
            actor=by, incoming=[IncomingSession(t, fingerprint(t), by.pk) for t in written]
        )

    return run


@pytest.fixture
def case(bring):
    return bring("Client A", on=8)[0].case


@pytest.fixture
def add_score(client_for, trainee, case):
    def add(score, on, measure="PHQ-9", member=trainee):
        fields = {"measure": measures_of(case.team).get(name=measure).pk, "date": day(on)}
        url = case.get_absolute_url()
        return client_for(member).post(url, fields | {"score": score}, follow=True)

    return add


def test_a_label_finds_its_therapists_case_however_it_is_typed(case, bring, counselor):
    assert [each.case for each in bring("client  a ", "CLIENT A", "")] == [case, case, None]
    assert bring("Client A", by=counselor)[0].case not in (case, None)


def test_a_placeholder_is_one_client_only_within_its_import(bring):
    first, second = bring("[Person 1]", "[Person 1]")
    assert first.case == second.case != bring("[Person 1]")[0].case


def test_the_record_has_its_sessions_in_order_and_the_last_released_thing_to_work_on(
    case, bring, supervisor, trainee, client_for
):
    scale = shipped_instrument(case.team, "cbt-competence")
    for on, advice, is_released in ((15, "Slow down", True), (1, "Old", True), (22, "New", False)):
        [session] = bring("Client A", on=on)
        about = {"session": session, "instrument": scale, "evidence": {}, "finish": True}
        save_assessment(actor=supervisor, answers={"next_step": advice}, **about)
        if is_released:
            release(actor=supervisor, session=session)
    page = client_for(trainee).get(case.get_absolute_url())
    assert [entry.row.session.date.day for entry in page.context["entries"]] == [1, 8, 15, 22]
    assert page.context["next_step"].answers["next_step"] == "Slow down"


@pytest.mark.parametrize(
    ("measure", "first", "last", "verdict"),
    [
        ("PHQ-9", 18, 13, "No reliable change"),
        ("PHQ-9", 18, 12, "Reliably better"),
        ("PHQ-9", 16, 10, "Reliably better"),
        ("PHQ-9", 15, 9, "Reliably better, and out of the clinical range"),
        ("PHQ-9", 11, 9, "No reliable change"),
        ("PHQ-9", 8, 0, "Reliably better"),
        ("PHQ-9", 8, 14, "Reliably worse"),
        ("GAD-7", 11, 7, "Reliably better, and out of the clinical range"),
        ("GAD-7", 11, 14, "No reliable change"),
    ],
)
def test_change_is_judged_against_the_earliest_score(add_score, measure, first, last, verdict):
    add_score(last, 20, measure)
    [course] = add_score(first, 2, measure).context["courses"]
    assert [step.change for step in course.steps] == ["First score", verdict]


def test_a_supervisor_adds_a_measure_on_which_higher_is_better(add_score, supervisor, client_for):
    fields = {"name": "WHO-5", "lowest": 0, "highest": 100, "higher_is_better": "on"}
    fields |= {"reliable_change": "10.5", "cutoff": 50}
    client, url = client_for(supervisor), reverse("review:measures")
    assert "between the lowest" in client.post(url, fields | {"cutoff": 101}).text
    client.post(url, fields)
    assert "Another measure has this name" in client.post(url, fields | {"name": "who-5"}).text
    for on, score in enumerate((40, 50, 52, 28), 1):
        page = add_score(score, on, "WHO-5")
    assert [step.change.name for step in page.context["courses"][0].steps] == (
        "FIRST NONE RECOVERED WORSE".split()
    )
    edit = reverse("review:measure", args=[supervisor.team.measures.get(name="WHO-5").pk])
    assert "outside this range" in client.post(edit, fields | {"highest": 51}).text


def test_a_wrong_or_repeated_score_is_not_stored(add_score, case):
    assert "The PHQ-9 runs from 0 to 27." in add_score(28, 1).text
    add_score(10, 1)
    add_score(10, 1)
    assert "That day has a PHQ-9 of 10." in add_score(12, 1).text
    assert [outcome.score for outcome in case.outcomes.all()] == [10]


def test_scores_download_and_stay_out_of_the_audit_log(add_score, case, director, client_for):
    add_score(20, 1)
    add_score(13, 8)
    assert add_score(5, 9, member=director).status_code == 403
    table = client_for(director).get(reverse("review:outcomes_download")).content
    rows = list(csv.reader(io.StringIO(table.decode("utf-8-sig"))))
    assert rows[2][2:] == ["PHQ-9", "2024-03-08", "13", "-7", "Reliably better"]
    events = case.team.audit_events.filter(target_id=case.pk)
    assert {event.action for event in events} == {"outcome.add", "case.view", "case.export"}
    assert "Client A" not in str(history.entries(director, events))


def test_a_case_that_is_handed_over_takes_its_scores_and_not_its_sessions(
    add_score, case, trainee, supervisor, make_member, client_for
):
    add_score(20, 1)
    supervisor.trainees.add(successor := make_member("counselor"))
    url = reverse("review:case_details", args=[case.pk])
    fields = {"label": case.label, "therapist": successor.pk}
    assert client_for(trainee).post(url, fields).context["form"].errors.keys() == {"therapist"}
    client_for(supervisor).post(url, fields)
    page = client_for(successor).get(case.get_absolute_url())
    assert (len(page.context["courses"]), page.context["entries"]) == (1, [])
    assert "1 session of this case is not open to you" in page.text
    assert client_for(trainee).get(case.get_absolute_url()).status_code == 404


def test_a_case_follows_its_only_session_unless_it_has_been_handed_over(
    add_score, case, trainee, supervisor, make_member, client_for
):
    supervisor.trainees.add(successor := make_member("counselor"))
    session, client = case.sessions.get(), client_for(trainee)
    describe_session(actor=trainee, session=session, therapist=None)
    assert Case.objects.get().owner == trainee
    describe_session(actor=trainee, session=session, therapist=trainee)
    assert Case.objects.get().therapist == trainee

    save_case(actor=supervisor, case=case, therapist=successor)
    add_score(20, 1, member=successor)
    describe_session(actor=trainee, session=session, therapist=None)
    assert client.get(case.get_absolute_url()).status_code == 404
    assert successor.cases.get().outcomes.exists()


def test_a_withdrawal_holds_for_a_session_that_gets_another_therapist(
    case, bring, supervisor, make_member
):
    [second] = bring(case.label, on=2)
    save_case(actor=supervisor, case=case, consent="withdrawn", consent_on=day(3))
    supervisor.trainees.add(successor := make_member("counselor"))
    describe_session(actor=supervisor, session=second, therapist=successor)
    opened = successor.cases.get(sessions=second)
    assert opened != case
    assert (opened.consent, opened.consent_on) == ("withdrawn", day(3))


def test_two_tabs_each_keep_their_change_and_a_label_stays_unique(case, bring, trainee, client_for):
    client, url = client_for(trainee), reverse("review:case_details", args=[case.pk])
    shown = {"label": case.label, "therapist": trainee.pk, "consent": ""}
    shown |= {f"initial-{name}": value for name, value in shown.items()}
    client.post(url, shown | {"consent": "research"})
    client.post(url, shown | {"label": "Client B"})
    case.refresh_from_db()
    assert (case.label, case.consent) == ("Client B", "research")
    bring("Client C")
    assert (
        "has another case with this label" in client.post(url, shown | {"label": "client c"}).text
    )


@pytest.mark.parametrize(
    ("consent", "is_barred"), [("", False), ("research", False), ("supervision", True)]
)
def test_no_study_opens_without_consent_to_research(case, researcher, expert, consent, is_barred):
    Case.objects.update(consent=consent)
    researcher.shared_sessions.add(session := case.sessions.get())
    about = {"title": "A study", "preset": "own", "sessions": [session], "raters": [expert]}
    problems = plan_study(drafting.create_study(actor=researcher, **about)).problems
    assert any("does not consent to research" in each for each in problems) == is_barred


def test_a_session_moves_between_cases_and_an_emptied_one_goes(case, bring, trainee, supervisor):
    [other] = bring("Client B")
    describe_session(actor=trainee, session=other, case_label="client a")
    assert list(Case.objects.all()) == [case]
    describe_session(actor=supervisor, session=other, therapist=supervisor)
    assert Session.objects.get(pk=other.pk).case == supervisor.cases.get(label="Client A")
    delete_sessions(actor=trainee, sessions=[case.sessions.get()])
    assert not trainee.cases.exists()


def test_scores_outlast_the_sessions_until_the_case_is_deleted(
    add_score, case, trainee, client_for
):
    add_score(20, 1)
    client, url = client_for(trainee), reverse("review:case_delete", args=[case.pk])
    assert "still has sessions" in client.post(url, follow=True).text
    delete_sessions(actor=trainee, sessions=case.sessions.all())
    assert case.outcomes.exists()
    client.post(url)
    assert not Case.objects.exists()
