"""What the pages for correcting a transcript send."""

import re
from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import QueryDict

from counseling.models import Turn
from review.models.corrections import Voice


class StepForm(forms.Form):
    """What the editor does to a turn once any typing in it is stored."""

    id = forms.UUIDField()  # of the save
    step = forms.ChoiceField(
        choices=[(step, step) for step in ("split", "join", "remove", "speaker")], required=False
    )
    before = forms.CharField(required=False, strip=False)  # the caret, in the text that it showed
    after = forms.CharField(required=False, strip=False)
    role = forms.ChoiceField(choices=Turn.Role, required=False)
    speaker = forms.CharField(max_length=200, required=False)

    def clean(self) -> None:
        if self.cleaned_data.get("step") == "speaker" and not self.cleaned_data.get("role"):
            raise forms.ValidationError("Say whose turn it is.")


class VoicesForm(forms.Form):
    """A role and a label for each of the session's voices, which all change at once."""

    def __init__(self, data: QueryDict | None, voices: Sequence[Voice]) -> None:
        super().__init__(data)
        self.voices = voices
        for n, voice in enumerate(voices):
            self.fields[f"role-{n}"] = forms.ChoiceField(
                label="Role", choices=Turn.Role, initial=voice.role
            )
            self.fields[f"speaker-{n}"] = forms.CharField(
                label="Label", max_length=200, required=False, initial=voice.speaker
            )

    def pairs(self) -> list[list[forms.BoundField]]:
        return [[self[f"role-{n}"], self[f"speaker-{n}"]] for n in range(len(self.voices))]

    def changes(self) -> dict[Voice, Voice]:
        chosen = self.cleaned_data
        return {
            voice: Voice(chosen[f"role-{n}"], chosen[f"speaker-{n}"])
            for n, voice in enumerate(self.voices)
        }


class NameForm(forms.Form):
    name = forms.CharField(
        label="Name to redact",
        min_length=2,
        max_length=100,
        help_text="A person, a place or another identifier. A full name also finds its parts.",
        widget=forms.TextInput({"autocomplete": "off"}),
    )
    placeholder = forms.CharField(
        label="Replace it with",
        max_length=40,
        required=False,
        help_text="Such as [Person 2] or [Employer]. Left empty, the next free [Person] number.",
        widget=forms.TextInput({"autocomplete": "off"}),
    )

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if "[" in name or not any(map(str.isalnum, name)):
            raise forms.ValidationError("Type the name as it is written, without brackets.")
        return name

    def clean_placeholder(self) -> str:
        """Puts the placeholder in brackets, so that nobody takes it for what was said."""
        words = re.sub(r"[\[\]]", "", self.cleaned_data["placeholder"]).strip()
        return f"[{words}]" if words else ""

    def clean(self) -> dict[str, Any]:
        name, placeholder = (self.cleaned_data.get(key, "").casefold() for key in self.fields)
        if set(re.findall(r"[^\W\d]{2,}", name)) & set(re.findall(r"[^\W\d]{2,}", placeholder)):
            self.add_error("placeholder", "This holds the name itself.")
        return self.cleaned_data
