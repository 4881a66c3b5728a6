"""A team's bots, in the API."""

from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from counseling.bots import actions
from counseling.bots.forms import BotForm
from counseling.models.team_models import Bot
from sage_web.accounts.roles import Permission
from sage_web.api.access import actor
from sage_web.saving import checked

router = Router()


class BotIn(Schema):
    name: str
    url: str
    model: str
    key: str = ""
    system_prompt: str = ""
    provider: str = "other"
    timeout: int | None = None
    in_flight: int | None = None


class BotOut(Schema):
    id: UUID
    name: str = Field(alias="scheme")
    url: str
    model: str = Field(alias="name")
    system_prompt: str


@router.get("", response=list[BotOut])
@paginate
def list_bots(request: HttpRequest) -> QuerySet[Bot]:
    return actor(request, Permission.MANAGE_TEAM).team.bots.all()


@router.post("", response={201: BotOut})
def register_bot(request: HttpRequest, bot: BotIn) -> Status[Bot]:
    """Registers a bot. Its key is stored encrypted, and never given out."""
    member = actor(request, Permission.MANAGE_TEAM)
    checked(form := BotForm(None, bot.model_dump() | {"scheme": bot.name, "name": bot.model}))
    return Status(201, actions.save_bot(actor=member, bot=None, **form.values()))


@router.delete("/{uuid:bot_id}", response={204: None})
def remove_bot(request: HttpRequest, bot_id: UUID) -> Status[None]:
    member = actor(request, Permission.MANAGE_TEAM)
    actions.remove_bot(actor=member, bot=get_object_or_404(member.team.bots, pk=bot_id))
    return Status(204, None)
