"""What the research forms have in common."""

import re
from typing import Any, TypeVar

from django import forms
from django.db import models
from pydantic import BaseModel, ValidationError

from sage_web.accounts.models import Team

M = TypeVar("M", bound=models.Model)
S = TypeVar("S", bound=BaseModel)

MAX_VALUES = 10


class SweepField(forms.CharField):
    """One or more numbers from 0 to 1."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, max_length=200, **options)

    def clean(self, value: Any) -> list[float]:
        typed = re.findall(r"[^\s,;]+", super().clean(value))
        one = forms.FloatField(min_value=0, max_value=1)
        try:
            values = list(dict.fromkeys(map(one.clean, typed)))
        except forms.ValidationError:
            raise forms.ValidationError("Give numbers from 0 to 1, such as 0.3 0.5 0.7.") from None
        if len(values) > MAX_VALUES:
            raise forms.ValidationError(f"Give at most {MAX_VALUES} values.")
        return values


class ResearchForm(forms.ModelForm[M]):
    team: Team  # TeamAdmin sets it on the class
    advanced: tuple[str, ...] = ()  # the fields that are folded away
    template_name = "simulation/form.html"

    def __init__(self, *args: Any, team: Team | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.team = team or self.team

    def offer(self, name: str, choices: dict[str, str]) -> None:
        """Sets a field's choices, and hides it if there are none."""
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = choices
        if not choices:
            del self.fields[name]

    @property
    def has_advanced_changes(self) -> bool:
        shown = [*self.errors, *self.changed_data] if self.is_bound else []
        return any(name in self.advanced for name in shown)

    def build(self, shape: type[S], values: dict[str, Any]) -> S:
        """Puts each of the record's own complaints beside its field, and raises."""
        try:
            return shape.model_validate(values)
        except ValidationError as error:
            name, message = first_problem(error)
            if name in self.fields:
                raise forms.ValidationError({name: message}) from None
            raise forms.ValidationError(f"{name}: {message}" if name else message) from None


def first_problem(error: ValidationError) -> tuple[str, str]:
    """The field, where one is at fault, and what is wrong."""
    problem = error.errors()[0]
    unknown = problem["type"] == "extra_forbidden"
    message = (
        "There is no such setting" if unknown else problem["msg"].removeprefix("Value error, ")
    )
    return str(problem["loc"][0]) if problem["loc"] else "", f"{message.rstrip('.')}."
