"""Chats, simulations and experiments run with the team's adopted calibration, and name it."""

import json
from io import StringIO
from uuid import uuid4

import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from counseling.chat.actions import send_message, start_chat
from counseling.chat.responder import respond
from counseling.models import Calibration, Score, Session
from review.transcripts import lines
from simulation.models import Experiment
from tests.simulation.test_simulate import DESIGN

pytestmark = pytest.mark.usefixtures("scripted")


def adopt(member, **fields):
    """Stage 1 then asks for more than the 0.9 that the scripted scorer gives."""
    fields = {"version": "v1", "scorer": "scripted", "by_stage": {"1": 0.95}} | fields
    return member.team.calibrations.create(adopted_at=timezone.now(), fitted_by=member, **fields)


def first_goal_is_met(session):
    respond(session.pk)
    send_message(actor=session.owner, session=session, message_id=uuid4(), text="Hello.")
    respond(session.pk)
    turn = session.turns.get(position=2)
    assert turn.scores.get(kind="goal").flagged == (turn.transition == "goal")
    return turn.transition == "goal"


def test_a_chat_keeps_the_calibration_that_it_began_with(counselor):
    before = start_chat(actor=counselor)
    adopt(counselor)
    during = start_chat(actor=counselor)
    assert first_goal_is_met(before)
    Calibration.objects.update(adopted_at=None)
    assert not first_goal_is_met(during)
    assert (before.calibration, during.calibration) == ("", "v1")


def test_another_teams_or_another_scorers_calibration_does_not_apply(counselor, stranger):
    adopt(stranger)
    adopt(counselor, scorer="an older scorer")
    session = start_chat(actor=counselor)
    assert first_goal_is_met(session)
    assert session.calibration == ""


def test_an_experiment_keeps_the_calibration_that_it_began_with(researcher, client_for, run_jobs):
    adopt(researcher)
    client_for(researcher).post(reverse("admin:simulation_experiment_add"), DESIGN)
    Calibration.objects.update(adopted_at=None)
    run_jobs()
    session = Session.objects.get()
    assert Experiment.objects.get().conditions.calibration == session.calibration == "v1"
    assert session.turns.filter(stage=1).last().transition == "cap"
    met = Score.objects.filter(kind="goal", flagged=True)
    assert sorted(met.values_list("turn__stage", flat=True)) == list(range(2, 12))


def test_simulate_uses_its_teams_calibration_and_its_output_imports_with_it(researcher):
    adopt(researcher)
    out = StringIO()
    call_command("simulate", f"--team={researcher.team}", stdout=out, stderr=StringIO())
    read = lines.read(json.loads(out.getvalue()))
    assert read.calibration == Session.objects.get().calibration == "v1"
    assert [u.stage for u in read.turns if u.goal_met] == list(range(2, 12))
