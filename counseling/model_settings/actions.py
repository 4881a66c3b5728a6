"""Changing a team's endpoints, its model for each role, and its consent."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction

from counseling.downloads import current_download, ensure_models
from counseling.language.providers import load_providers
from counseling.model_settings.sources import Choice, hosts_in_use, local_models
from counseling.models.team_models import Bot, Endpoint, ModelRole, ServedModel
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.locks import lock
from sage_web.sealing import seal, unseal


@transaction.atomic
def save_endpoint(
    *, actor: Membership, endpoint: Endpoint | None, name: str, **connection: Any
) -> Endpoint:
    """Changes the endpoint, or adds one if it is None."""
    lock_settings(actor, endpoint)
    endpoint = endpoint or Endpoint(team=actor.team)
    if actor.team.endpoints.filter(name=name).exclude(pk=endpoint.pk).exists():
        raise ValidationError({"name": "Another of your endpoints has this model."})
    save_connection(endpoint, name=name, **connection)
    forget_unused_hosts(actor)
    audit.record(actor, "endpoint.save", actor.team, model=name, host=endpoint.host)
    return endpoint


def save_connection(
    row: ServedModel, *, provider: str, name: str, url: str, key: str, options: dict[str, Any]
) -> None:
    """Saves a server's details. With no `key`, the stored one stays only if the address does."""
    key = key or unseal(row.sealed_key, url) or ""
    if not key and load_providers()[provider].needs_key:
        again = " A stored key is never sent to a new address." if row.sealed_key else ""
        raise ValidationError({"key": f"Enter the API key.{again}"})
    row.provider, row.name, row.url = provider, name, url
    row.sealed_key, row.options = seal(key, url), options
    row.save()


@transaction.atomic
def remove_endpoint(*, actor: Membership, endpoint: Endpoint) -> None:
    """Removes an endpoint. Its roles go back to the installation's models."""
    lock_settings(actor, endpoint)
    audit.record(actor, "endpoint.remove", actor.team, model=endpoint.name, host=endpoint.host)
    endpoint.delete()
    forget_unused_hosts(actor)


@transaction.atomic
def choose_models(*, actor: Membership, choices: Mapping[ModelRole, Choice]) -> None:
    lock_settings(actor)
    for role, choice in choices.items():
        actor.team.role_models.filter(role=role).delete()
        if isinstance(choice, Endpoint):
            lock_settings(actor, choice)
            actor.team.role_models.create(role=role, endpoint=choice)
        elif choice:
            if choice not in local_models():
                raise ValidationError("This machine does not offer that model.")
            actor.team.role_models.create(role=role, local_name=choice)
            transaction.on_commit(_download)
        name = str(choice) or "the installation’s"
        audit.record(actor, "model.choose", actor.team, role=role.label.lower(), model=name)


@transaction.atomic
def set_consent(*, actor: Membership, host: str, allowed: bool) -> None:
    """Lets the team's live and imported sessions go to this server, or keeps them in again."""
    lock_settings(actor)
    if not allowed:
        actor.team.allowed_hosts.filter(host=host).delete()
    elif host in hosts_in_use(actor.team):
        actor.team.allowed_hosts.get_or_create(host=host)
    else:
        raise ValidationError("The model’s server has changed since you opened this page.")
    audit.record(actor, "endpoint.allow" if allowed else "endpoint.refuse", actor.team, host=host)


def lock_settings(actor: Membership, row: Endpoint | Bot | None = None) -> None:
    """Checks the permission, takes the team's lock, and reads the endpoint or bot afresh."""
    actor.require(Permission.MANAGE_TEAM)
    lock(actor.team)
    if row:
        if not type(row).objects.filter(pk=row.pk, team=actor.team).exists():
            raise PermissionDenied
        row.refresh_from_db()


def _download() -> None:
    if not ((download := current_download()) and download.is_unfinished):
        ensure_models()


def forget_unused_hosts(actor: Membership) -> None:
    """Drops the consent for unused hosts, or it would come back with the server."""
    actor.team.allowed_hosts.exclude(host__in=hosts_in_use(actor.team)).delete()
