"""Registering, changing and removing a team's bots."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from counseling.model_settings.actions import forget_unused_hosts, lock_settings, save_connection
from counseling.models import Session
from counseling.models.team_models import Bot
from sage_web.accounts import audit
from sage_web.accounts.models import Membership


@transaction.atomic
def save_bot(
    *, actor: Membership, bot: Bot | None, scheme: str, system_prompt: str, **connection: Any
) -> Bot:
    """Saves a bot. Once it has played, only its connection can change, or results would mix."""
    lock_settings(actor, bot)
    identity = scheme, connection["name"], system_prompt
    if bot and identity != (bot.scheme, bot.name, bot.system_prompt) and _has_played(bot):
        raise ValidationError(
            "It has played sessions, so its name, model and prompt stay. Register the new version "
            "as another bot."
        )
    bot = bot or Bot(team=actor.team)
    if actor.team.bots.filter(scheme__iexact=scheme).exclude(pk=bot.pk).exists():
        raise ValidationError({"scheme": "Another of your bots has this name."})
    bot.scheme, bot.system_prompt = scheme, system_prompt
    save_connection(bot, **connection)
    forget_unused_hosts(actor)
    audit.record(actor, "bot.save", actor.team, name=scheme, host=bot.host)
    return bot


@transaction.atomic
def remove_bot(*, actor: Membership, bot: Bot) -> None:
    """Removes a bot, and keeps its sessions."""
    lock_settings(actor, bot)
    audit.record(actor, "bot.remove", actor.team, name=bot.scheme)
    bot.delete()
    forget_unused_hosts(actor)


def _has_played(bot: Bot) -> bool:
    played = bot.team.sessions.filter(scheme=bot.scheme)
    return played.exclude(source=Session.Source.IMPORTED).exists()
