"""Each write checks its actor itself, so a view that forgot to would still let nobody through."""

from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.management import CommandError
from django.utils import timezone

from counseling.bots.actions import remove_bot
from counseling.chat.actions import start_chat
from counseling.model_settings.actions import choose_models, remove_endpoint
from counseling.models.team_models import ModelRole
from counseling.records.deleting import delete_sessions
from counseling.safety.actions import take_over
from counseling.tasks import queue_screening
from sage_web.accounts.actions import accept_invitation, change_member, invite, remove_member
from sage_web.accounts.commands import acting_member
from sage_web.accounts.models import Invitation, Team
from sage_web.accounts.roles import Permission, Role
from sage_web.api.actions import create_token, revoke_token
from sage_web.jobs.actions import cancel_job
from sage_web.notifications.actions import dismiss


def test_no_role_in_another_team_lets_anyone_change_this_one(
    scripted, team, counselor, stranger, make_session
):
    session, chat = make_session(counselor), start_chat(actor=counselor)
    endpoint, bot = team.endpoints.create(name="m"), team.bots.create(scheme="careful")
    job = queue_screening(actor=counselor, sessions=[session])
    create_token(actor=counselor, name="Notebook", days=1, is_read_only=True)
    delivery = team.deliveries.create(purpose=1, expires_at=timezone.now() + timedelta(days=1))
    for write, arguments in [
        (delete_sessions, {"sessions": [session]}),
        (take_over, {"session": chat}),
        (remove_endpoint, {"endpoint": endpoint}),
        (choose_models, {"choices": {ModelRole.COUNSELOR: endpoint}}),
        (remove_bot, {"bot": bot}),
        (remove_member, {"member": counselor}),
        (change_member, {"member": stranger, "roles": list(Role), "trainees": [counselor]}),
        (revoke_token, {"token": counselor.tokens.get()}),
        (cancel_job, {"job": job}),
        (dismiss, {"delivery": delivery}),
    ]:
        with pytest.raises(PermissionDenied):
            write(actor=stranger, **arguments)


def test_a_supervisor_invites_only_trainees(supervisor):
    with pytest.raises(PermissionDenied):
        invite(actor=supervisor, roles=[Role.COUNSELOR, Role.RESEARCHER])


def test_of_two_who_have_opened_one_invitation_only_the_first_joins(researcher, expert, stranger):
    opened = Invitation.objects.for_token(invite(actor=researcher, roles=[Role.SUPERVISOR])).get()
    accept_invitation(user=expert.user, invitation=opened)
    with pytest.raises(ValidationError, match="has been used"):
        accept_invitation(user=stranger.user, invitation=opened)


def test_a_team_cannot_name_a_folder_as_its_model(researcher, tmp_path):
    with pytest.raises(ValidationError, match="does not offer"):
        choose_models(actor=researcher, choices={ModelRole.COUNSELOR: str(tmp_path)})


def test_a_command_acts_in_one_team_as_a_member_who_may(team, researcher, counselor, stranger):
    with pytest.raises(CommandError, match="who may do this"):
        acting_member(team.name, counselor.user.username, Permission.EXPORT)
    Team.objects.update(name="Clinic")
    with pytest.raises(CommandError, match="Several teams"):
        acting_member("Clinic", None, Permission.EXPORT)
    assert acting_member(str(team.pk), None, Permission.EXPORT) == researcher
