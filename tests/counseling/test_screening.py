"""Every turn gets a score from today's scorers, whatever has gone wrong before."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from counseling.engine.screening import screen_versions
from counseling.language import model_thread
from counseling.models import Score, Session
from counseling.records.deleting import delete_sessions
from counseling.rescoring import BATCH
from counseling.tasks import queue_screening, score_missing
from sage_web.jobs.actions import cancel_job
from tests.scripted import scripted_screen


class Screen:
    """The scripted screen under today's version, with a record of what it has read."""

    def __init__(self):
        self.read = []
        self.meanwhile = lambda: None

    def __call__(self, texts):
        self.read += texts
        self.meanwhile()
        risk, distress = screen_versions()
        return [
            found and replace(found, risk_scorer=risk, distress_scorer=distress)
            for found in scripted_screen(texts)
        ]


@pytest.fixture
def screen(scripted, monkeypatch):
    monkeypatch.setattr("counseling.engine.screening._screen", screen := Screen())
    return screen


def flags(session):
    risks = Score.objects.filter(kind="risk", turn__session=session)
    return dict(risks.values_list("turn__position", "risks"))


def test_each_turn_is_read_once_even_if_it_is_unreadable(
    screen, researcher, make_session, run_jobs
):
    texts = ["abuse", "abuse", "And?", "我很难过", *["And?", "Fine."] * BATCH]
    session = make_session(researcher, texts)
    for _ in range(2):
        queue_screening(actor=researcher, sessions=[session])
    run_jobs()
    score_missing()
    assert len(screen.read) == BATCH + 2
    assert flags(session) == {2: ["abuse"]} | {n: [] for n in range(6, len(texts) + 1, 2)}


def test_any_speaker_but_the_counselor_is_screened(screen, researcher, make_session):
    session = make_session(researcher, ["self_harm"] * 4)
    session.turns.filter(position=3).update(role="unknown")
    session.turns.filter(position=4).update(role="other")
    score_missing()
    assert flags(session) == {2: ["self_harm"], 3: ["self_harm"], 4: ["self_harm"]}
    assert Score.objects.get(kind="distress").turn.position == 2


@pytest.mark.parametrize("deleted", [0, 1])
def test_deleting_one_session_mid_job_leaves_none_of_the_other_out(
    screen, researcher, make_session, run_jobs, monkeypatch, deleted
):
    monkeypatch.setattr(model_thread, "call_on_each", lambda work, items, **_: work(items))
    sessions = [make_session(researcher, ["And?", "Fine."] * (BATCH + 8)) for _ in range(2)]
    job = queue_screening(actor=researcher, sessions=sessions)
    gone = Session.objects.filter(pk=sessions.pop(deleted).pk)
    screen.meanwhile = lambda: delete_sessions(actor=researcher, sessions=gone.all())
    run_jobs()
    job.refresh_from_db()
    assert (job.state, gone.exists(), len(flags(sessions[0]))) == ("done", False, BATCH + 8)


def test_a_cancelled_or_failed_screening_is_made_good(screen, researcher, make_session, run_jobs):
    cancelled, failed = (make_session(researcher, ["And?", "abuse"]) for _ in range(2))
    cancel_job(actor=researcher, job=queue_screening(actor=researcher, sessions=[cancelled]))
    queue_screening(actor=researcher, sessions=[failed])
    screen.meanwhile = lambda: 1 / 0
    run_jobs()
    assert not Score.by_any_scorer.exists()
    screen.meanwhile = lambda: None
    score_missing()
    assert flags(cancelled) == flags(failed) == {2: ["abuse"]}


def test_a_batch_that_always_fails_holds_up_no_other(screen, researcher, make_session):
    older = make_session(researcher, ["And?", "abuse"])
    make_session(researcher, ["And?", "Breaks it."] * BATCH)
    screen.meanwhile = lambda: 1 / (screen.read[-1] != "Breaks it.")
    score_missing()
    assert flags(older) == {2: ["abuse"]}


@pytest.mark.parametrize(
    ("before", "text", "shown", "by_the_old_screen"),
    [
        ([], "self_harm", ["self_harm"], False),
        (["abuse"], "Fine.", ["abuse"], True),
        (["abuse"], "self_harm", ["self_harm", "abuse"], False),
        ([], "我很难过", [], True),
    ],
)
def test_a_new_screen_adds_flags_and_withdraws_none(
    screen, researcher, make_session, before, text, shown, by_the_old_screen
):
    turn = make_session(researcher, ["And?", text]).turns.last()
    turn.scores.create(kind="risk", scorer="old", risks=before, flagged=bool(before))
    score_missing()
    score = turn.scores.get(kind="risk")
    assert (score.risks, score.flagged) == (shown, bool(shown))
    assert (score.scorer == "old") == by_the_old_screen
    assert Score.by_any_scorer.get(scorer="old").risks == before


@pytest.mark.parametrize(("metrics", "distress"), [({}, 0.5), ({"eid": 0.1}, 0.2)])
def test_a_session_shows_the_scores_that_its_stages_and_metrics_came_from(
    screen, researcher, make_session, metrics, distress
):
    session = make_session(researcher, ["Hello?", "Yes.", "And?", "Yes."], metrics=metrics)
    session.turns.update(stage=1)
    turn = session.turns.get(position=2)
    for kind in ("goal", "distress"):
        turn.scores.create(kind=kind, scorer="old", value=0.2)
    score_missing()
    assert turn.scores.get(kind="distress").value == distress
    assert turn.scores.get(kind="goal").value == 0.2
    today = Score.by_any_scorer.get(kind="goal", scorer="scripted")
    assert (today.turn, today.value) == (turn, 0.9)


def test_a_message_that_breaks_a_model_fails_nobody_elses_in_its_batch():
    def invert(numbers):
        return [1 / number for number in numbers]

    free = threading.Event()
    model_thread.submit(free.wait, 10)
    with ThreadPoolExecutor() as chats:
        broken, sound = (chats.submit(model_thread.call_on_each, invert, [n]) for n in (0, 2))
        while len(model_thread._waiting) < 2 and not broken.done():
            time.sleep(0.001)
        free.set()
    assert isinstance(broken.exception(), ZeroDivisionError)
    assert sound.result() == [0.5]
