"""Adds a trained policy to a team's."""

from django.db import transaction

from counseling.engine.weights import Weights
from counseling.models import Policy
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission


@transaction.atomic
def add_policy(*, actor: Membership, weights: Weights) -> Policy:
    """Adds a policy to the team's, unless the team already has it."""
    actor.require(Permission.SIMULATE)
    policy, is_new = Policy.objects.get_or_create(
        team=actor.team, name=weights.name, defaults={"file": weights.data}
    )
    if is_new:
        audit.record(actor, "policy.create", policy)
    return policy
