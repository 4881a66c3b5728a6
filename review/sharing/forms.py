"""The form that shares uploads with members, or takes a share back."""

from typing import Any
from uuid import UUID

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict

from counseling.records.sharing import possible_readers
from sage_web.accounts.models import Membership

MAX_SESSIONS = 10_000


class ShareForm(forms.Form):
    """Who to share with. It names its sessions, so that one imported since is not shared too."""

    sessions = forms.CharField(max_length=MAX_SESSIONS * 37)
    members = forms.ModelMultipleChoiceField(
        Membership.objects.none(),
        required=False,
        error_messages={"invalid_choice": "Someone whom you chose can no longer read sessions."},
    )
    stop = forms.ModelChoiceField(Membership.objects.none(), required=False)

    def __init__(self, data: QueryDict, *, actor: Membership) -> None:
        super().__init__(data)
        self.fields["members"].queryset = possible_readers(actor)  # type: ignore[attr-defined]
        self.fields["stop"].queryset = actor.team.members.all()  # type: ignore[attr-defined]

    def clean_sessions(self) -> list[UUID]:
        return list(map(forms.UUIDField().clean, self.cleaned_data["sessions"].split()))

    def clean(self) -> dict[str, Any]:
        if not (self.errors or self.cleaned_data["members"] or self.cleaned_data["stop"]):
            raise ValidationError("Tick the members to share with.")
        return self.cleaned_data
