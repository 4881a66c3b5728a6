"""Finds trained policies: a team's own, and the installation's."""

import json
from pathlib import Path

from django.conf import settings

from counseling.engine import weights
from counseling.engine.policies import RandomPolicy
from counseling.engine.weights import Weights
from counseling.models import Policy
from sage_web.accounts.models import Team

VERDICT = "verdict.json"  # beside the shipped policy: how it did against chance, by its name


def installed_policy() -> Weights | None:
    """The file that SAGE_POLICY names, or else Sage's own. `random` asks for none."""
    if RandomPolicy.name == settings.SAGE_POLICY:
        return None
    if settings.SAGE_POLICY:
        return Weights.open(Path(settings.SAGE_POLICY))
    return Weights.open(weights.SHIPPED) if weights.SHIPPED.exists() else None


def chat_policy(team: Team | None, name: str | None = None) -> Weights | None:
    """The team's choice, or else the installation's. A chat names the one that it began with."""
    if name == RandomPolicy.name:
        return None
    wanted = {"name": name} if name else {"in_chat": True}
    chosen = team and Policy.objects.filter(team=team, **wanted).first()
    return chosen.weights if chosen else installed_policy()


def team_policies(team: Team | None) -> dict[str, Weights]:
    """All that the team can use, by name."""
    found = [policy.weights for policy in Policy.objects.filter(team=team)] if team else []
    return {policy.name: policy for policy in [*found, installed_policy()] if policy}


def verdict_on(name: str) -> str:
    """How a policy did against random intentions, if it is the one that was tested and shipped."""
    file = weights.SHIPPED.with_name(VERDICT)
    return str(json.loads(file.read_bytes()).get(name, "")) if file.exists() else ""
