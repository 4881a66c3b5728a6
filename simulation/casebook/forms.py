"""The forms that make, import and correct clients."""

from typing import Any, TypeVar

import pydantic
from django import forms
from django.core.files.uploadedfile import UploadedFile

from counseling.engine.datafiles import Record
from sage_web.forms import ChangesForm
from simulation.clients.files.d4 import read_d4
from simulation.clients.files.documents import MAX_BYTES, FileError
from simulation.clients.files.reading import read_export
from simulation.clients.intake import OLDEST, YOUNGEST, Intake, Severity, load_intakes
from simulation.clients.parts import Acquaintance, Part, wording
from simulation.clients.person import WEIGHTS, Person, Recipe
from simulation.models import Client

R = TypeVar("R", bound=Record)
MAX_CLIENTS = 100  # at a time
MAX_CHARACTERS = 2_000


def _text(label: str | None = None, rows: int = 2, **options: Any) -> forms.CharField:
    widget = forms.Textarea({"rows": rows}) if rows > 1 else None
    options.setdefault("required", False)
    return forms.CharField(label=label, max_length=MAX_CHARACTERS, widget=widget, **options)


def _severity(label: str) -> forms.TypedChoiceField:
    return forms.TypedChoiceField(
        label=label,
        choices=[("", "Not known"), *((s.value, s.label.capitalize()) for s in Severity)],
        coerce=int,
        empty_value=None,
        required=False,
    )


def _revised(record: R, changes: dict[str, Any]) -> R:
    try:
        return record.model_validate(record.model_dump() | changes)
    except pydantic.ValidationError as error:
        raise forms.ValidationError(
            [f"{e['loc'][0]}: {e['msg']}." for e in error.errors()]
        ) from None


class IntakeForm(forms.Form):
    age = forms.IntegerField(min_value=YOUNGEST, max_value=OLDEST, required=False)
    gender = _text(rows=1)
    marital_status = _text(rows=1)
    occupation = _text(rows=1)
    background = _text(help_text="Where and how they grew up. Leave the diagnosis out.")
    reason = _text("Reason for coming")
    symptoms = _text()
    status = _text("Clinician’s summary")
    depression_risk = _severity("True depression risk")
    suicide_risk = _severity("True suicide risk")

    def intake(self, base: Intake) -> Intake:
        changed = (name for name in self.changed_data if name in IntakeForm.base_fields)
        return _revised(base, {name: self.cleaned_data[name] for name in changed})


class IntakeCorrectionForm(IntakeForm, ChangesForm):
    """Applies only what its writer changed, so that a colleague's correction meanwhile stays."""


class GenerateForm(IntakeForm, forms.ModelForm[Client]):
    records = forms.MultipleChoiceField(
        label="Fictional intake records",
        choices=lambda: {
            key: f"{intake.identity} {intake.reason}." for key, intake in load_intakes().items()
        },
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    case = forms.CharField(
        label="Case label", max_length=100, required=False, help_text="Trainees see it."
    )
    d4 = forms.FileField(label="D4 file", required=False)
    first = forms.IntegerField(label="From record", min_value=1, initial=1, required=False)
    count = forms.IntegerField(
        label="Number of records", min_value=1, max_value=MAX_CLIENTS, initial=6, required=False
    )
    size = forms.ChoiceField(
        choices={"brief": "Brief: 15 memories", "paper": "The paper’s: 135 memories"},
        initial="brief",
        widget=forms.RadioSelect,
    )
    seed = forms.IntegerField(min_value=0, max_value=2**31 - 1, initial=1)
    language = forms.CharField(
        max_length=40, initial="English", help_text="The default model writes English only."
    )

    class Meta:
        model = Client
        fields: list[str] = []

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for stage, weight in WEIGHTS.items():
            self.fields[stage] = forms.FloatField(
                label=stage.label, min_value=0, max_value=100, initial=weight
            )

    def own_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("case", *IntakeForm.base_fields)]

    def weight_fields(self) -> list[forms.BoundField]:
        return [self[stage] for stage in WEIGHTS]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if self.errors:
            return data
        self.intakes = [
            *(load_intakes()[key] for key in data["records"]),
            *self._own(),
            *self._d4(),
        ]
        if not self.intakes:
            raise forms.ValidationError("Tick a record, write an intake, or choose a D4 file.")
        self.recipe = Recipe(
            size=data["size"],
            seed=data["seed"],
            language=data["language"].capitalize(),
            weights={stage: data[stage] for stage in WEIGHTS},
        )
        return data

    def _own(self) -> list[Intake]:
        data = self.cleaned_data
        if all(data[field.name] in ("", None) for field in self.own_fields()):
            return []
        for name in ("case", "age", "reason", "depression_risk", "suicide_risk"):
            if data[name] in ("", None):
                self.add_error(name, "An intake of your own needs this.")
        if self.errors:
            raise forms.ValidationError("Your own intake is not complete.")
        return [self.intake(Intake(id=data["case"]))]

    def _d4(self) -> list[Intake]:
        data = self.cleaned_data
        if not data["d4"]:
            return []
        try:
            found = read_d4(data["d4"].read(MAX_BYTES + 1), data["d4"].name)
        except FileError as error:
            raise forms.ValidationError(str(error)) from None
        if not (chosen := found[(data["first"] or 1) - 1 :][: data["count"] or MAX_CLIENTS]):
            raise forms.ValidationError(f"The file has only {len(found)} records.")
        return chosen


class ImportForm(forms.Form):
    file = forms.FileField(label="An exported client")

    def clean_file(self) -> Person:
        file: UploadedFile[bytes] = self.cleaned_data["file"]
        try:
            return read_export(file.read(MAX_BYTES + 1), file.name or "The file")
        except FileError as error:
            raise forms.ValidationError(str(error)) from None


class PartForm(forms.Form):
    """A field for each thing in the part that a person can judge. Only changed ones are applied."""

    def __init__(self, data: Any, part: Part) -> None:
        super().__init__(data)
        self._part = part
        self._values: dict[str, Any] = dict(wording(part))
        if isinstance(part, Acquaintance):
            self._values |= {"count": part.count, "familiarity": part.familiarity}
        for name, value in self._values.items():
            needed = bool(value) and type(part).model_fields[name].is_required()
            options: dict[str, Any] = {"required": needed, "show_hidden_initial": True}
            if isinstance(value, tuple):
                lines = "\n".join(f"{v:g}" if isinstance(v, float) else v for v in value)
                hint = "One on each line."
                self.fields[name] = _text(rows=4, initial=lines, help_text=hint, **options)
            else:
                self.fields[name] = _text(initial=value, **options)

    def clean(self) -> dict[str, Any]:
        changes = {
            name: [line.strip() for line in text.splitlines() if line.strip()]
            if isinstance(self._values[name], tuple)
            else text
            for name, text in self.cleaned_data.items()
            if name in self.changed_data
        }
        self.part: Part = _revised(self._part, changes)
        return self.cleaned_data
