"""What forms share: Sage's look, saving only what was changed, and showing a refusal."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.forms import BaseForm, Form
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest


class Renderer(TemplatesSetting):
    form_template_name = "sage/form.html"
    field_template_name = "sage/field.html"


class ChangesForm(Form):
    """Tells what was changed on the page, since someone else may have changed the rest."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.show_hidden_initial = True

    def changes(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.changed_data}


@contextmanager
def refusal_shown(place: BaseForm | HttpRequest) -> Iterator[None]:
    """Ends the block at a `ValidationError`, and shows it above a form or on the next page."""
    try:
        yield
    except ValidationError as error:
        if isinstance(place, BaseForm):
            place.add_error(None, error)
        else:
            messages.error(place, " ".join(error.messages))
