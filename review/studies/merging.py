"""A form with a Save button that writes only what was changed on its page."""

import json
from contextlib import suppress
from typing import Any, TypeVar

import pydantic
from django import forms
from django.db import models

from sage_web.drafts import Change, merge

Stored = TypeVar("Stored", bound=models.Model)
_SEEN = pydantic.TypeAdapter(dict[str, str])


class MergingForm(forms.ModelForm[Stored]):
    """Merges as a draft does, so an older tab undoes nothing. A clash is shown, and not stored."""

    seen = forms.CharField(required=False, widget=forms.HiddenInput)  # the fields, as first drawn

    def __init__(self, data: Any, *, instance: Stored) -> None:
        super().__init__(data, instance=instance)
        seen = stored = {name: _posted(value) for name, value in self.initial.items()}
        self.initial["seen"] = json.dumps(stored)
        with suppress(pydantic.ValidationError):
            seen = stored | _SEEN.validate_json(self.data.get("seen", ""))
        changes = {
            name: Change(kind=self._kind(name), was=seen[name], value=typed)
            for name in stored
            if (typed := self.data.get(name, "").replace("\r\n", "\n")) != seen[name]
        }
        self.merged = merge(stored, changes)
        self.data = self.merged.fields | {"seen": self.initial["seen"]}

    def _kind(self, name: str) -> Any:
        return {"textarea": "text", "text": "line"}.get(self[name].widget_type, "choice")

    def clean(self) -> None:
        for name in self.merged.clashes:
            kept = "This is yours" if self._kind(name) == "choice" else "Both texts are here"
            self.add_error(
                name, f"This was also changed elsewhere. {kept}: check it, and save again."
            )


def _posted(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else ""
    return "" if value is None else str(value).replace("\r\n", "\n")
