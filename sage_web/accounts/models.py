"""Users, the teams that they belong to, invitations and the audit log."""

import copy
import hashlib
import re
import uuid
from collections.abc import Iterable
from functools import cache
from typing import Self

from django.contrib.auth.models import AbstractUser
from django.core.exceptions import PermissionDenied
from django.db import models
from django.utils import timezone

from sage_web.accounts.roles import PERMISSIONS, Permission, Role


class RandomIdModel(models.Model):
    """A row whose id can stand in a URL without telling anything about it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)

    class Meta:
        abstract = True


class User(AbstractUser):
    name = models.CharField("your name", max_length=150)
    first_name = last_name = None  # type: ignore[assignment]

    REQUIRED_FIELDS = ["name"]

    def __str__(self) -> str:
        return self.name or self.username

    @property
    def mail_address(self) -> str:
        """Where to mail them. Empty until they have confirmed one, and for a closed account."""
        return self.email if self.is_active else ""

    @classmethod
    def stored_name(cls, typed: str) -> str:
        """The username that is meant, whatever its case. An unknown one comes back in lower case.

        Where older accounts differ only by case, each answers to its own exact spelling.
        """
        # A pattern, since SQLite's `iexact` knows the case of ASCII letters alone.
        alike = cls.objects.filter(username__iregex=f"^{re.escape(typed)}$")
        names = list(alike.values_list("username", flat=True))
        return typed if typed in names else names[0] if len(names) == 1 else typed.lower()


class Team(RandomIdModel):
    name = models.CharField(max_length=150)
    created_at = models.DateTimeField(auto_now_add=True)
    requires_second_factor = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name


@cache
def _flags_granting(permission: Permission) -> list[str]:
    return [f"is_{role}" for role in Role if permission in PERMISSIONS[role]]


class MembershipQuerySet(models.QuerySet["Membership"]):
    def active(self) -> Self:
        return self.filter(is_active=True, user__is_active=True).select_related("user", "team")

    def with_role(self, role: Role) -> Self:
        return self.active().filter(**{f"is_{role}": True})

    def supervised(self) -> Self:
        """The trainees: those who have a supervisor, whether or not they are still in the team."""
        return self.filter(pk__in=Membership.trainees.through.objects.values("to_membership"))

    def who_can(self, permission: Permission) -> Self:
        holds = dict.fromkeys(_flags_granting(permission), True)
        return self.active().filter(models.Q(**holds, _connector=models.Q.OR))


class Membership(RandomIdModel):
    """A user's place in a team, and the actor of every write.

    A removed member's row stays, inactive, so that their ratings and comments keep their author.
    """

    team = models.ForeignKey(Team, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.PROTECT, related_name="memberships")
    is_counselor = models.BooleanField(default=False)
    is_expert = models.BooleanField(default=False)
    is_supervisor = models.BooleanField(default=False)
    is_director = models.BooleanField(default=False)
    is_researcher = models.BooleanField(default=False)
    is_active = models.BooleanField(default=True)
    trainees = models.ManyToManyField(
        "self", symmetrical=False, related_name="supervisors", blank=True
    )
    joined_at = models.DateTimeField(auto_now_add=True)

    objects = MembershipQuerySet.as_manager()

    class Meta:
        ordering = ["joined_at"]
        constraints = [models.UniqueConstraint(fields=["team", "user"], name="one_membership")]

    def __str__(self) -> str:
        return str(self.user)

    @property
    def roles(self) -> list[Role]:
        return [role for role in Role if getattr(self, f"is_{role}")]

    @property
    def role_names(self) -> str:
        return ", ".join(role.label for role in self.roles)

    def set_roles(self, roles: Iterable[str]) -> None:
        held = set(roles)
        for role in Role:
            setattr(self, f"is_{role}", role in held)

    def without(self, role: Role) -> Self:
        """A copy that is never saved, for asking what their other roles would allow."""
        lesser = copy.copy(self)
        lesser.set_roles(held for held in self.roles if held != role)
        return lesser

    def can(self, permission: Permission) -> bool:
        return self.is_active and any(getattr(self, flag) for flag in _flags_granting(permission))

    def require(self, permission: Permission) -> None:
        if not self.can(permission):
            raise PermissionDenied


class InvitationQuerySet(models.QuerySet["Invitation"]):
    def open(self) -> Self:
        return self.filter(used_at=None, expires_at__gt=timezone.now())

    def for_token(self, token: str) -> Self:
        return self.open().filter(token_hash=Invitation.hash(token))


class Invitation(RandomIdModel):
    """A link that works once. With no team, it sets up a new team and its first account."""

    team = models.ForeignKey(Team, models.CASCADE, null=True, related_name="invitations")
    invited_by = models.ForeignKey(Membership, models.CASCADE, null=True, related_name="+")
    note = models.CharField(max_length=150, blank=True)
    email = models.EmailField(blank=True)  # if the link was mailed there, and shown to nobody
    roles = models.JSONField(default=list)
    token_hash = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
    used_at = models.DateTimeField(null=True)

    objects = InvitationQuerySet.as_manager()

    def __str__(self) -> str:
        return self.note or self.email or "Invitation"

    @property
    def role_names(self) -> str:
        return ", ".join(Role(role).label for role in self.roles)

    @staticmethod
    def hash(token: str) -> str:
        return hashlib.sha256(token.encode()).hexdigest()


class AuditEvent(models.Model):
    """Who did what to which row. It holds ids and counts, never a transcript's text."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="audit_events")
    actor = models.ForeignKey(Membership, models.PROTECT, related_name="+")
    action = models.CharField(max_length=60)
    target_type = models.CharField(max_length=60)
    target_id = models.CharField(max_length=36)
    details = models.JSONField(default=dict)
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["target_id", "actor", "at"], name="events_of_target")]

    def __str__(self) -> str:
        return f"{self.action} {self.target_type} {self.target_id}"
