"""The form that registers a bot."""

from typing import Any

from django import forms
from django.core.validators import RegexValidator

from counseling.engine.schemes import load_schemes
from counseling.model_settings.forms import EndpointForm
from counseling.models.team_models import Bot


class BotForm(EndpointForm):
    scheme = forms.CharField(
        label="Name",
        max_length=40,
        validators=[RegexValidator(r"^\w[\w .+-]*\Z", "Use letters, digits, spaces and . + - _")],
        help_text="Results and reports call it by this name. Raters never see it.",
    )
    system_prompt = forms.CharField(
        required=False,
        max_length=50_000,
        widget=forms.Textarea({"rows": 5}),
        help_text="Optional. It is all that the bot is sent besides the conversation.",
    )
    reasoning_effort = reasoning_tokens = starts_thinking = None  # type: ignore[assignment]
    advanced = ("timeout", "in_flight")
    field_order = ["scheme", "provider", "url", "name", "key", "system_prompt"]

    def __init__(self, bot: Bot | None, data: Any = None) -> None:
        super().__init__(bot, data)
        self.initial = {"provider": "other", **self.initial}
        if bot:
            self.initial |= {"scheme": bot.scheme, "system_prompt": bot.system_prompt}
        self.fields["name"].help_text = "What its server calls it."
        self.fields["url"].help_text = "Of an OpenAI-compatible server. Most end in /v1."

    def clean_scheme(self) -> str:
        name = " ".join(self.cleaned_data["scheme"].split())
        if name.casefold() in load_schemes():
            raise forms.ValidationError("One of Sage’s own schemes has this name.")
        return name

    def clean_system_prompt(self) -> str:
        """Undoes the two-character line breaks that a browser sends."""
        return str(self.cleaned_data["system_prompt"]).replace("\r\n", "\n")
