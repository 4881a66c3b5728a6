"""The write functions refuse by themselves, whatever a page has checked before."""

import pytest
from django.core.exceptions import PermissionDenied

from sage_web.accounts.models import AuditEvent
from simulation.casebook.actions import correct_intake
from simulation.clients.intake import Intake
from simulation.experiments.actions import delete_experiment
from simulation.interviews.actions import launch_interviews
from simulation.models import Experiment, InterviewRound
from simulation.policies.actions import use_in_chat
from simulation.policies.storing import add_policy
from simulation.practice import actions as practice
from tests.scripted import policy_that_favours
from tests.simulation.clients.test_practice import assign
from tests.simulation.test_simulate import launch


def assert_refused(actor, writes):
    before = AuditEvent.objects.count()
    for write, arguments in writes.items():
        with pytest.raises(PermissionDenied):
            write(actor=actor, **arguments)
    assert AuditEvent.objects.count() == before


def test_nobody_acts_on_another_teams_clients_or_runs(
    ecas_client, researcher, stranger, make_member, client_for
):
    launch(client_for(researcher), schemes=["naive"])
    policy = add_policy(actor=researcher, weights=policy_that_favours(0))
    version = ecas_client.current
    chosen = {"version": version, "manner": "plain"}
    assert_refused(
        make_member("researcher", "supervisor", "counselor", team=stranger.team),
        {
            correct_intake: {"client": ecas_client, "intake": Intake(id="x")},
            launch_interviews: {"round": InterviewRound(label="x"), "versions": [version]},
            delete_experiment: {"experiment": Experiment.objects.get()},
            use_in_chat: {"policy": policy, "used": True},
            practice.start_practice: chosen,
            practice.set_exercise: chosen | {"trainees": [], "instructions": ""},
        },
    )


def test_nobody_acts_on_a_colleagues_trainee_exercise_or_practice(
    ecas_client, counselor, supervisor, make_member
):
    exercise = assign(supervisor, counselor, ecas_client.current)
    begun = practice.begin_exercise(actor=counselor, exercise=exercise)
    chosen = {"version": ecas_client.current, "manner": "plain", "instructions": ""}
    assert_refused(
        make_member("supervisor", "counselor"),
        {
            practice.set_exercise: chosen | {"trainees": [counselor]},
            practice.withdraw_exercise: {"exercise": exercise},
            practice.begin_exercise: {"exercise": exercise},
            practice.hand_in: {"practice": begun},
            practice.send_to_supervisor: {"practice": begun},
        },
    )
