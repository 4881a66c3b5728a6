"""The supervisors' alerts, and the page for the team's crisis resources."""

from typing import Literal
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from counseling.chat.reads import chats_open_to
from counseling.engine.safety import countries
from counseling.models import Alert, Chat, CrisisResources
from counseling.safety.actions import save_alert_note, set_crisis_resources
from sage_web.accounts.access import memberships, requires
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.drafts import Change, Changes
from sage_web.saving import background_save, changes_in, checked, saved

PAGE_SIZE = 30


class ResourcesForm(forms.Form):
    country = forms.ChoiceField(
        choices=lambda: {k: c.name for k, c in countries().items()}, show_hidden_initial=True
    )
    text = forms.CharField(
        label="Your own resources (optional)",
        help_text="One to a line, such as your clinic’s on-call number. "
        "They are given in place of the country’s.",
        required=False,
        max_length=2000,
        widget=forms.Textarea({"rows": 5}),
        show_hidden_initial=True,
    )

    def changes(self) -> Changes:
        """The changes from what the page showed, which someone else may have changed since."""
        kinds: dict[str, Literal["choice", "text"]] = {"country": "choice", "text": "text"}
        return {
            name: Change(
                kind=kinds[name],
                was=self.data.get(self.add_initial_prefix(name), self.initial[name]),
                value=self.cleaned_data[name],
            )
            for name in self.changed_data
        }


class NoteForm(forms.Form):
    note = forms.CharField(error_messages={"required": "Write what you found and did."})


class ClosingForm(forms.Form):
    alert = forms.UUIDField()
    action = forms.IntegerField(min_value=0, required=False)  # the last turn on the page


@requires(Permission.SUPERVISE)
def alert_list(request: HttpRequest, member: Membership) -> HttpResponse:
    alerts = (
        Alert.objects.visible_to(member)
        .select_related(
            "turn__session__owner__user", "turn__session__chat__supervisor__user", "closed_by__user"
        )
        .order_by(F("closed_at").desc(nulls_first=True), "-created_at")
    )
    page = Paginator(alerts, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "counseling/safety/alerts.html", {"page": page})


@requires()
def alert_count(request: HttpRequest, member: Membership) -> HttpResponse:
    """Counts the open alerts in each of the user's teams: none must wait for them to switch."""
    counts = [
        (
            each.team,
            Alert.objects.visible_to(each).open().count(),
            Chat.objects.held_by(each).exclude(waiting_since=None).count(),
        )
        for each in memberships(request)
    ]
    return render(request, "counseling/safety/count.html", {"counts": counts})


@background_save
@requires(Permission.SUPERVISE)
def alert_note(request: HttpRequest, member: Membership, session_id: UUID) -> HttpResponse:
    chat = get_object_or_404(chats_open_to(member), pk=session_id)
    sent = checked(ClosingForm(request.GET.dict() | request.POST.dict()))
    alert = get_object_or_404(Alert, pk=sent["alert"], turn__session=chat.session)
    merged = save_alert_note(
        actor=member, alert=alert, changes=changes_in(request), close_up_to=sent["action"]
    )
    return saved(merged, errors=None if sent["action"] is None else NoteForm(merged.data))


@requires(Permission.EDIT_CRISIS_RESOURCES)
def crisis_resources(request: HttpRequest, member: Membership) -> HttpResponse:
    resources = CrisisResources.of(member.team)
    initial = {"country": resources.country, "text": resources.text}
    form = ResourcesForm(request.POST or None, initial=initial)
    if form.is_valid():
        if set_crisis_resources(actor=member, changes=form.changes()).clashes:
            messages.warning(
                request, "Saved, but someone else had just changed these too. Check them."
            )
        else:
            messages.success(request, "Saved the crisis resources.")
        return redirect("counseling:crisis_resources")
    context = {"form": form, "resources": resources}
    return render(request, "counseling/safety/resources.html", context)
