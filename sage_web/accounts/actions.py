"""Writes to teams, memberships and invitations."""

import secrets
from collections.abc import Collection
from datetime import timedelta

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils import timezone

from sage_web.accounts import audit
from sage_web.accounts.models import Invitation, Membership, Team, User
from sage_web.accounts.roles import Permission, Role
from sage_web.locks import lock

INVITATION_LIFETIME = timedelta(days=7)
NEEDED_ROLES = {Role.RESEARCHER: "to manage its people", Role.SUPERVISOR: "to answer risk alerts"}


def invitable_roles(member: Membership) -> list[Role]:
    """The roles that a member may invite. Any but a trainee would widen a supervisor's access."""
    return list(Role) if member.can(Permission.MANAGE_TEAM) else [Role.COUNSELOR]


@transaction.atomic
def invite(*, actor: Membership, roles: Collection[str], note: str = "", email: str = "") -> str:
    """Makes an invitation, and returns its link's token, of which only a hash is stored."""
    actor.require(Permission.INVITE)
    if not set(roles) <= set(invitable_roles(actor)):
        raise PermissionDenied
    invitation, token = _issue(
        team=actor.team, invited_by=actor, roles=list(roles), note=note, email=email
    )
    audit.record(actor, "invitation.create", invitation, roles=list(roles))
    return token


@transaction.atomic
def invite_founder() -> str:
    """A token that sets up a new team, for whoever runs the server. It ends any earlier one."""
    Invitation.objects.filter(team=None, used_at=None).delete()
    return _issue(roles=Role.values)[1]


def _issue(**fields: object) -> tuple[Invitation, str]:
    token = secrets.token_urlsafe(32)
    expires_at = timezone.now() + INVITATION_LIFETIME
    return Invitation.objects.create(
        token_hash=Invitation.hash(token), expires_at=expires_at, **fields
    ), token


@transaction.atomic
def withdraw_invitation(*, actor: Membership, invitation: Invitation) -> None:
    actor.require(Permission.INVITE)
    if invitation.invited_by != actor:
        _require_manager(actor, invitation.team)
    audit.record(actor, "invitation.withdraw", invitation)
    invitation.delete()


@transaction.atomic
def accept_invitation(*, user: User, invitation: Invitation, team_name: str = "") -> Membership:
    """Gives the user the invitation's roles, beside any that they hold. A new `user` is saved."""
    if not Invitation.objects.open().filter(pk=invitation.pk).update(used_at=timezone.now()):
        raise ValidationError("This link has been used or has expired. Ask for a new one.")
    if user.pk is None and invitation.email:
        user.email = invitation.email  # which they have proved by following the link
    user.save()
    team = invitation.team or Team.objects.create(name=team_name)
    lock(team)
    member, created = Membership.objects.get_or_create(team=team, user=user)
    member.set_roles([*member.roles, *invitation.roles])
    member.is_active = True
    member.save()
    inviter = invitation.invited_by
    if created and inviter and inviter.is_supervisor and member.roles == [Role.COUNSELOR]:
        inviter.trainees.add(member)
    audit.record(member, "invitation.accept", invitation, roles=invitation.roles)
    return member


@transaction.atomic
def change_member(
    *,
    actor: Membership,
    member: Membership,
    roles: Collection[str],
    trainees: Collection[Membership],
) -> None:
    for affected in (member, *trainees):
        _require_manager(actor, affected.team)
    _set_roles(member, roles)
    member.trainees.set(trainees if member.is_supervisor else [])
    audit.record(
        actor, "member.change", member, roles=list(roles), trainees=[str(t.pk) for t in trainees]
    )


@transaction.atomic
def remove_member(*, actor: Membership, member: Membership) -> None:
    _require_manager(actor, member.team)
    member.is_active = False
    _set_roles(member, [])
    member.trainees.clear()
    member.tokens.all().delete()  # or they would work again if the person came back
    audit.record(actor, "member.remove", member)


def _set_roles(member: Membership, roles: Collection[str]) -> None:
    lock(member.team)  # or two researchers could remove each other
    lost = {role for role in member.roles if role not in roles}
    member.set_roles(roles)
    member.save()
    for role, reason in NEEDED_ROLES.items():
        if role in lost and not member.team.members.with_role(role).exists():
            raise ValidationError(f"A team needs at least one {role}, {reason}.")
    if lost:
        # Their open links could hand back what they have just lost.
        Invitation.objects.filter(invited_by=member, used_at=None).delete()


def _require_manager(actor: Membership, team: Team | None) -> None:
    actor.require(Permission.MANAGE_TEAM)
    if team != actor.team:
        raise PermissionDenied
