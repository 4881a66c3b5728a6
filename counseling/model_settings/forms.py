"""The forms for an endpoint and for the model of each role."""

from typing import Any

from django import forms
from django.core.validators import RegexValidator

from counseling.language.addresses import web_address
from counseling.language.providers import Provider, load_providers
from counseling.model_settings.sources import Choice, Source, local_models
from counseling.models.team_models import Endpoint, ModelRole, ServedModel
from sage_web.accounts.models import Team

DUTIES = {
    ModelRole.COUNSELOR: "Writes the counselor’s replies, in chats and simulations.",
    ModelRole.CLIENT: "Plays the client in practice, simulations and interviews.",
    ModelRole.JUDGE: "Rates transcripts in studies and interviews.",
    ModelRole.GENERATOR: "Writes new clients’ profiles and memories.",
}
EFFORTS = ["none", "minimal", "low", "medium", "high"]


class RolesForm(forms.Form):
    """The model for each role. Fields carry their shown value, so tabs do not undo each other."""

    def __init__(self, team: Team, data: Any = None) -> None:
        chosen = {row.role: _value(row.choice) for row in team.role_models.all()}
        super().__init__(data, initial=chosen)
        offered: list[Choice] = [*team.endpoints.all(), *local_models()]
        self._choices = {_value(choice): choice for choice in ["", *offered]}
        options = [(_value(choice), str(Source.chosen(choice))) for choice in offered]
        for role in ModelRole:
            self.fields[role] = forms.ChoiceField(
                label=role.label,
                help_text=DUTIES[role],
                choices=[("", f"Default: {Source.chosen('', role)}"), *options],
                required=False,
                show_hidden_initial=True,
            )

    def choice(self, role: ModelRole) -> Choice:
        return self._choices[self.cleaned_data[role]]

    def changes(self) -> dict[ModelRole, Choice]:
        return {role: self.choice(role) for role in ModelRole if role in self.changed_data}


def _value(choice: Choice) -> str:
    return str(choice.pk) if isinstance(choice, Endpoint) else choice


class EndpointForm(forms.Form):
    provider = forms.ChoiceField(
        choices=lambda: [(name, preset.label) for name, preset in load_providers().items()]
    )
    name = forms.CharField(
        label="Model",
        max_length=150,
        help_text="As the provider spells it. For Azure, the name of your deployment.",
    )
    url = forms.CharField(
        label="Address",
        max_length=250,
        required=False,
        help_text="Leave it empty for the provider’s usual one. Azure needs your resource’s.",
        widget=forms.TextInput({"inputmode": "url", "autocomplete": "off"}),
    )
    key = forms.CharField(
        label="API key",
        max_length=4000,
        required=False,
        validators=[RegexValidator(r"^[!-~]*\Z", "A key has no spaces or accents. Copy it again.")],
        help_text="It is stored encrypted, and never shown again.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    timeout = forms.IntegerField(
        label="Seconds to wait for an answer to begin", min_value=1, max_value=600, required=False
    )
    in_flight = forms.IntegerField(
        label="Requests at once", min_value=1, max_value=64, required=False
    )
    reasoning_effort = forms.ChoiceField(
        choices=[("", "The provider’s preset"), *((name, name) for name in EFFORTS)], required=False
    )
    reasoning_tokens = forms.IntegerField(
        label="Room for reasoning, in tokens", min_value=0, max_value=100_000, required=False
    )
    starts_thinking = forms.BooleanField(
        label="Its reasoning has a closing tag but no opening one", required=False
    )
    advanced: tuple[str, ...] = (
        "timeout",
        "in_flight",
        "reasoning_effort",
        "reasoning_tokens",
        "starts_thinking",
    )

    def __init__(self, endpoint: ServedModel | None, data: Any = None) -> None:
        super().__init__(data)
        if endpoint:
            shown = {name: getattr(endpoint, name) for name in ("provider", "name", "url")}
            self.initial = shown | endpoint.options
            if endpoint.sealed_key:
                self.fields["key"].help_text = "Leave it empty to keep the key and its address."

    def clean_url(self) -> str:
        if "provider" not in self.cleaned_data:
            return ""
        provider = load_providers()[self.cleaned_data["provider"]]
        return endpoint_address(self.cleaned_data["url"] or provider.url, provider)

    def values(self) -> dict[str, Any]:
        """What `save_endpoint` takes. An empty option is left to the preset."""
        values = dict(self.cleaned_data)
        options = {name: values.pop(name) for name in self.advanced}
        given = {k: v for k, v in options.items() if v not in (None, "") and v is not False}
        return values | {"options": given}


def endpoint_address(typed: str, provider: Provider) -> str:
    """Takes an address as providers' pages show it: a bare host, or a whole request's."""
    if (url := web_address(typed)) is None:
        raise forms.ValidationError("Enter an address that starts with https:// or http://.")
    path = url.path.rstrip("/").removesuffix("/chat/completions")
    if "/openai/deployments/" in path:  # Azure's older form, with its version in the query
        path = path.partition("/deployments/")[0] + "/v1"
    elif url.query:
        raise forms.ValidationError("Leave out the ? and what follows. A key is given apart.")
    if url.userinfo:
        raise forms.ValidationError("Leave the password out of the address. A key is given apart.")
    return str(url.copy_with(path=path or provider.path, query=None, fragment=None))
