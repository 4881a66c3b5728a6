"""Making and revoking API tokens."""

import secrets
from datetime import timedelta

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils import timezone

from sage_web.accounts import audit
from sage_web.accounts.models import Invitation, Membership
from sage_web.accounts.roles import Permission
from sage_web.api.models import Token
from sage_web.locks import lock

MAX_DAYS = 365


@transaction.atomic
def create_token(*, actor: Membership, name: str, days: int, is_read_only: bool) -> str:
    """Makes a token, and returns its secret, of which only a hash is stored."""
    lock(actor)
    if actor.tokens.filter(name=name).exists():
        raise ValidationError(
            {"name": "You have a token of this name. Revoke it, or choose another."}
        )
    secret = f"sage_{secrets.token_urlsafe(32)}"
    token = actor.tokens.create(
        name=name,
        secret_hash=Invitation.hash(secret),
        is_read_only=is_read_only,
        expires_at=timezone.now() + timedelta(days=min(days, MAX_DAYS)),
    )
    audit.record(actor, "token.create", token, may="only reads" if is_read_only else "can write")
    return secret


@transaction.atomic
def revoke_token(*, actor: Membership, token: Token) -> None:
    """Revokes one's own token or, for whoever manages the team, anyone's."""
    if token.member != actor:
        actor.require(Permission.MANAGE_TEAM)
    if token.member.team_id != actor.team_id:
        raise PermissionDenied
    audit.record(actor, "token.revoke", token)
    token.delete()
