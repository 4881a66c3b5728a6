"""Roles, as bundles of named permissions."""

from enum import StrEnum, auto

from django.db import models


class Role(models.TextChoices):
    COUNSELOR = "counselor", "Trainee"
    EXPERT = "expert"
    SUPERVISOR = "supervisor"
    DIRECTOR = "director"
    RESEARCHER = "researcher"


class Permission(StrEnum):
    CHAT = auto()
    VIEW_SESSIONS = auto()  # which ones is decided by `Session.objects.visible_to`
    VIEW_TEAM_SESSIONS = auto()  # all but the uploads, which are private
    IMPORT = auto()
    ANNOTATE = auto()
    TEACH_CODERS = auto()
    RATE = auto()
    SUPERVISE = auto()
    DIRECT = auto()  # set up terms, and read every trainee’s sessions and released scores
    INVITE = auto()
    EDIT_CRISIS_RESOURCES = auto()
    EDIT_CLIENTS = auto()  # and read their beliefs and memories
    EXPORT = auto()
    EDIT_INSTRUMENTS = auto()
    RUN_STUDIES = auto()
    CALIBRATE = auto()
    SIMULATE = auto()
    MANAGE_TEAM = auto()
    READ_AUDIT_LOG = auto()
    DELETE_ANY_SESSION = auto()


_REVIEW = frozenset({Permission.VIEW_SESSIONS, Permission.IMPORT, Permission.ANNOTATE})
_LEAD = _REVIEW | {
    Permission.TEACH_CODERS,
    Permission.RATE,
    Permission.INVITE,
    Permission.EDIT_CRISIS_RESOURCES,
    Permission.EDIT_CLIENTS,
    Permission.EXPORT,
}

PERMISSIONS: dict[Role, frozenset[Permission]] = {
    Role.COUNSELOR: _REVIEW | {Permission.CHAT},
    Role.EXPERT: frozenset({Permission.RATE}),
    Role.SUPERVISOR: _LEAD | {Permission.SUPERVISE},
    Role.DIRECTOR: _REVIEW | {Permission.DIRECT},
    Role.RESEARCHER: _LEAD
    | {
        Permission.VIEW_TEAM_SESSIONS,
        Permission.EDIT_INSTRUMENTS,
        Permission.RUN_STUDIES,
        Permission.CALIBRATE,
        Permission.SIMULATE,
        Permission.MANAGE_TEAM,
        Permission.READ_AUDIT_LOG,
        Permission.DELETE_ANY_SESSION,
    },
}
