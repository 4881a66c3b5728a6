"""The chat's pages, and the buttons on them."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django import forms
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from counseling.backends import model_for
from counseling.chat import actions
from counseling.chat.reads import chats_open_to, layout, page_context
from counseling.chat.state import notice_lapse
from counseling.downloads import current_download
from counseling.engine.schemes import DEEPSAGE
from counseling.models import Override
from counseling.models.team_models import ModelRole
from counseling.reads import record_view
from sage_web.accounts.access import requires
from sage_web.accounts.models import Membership, Team
from sage_web.accounts.roles import Permission
from sage_web.saving import background_save, changes_in, checked, refusal

PAGE_SIZE = 20


class StartForm(forms.Form):
    title = forms.CharField(label="Title (optional)", max_length=200, required=False)
    scheme = forms.TypedChoiceField(label="Talk to", required=False, empty_value=DEEPSAGE)

    def __init__(self, team: Team, data: Any) -> None:
        super().__init__(data)
        if bots := actions.bots_in_chat(team):
            choices = [(DEEPSAGE, "DeepSAGE"), *((name, name) for name in bots)]
            self.fields["scheme"].choices = choices  # type: ignore[attr-defined]
        else:
            self.fields["scheme"].widget = forms.HiddenInput()


class MessageForm(forms.Form):
    id = forms.UUIDField()  # the browser's, so that a message that is sent again is noticed


class PressForm(forms.Form):
    """What any of the buttons can send."""

    kind = forms.ChoiceField(choices=Override.Kind, required=False)
    intention = forms.CharField(required=False)
    up_to = forms.IntegerField(min_value=0, required=False)

    def clean_up_to(self) -> int:
        return self.cleaned_data["up_to"] or 0


@requires(Permission.CHAT)
def chat_list(request: HttpRequest, member: Membership) -> HttpResponse:
    form = StartForm(member.team, request.POST if request.method == "POST" else None)
    if form.is_valid():
        return redirect("counseling:chat", actions.start_chat(actor=member, **form.cleaned_data).pk)
    mine = chats_open_to(member).filter(session__owner=member, partner="")
    mine = mine.order_by("-session__created_at")
    context = {
        "form": form,
        "page": Paginator(mine, PAGE_SIZE).get_page(request.GET.get("page")),
        "model": model_for(member.team, ModelRole.COUNSELOR).name,
        "download": current_download(),
    }
    return render(request, "counseling/chat/list.html", context)


@requires(Permission.VIEW_SESSIONS)
def chat_page(request: HttpRequest, member: Membership, session_id: UUID) -> HttpResponse:
    chat = get_object_or_404(chats_open_to(member), pk=session_id)
    notice_lapse(chat)
    record_view(member, chat.pk)
    context = page_context(member, chat) | {
        "download": current_download(),
        "max_length": actions.MAX_MESSAGE_CHARACTERS,
    }
    return render(request, f"{layout(chat)[0]}/page.html", context)


@background_save
@requires(Permission.VIEW_SESSIONS)
def message(request: HttpRequest, member: Membership, session_id: UUID) -> HttpResponse:
    chat = get_object_or_404(chats_open_to(member), pk=session_id)
    message_id, typed = checked(MessageForm(request.GET))["id"], changes_in(request).get("text")
    text = str(typed.value) if typed else ""
    actions.send_message(actor=member, session=chat.session, message_id=message_id, text=text)
    return JsonResponse({"message": ""})  # the conversation itself shows that it is stored


@require_POST
@requires(Permission.VIEW_SESSIONS)
def press(
    request: HttpRequest,
    member: Membership,
    session_id: UUID,
    action: Callable[..., None],
    fields: tuple[str, ...] = (),
) -> HttpResponse:
    """Runs the write that the route names. The socket brings its effect to the page."""
    chat = get_object_or_404(chats_open_to(member), pk=session_id)
    try:
        sent = checked(PressForm(request.POST))
        action(actor=member, session=chat.session, **{name: sent[name] for name in fields})
    except ValidationError as error:
        return refusal(" ".join(error.messages), 409)
    return HttpResponse(status=204)
