"""The list of a team's bots, and the page of one."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from counseling.bots import actions
from counseling.bots.forms import BotForm
from counseling.model_settings.sources import Source
from counseling.model_settings.trial import try_model
from counseling.model_settings.views import show_outcome
from sage_web.accounts.access import requires
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.forms import refusal_shown


@requires(Permission.MANAGE_TEAM)
def bot_list(request: HttpRequest, member: Membership) -> HttpResponse:
    context = {
        "bots": [(bot, Source.chosen(bot).problem) for bot in member.team.bots.all()],
        "allowed": set(member.team.allowed_hosts.values_list("host", flat=True)),
    }
    return render(request, "counseling/bots/list.html", context)


@sensitive_post_parameters("key")
@requires(Permission.MANAGE_TEAM)
def edit(request: HttpRequest, member: Membership, bot_id: UUID | None = None) -> HttpResponse:
    bot = get_object_or_404(member.team.bots, pk=bot_id) if bot_id else None
    form = BotForm(bot, request.POST or None)
    if form.is_valid():
        with refusal_shown(form):
            saved = actions.save_bot(actor=member, bot=bot, **form.values())
            messages.success(request, f"Saved {saved}. Press Test to try it.")
            return redirect("bots:list")
    return render(request, "counseling/bots/edit.html", {"form": form, "endpoint": bot})


@require_POST
@requires(Permission.MANAGE_TEAM)
def remove(request: HttpRequest, member: Membership, bot_id: UUID) -> HttpResponse:
    bot = get_object_or_404(member.team.bots, pk=bot_id)
    actions.remove_bot(actor=member, bot=bot)
    messages.success(request, f"Removed {bot}, and its key. Its sessions stay.")
    return redirect("bots:list")


@require_POST
@requires(Permission.MANAGE_TEAM)
def try_bot(request: HttpRequest, member: Membership, bot_id: UUID) -> HttpResponse:
    bot = get_object_or_404(member.team.bots, pk=bot_id)
    return show_outcome(request, try_model(Source.chosen(bot)))
