"""Writes that read first, made at the same moment. PostgreSQL does not take them in turn itself."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date
from functools import partial
from uuid import uuid4

import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import connection, transaction

from benchmarks.processes import eventually
from counseling.chat.actions import send_message, start_chat
from counseling.models import Policy, Session
from review.annotating.actions import set_code, write_note
from review.instruments.actions import save_instrument
from review.instruments.catalog import shipped_instrument
from review.models.annotations import Annotation
from review.models.studies import Assignment, Part, Rating
from review.studies.actions import drafting, rating, running
from review.supervision.actions import describe_session, save_assessment
from sage_web.accounts.actions import remove_member
from sage_web.accounts.roles import Role
from sage_web.jobs.models import Job
from simulation.casebook.actions import import_clients
from simulation.experiments.running import InDatabase
from simulation.models import Experiment
from simulation.policies.actions import use_in_chat
from simulation.policies.storing import add_policy
from tests.ecas import made_up
from tests.scripted import policy_that_favours
from tests.simulation.test_simulate import launch

pytestmark = pytest.mark.django_db(transaction=True)


def overlap(first, second):
    """Runs `second` before `first` has committed. Returns its result, or its refusal."""
    started = threading.Event()

    def run_second():
        with closing(connection):
            started.set()
            try:
                return second()
            except (ValidationError, PermissionDenied) as refusal:
                return refusal

    with ThreadPoolExecutor(1) as thread:
        with transaction.atomic():
            first()
            outcome = thread.submit(run_second)
            eventually(lambda: outcome.done() or (started.is_set() and _someone_waits()))
        return outcome.result()


def _someone_waits():
    if connection.vendor == "sqlite":
        return True  # for the one lock that there is
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))")
        return cursor.fetchone()


def test_two_researchers_cannot_remove_each_other(make_member, team):
    one, other = (make_member(Role.RESEARCHER) for _ in range(2))
    same = type(other).objects.get(pk=other.pk)
    refusal = overlap(
        partial(remove_member, actor=one, member=other),
        partial(remove_member, actor=same, member=one),
    )
    assert "needs at least one researcher" in str(refusal)
    assert team.members.with_role(Role.RESEARCHER).get() == one


def test_two_tabs_store_each_message_once(scripted, counselor, monkeypatch):
    monkeypatch.setattr("counseling.chat.actions.wake", lambda chat_id: None)
    session = start_chat(actor=counselor)
    a, b, c = (
        partial(send_message, actor=counselor, session=session, message_id=uuid4(), text=text)
        for text in "abc"
    )
    overlap(a, a)
    overlap(b, c)
    assert list(session.turns.values_list("position", "text")) == [(1, "a"), (2, "b"), (3, "c")]


def test_a_note_or_code_that_is_sent_twice_is_stored_once(researcher, make_session):
    where = {"actor": researcher, "turn": make_session(researcher).turns.last()}
    codes = shipped_instrument(researcher.team, "cognitive-distortions")
    note = partial(write_note, **where, note_id=uuid4(), text="Twice")
    code = partial(set_code, **where, instrument=codes, label=codes.definition.codes[0].label)
    overlap(note, note)
    overlap(code, code)
    assert sorted(Annotation.objects.values_list("kind", flat=True)) == ["code", "comment"]


def test_a_reply_is_not_lost_with_the_note_that_it_answers(researcher, make_session):
    write = partial(write_note, actor=researcher, turn=make_session(researcher).turns.last())
    write(note_id=(parent := uuid4()), text="A question")
    overlap(
        partial(write, note_id=uuid4(), parent_id=parent, text="An answer"),
        partial(write, note_id=parent, text=""),
    )
    assert Annotation.objects.get(parent=parent).text == "An answer"


@pytest.fixture
def study(researcher, expert, make_session):
    sessions = [make_session(researcher)]
    study = drafting.create_study(
        actor=researcher, title="Study", preset="own", sessions=sessions, raters=[expert]
    )
    instrument = shipped_instrument(study.team, "deepsage-dialogue")
    drafting.save_part(actor=researcher, part=Part(study=study, instrument=instrument))
    drafting.open_study(actor=researcher, study=study)
    return study


def test_a_rating_that_is_submitted_twice_at_once_counts_once(study, expert):
    submit = partial(rating.submit_rating, actor=expert, answers={"q1": 4})
    overlap(*(partial(submit, assignment=Assignment.objects.get()) for _ in "ab"))
    assert (study.raters.get().done, Assignment.objects.get().submissions) == (1, 2)


def test_a_study_is_not_deleted_under_its_first_rating(study, researcher, expert):
    duty = Assignment.objects.get()
    refusal = overlap(
        partial(rating.submit_rating, actor=expert, assignment=duty, answers={"q1": 4}),
        partial(running.delete_study, actor=researcher, study=study),
    )
    assert "has ratings" in str(refusal)
    assert Rating.objects.get().answers == {"q1": 4}


def test_a_score_does_not_pass_to_another_therapist(
    researcher, supervisor, counselor, make_session
):
    supervisor.trainees.add(counselor)
    session = make_session(researcher, therapist=counselor)
    scale = shipped_instrument(session.team, "cbt-competence")
    same = Session.objects.get()
    details = {"title": "Mine", "date": date(2030, 1, 1), "case_label": ""}
    refusal = overlap(
        lambda: save_assessment(
            actor=supervisor, session=session, instrument=scale, answers={}, evidence={}
        ),
        partial(describe_session, actor=researcher, session=same, therapist=researcher, **details),
    )
    assert "has been scored" in str(refusal)


def test_two_edits_of_an_instrument_are_two_versions(researcher):
    shipped = shipped_instrument(researcher.team, "cbt-competence").definition
    edits = (shipped.model_copy(update={"title": title}) for title in ("One", "Other"))
    later = overlap(*(partial(save_instrument, actor=researcher, definition=e) for e in edits))
    assert (later.title, later.version) == ("Other", 3)


def test_the_later_choice_of_policy_stands(researcher, embedder):
    policies = [add_policy(actor=researcher, weights=policy_that_favours(n)) for n in (1, 2)]
    overlap(*(partial(use_in_chat, actor=researcher, policy=p, used=True) for p in policies))
    assert Policy.objects.get(in_chat=True) == policies[1]


def test_a_client_that_is_imported_twice_is_added_once(researcher):
    add = partial(import_clients, actor=researcher, people=[made_up()])
    assert overlap(add, add) == []


def test_two_experiments_get_two_labels(scripted, researcher, client_for):
    overlap(*(partial(launch, client_for(researcher), schemes=["naive"]) for _ in range(2)))
    assert set(Experiment.objects.values_list("label", flat=True)) == {"Pilot", "Pilot (2)"}


def test_two_workers_claim_different_sessions(scripted, researcher, client_for):
    launch(client_for(researcher), schemes=["naive"], sessions=2)
    experiment = Experiment.objects.get()
    jobs = [
        Job.objects.create(state=Job.State.RUNNING, claim=uuid4(), kind="experiment") for _ in "ab"
    ]
    overlap(*(partial(next, InDatabase(job, experiment).unfinished()) for job in jobs))
    assert set(experiment.trials.values_list("claim", flat=True)) == {job.claim for job in jobs}
