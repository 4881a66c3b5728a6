"""The form in which a researcher writes an instrument: its details and three lists of rows."""

import math
import re
from collections.abc import Container, Mapping
from contextlib import suppress
from copy import deepcopy
from itertools import count
from typing import Any

import pydantic
from django import forms
from django.utils.text import slugify

from review.instruments.numbering import Numbered, read_numbers
from review.instruments.problems import problems
from review.instruments.schema import Choice, Definition, Likert, Question
from sage_web.drafts import Merged, Value

TypedFields = dict[str, Any]
Fields = Mapping[str, Value]
NUMBERED_LINE = re.compile(r"^[ \t]*([-+]?\d{1,3})[ \t]*=", re.MULTILINE)


class ProseField(forms.CharField):
    """Text of several lines, with the line ends that a file would have."""

    def __init__(self, *, rows: int = 2, required: bool = False, **kwargs: Any) -> None:
        super().__init__(widget=forms.Textarea(attrs={"rows": rows}), required=required, **kwargs)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class RowForm(forms.Form):
    """The fields of one row. A removed row stays until the next version, so it can come back."""

    position = forms.FloatField(required=False, widget=forms.HiddenInput({"aria-label": "Order"}))
    removed = forms.CharField(required=False, widget=forms.HiddenInput({"aria-label": "Removed"}))


class QuestionForm(RowForm):
    text = ProseField(required=True, label="Question or statement")
    help = ProseField(label="Hint below it")
    type = forms.ChoiceField(
        label="Answered with",
        choices=[("likert", "A scale"), ("choice", "A choice"), ("text", "Free text")],
    )
    key = forms.RegexField(
        r"^[a-z][a-z0-9_]*$",
        required=False,
        max_length=40,
        help_text="Its name in totals and exports. Optional.",
        error_messages={"invalid": "Use small letters, digits and _, starting with a letter."},
    )
    options = ProseField(
        rows=5,
        max_length=6000,
        help_text="One a line. A scale counts from 1, unless you number its lines: “0 = Never”.",
    )
    anchors = ProseField(rows=5, help_text="What earns a point, like “2 = An agenda is agreed”.")
    not_applicable = forms.CharField(
        required=False,
        label="Option for no answer",
        help_text="Such as “Not applicable”. It counts as missing data.",
    )
    valence = forms.ChoiceField(
        required=False,
        label="Counts as",
        choices=[("", "A plain comment"), ("positive", "Praise"), ("negative", "Criticism")],
    )
    about = forms.CharField(required=False, help_text="The key of the question it comments on.")
    required = forms.BooleanField(required=False, label="Needs an answer")


class CodeForm(RowForm):
    label = forms.CharField(max_length=100)
    role = forms.ChoiceField(
        label="For the turns of",
        choices=[("any", "Anyone"), ("counselor", "The counselor"), ("client", "The client")],
    )
    description = ProseField(rows=1)


class TotalForm(RowForm):
    label = forms.CharField(max_length=100)
    key = forms.CharField(max_length=40, help_text="Its name in exports.")
    method = forms.ChoiceField(choices=[("sum", "Sum"), ("mean", "Mean")])
    of = forms.CharField(
        required=False, help_text="Keys of scale questions. Empty means all, later ones too."
    )


LISTS: dict[str, type[RowForm]] = {
    "questions": QuestionForm,
    "codes": CodeForm,
    "totals": TotalForm,
}
# The editor's field for a part of the definition, where their names differ.
_TYPED_IN = {"scale": "options", "anchor": "anchors"}


class Editor(forms.Form):
    """The instrument's form. Controls are named `list-id-field` by lasting ids, so edits merge."""

    title = forms.CharField(max_length=100)
    description = ProseField(help_text="Shown in the list of instruments.")
    instructions = ProseField(rows=4, label="Instructions to raters")
    credit = ProseField(help_text="The authors, source and licence.")

    def __init__(self, typed: Fields, *, bound: bool = False) -> None:
        super().__init__(Merged(dict(typed), {}).data if bound else None, initial=dict(typed))
        self.rows: dict[str, list[str]] = {name: [] for name in LISTS}  # their prefixes, in order
        prefixes = {name.rpartition("-")[0] for name, value in typed.items() if value} - {""}
        for prefix in sorted(prefixes, key=lambda prefix: (_position(typed, prefix), prefix)):
            if not (bound and typed.get(f"{prefix}-removed")):
                self._add_row(prefix)

    def _add_row(self, prefix: str) -> None:
        listed = prefix.partition("-")[0]
        self.rows[listed].append(prefix)
        for name, field in LISTS[listed].base_fields.items():
            self.fields[f"{prefix}-{name}"] = row_field = deepcopy(field)
            row_field.label = field.label or name.capitalize()

    @classmethod
    def templates(cls) -> "Editor":
        """One empty row of each list, for editor.js to copy."""
        blank = cls({})
        for name in LISTS:
            blank._add_row(f"{name}-ID")
        return blank

    def details(self) -> list[forms.BoundField]:
        return [self[name] for name in self.base_fields]

    def lists(self) -> dict[str, dict[str, dict[str, forms.BoundField]]]:
        """By list, then by row, the fields by their short names."""
        return {
            listed: {
                prefix: {name: self[f"{prefix}-{name}"] for name in LISTS[listed].base_fields}
                for prefix in prefixes
            }
            for listed, prefixes in self.rows.items()
        }

    def definition(self, slug: str, others: Mapping[str, str]) -> Definition | None:
        """The instrument as typed, or None, with the reasons left on the form.

        An empty `slug` is made from the title. `others` has the other instruments' titles, by slug.
        """
        self.full_clean()
        if self.cleaned_data.get("title") in others.values():
            self.add_error("title", "Another instrument has this title.")
        for prefix in self.rows["questions"]:
            self._read_options(prefix)
        if self.errors:
            return None
        rows = {name: list(map(self._row, prefixes)) for name, prefixes in self.rows.items()}
        taken = {row["key"] for row in rows["questions"] + rows["totals"]}
        free_keys = (key for number in count(1) if (key := f"q{number}") not in taken)
        content = {name: self.cleaned_data[name] for name in self.base_fields} | {
            "slug": slug or _new_slug(self.cleaned_data["title"], others),
            "questions": [_question(r, r["key"] or next(free_keys)) for r in rows["questions"]],
            "codes": rows["codes"],
            "totals": [row | {"of": _keys(row["of"], taken)} for row in rows["totals"]],
        }
        try:
            return Definition.model_validate(content)
        except pydantic.ValidationError as error:
            for problem in problems(error):
                self.add_error(self._field_at(problem.place), problem.sentence)
            return None

    def _row(self, prefix: str) -> TypedFields:
        own = {
            name.rpartition("-")[2]: value
            for name, value in self.cleaned_data.items()
            if name.startswith(f"{prefix}-")
        }
        return {name: value for name, value in own.items() if name not in RowForm.base_fields}

    def _read_options(self, prefix: str) -> None:
        row, at_fault = self._row(prefix), "options"
        if row.get("type") not in ("likert", "choice") or "options" not in row:
            return
        try:
            if len(lines := _lines(row["options"])) < 2:
                raise ValueError("Give at least two, one a line.")
            if row["type"] == "likert":
                points, at_fault = _points(lines), "anchors"
                self.cleaned_data[f"{prefix}-scale"] = _scale(points, row.get("anchors", ""))
        except ValueError as error:
            self.add_error(f"{prefix}-{at_fault}", str(error))

    def _field_at(self, place: tuple[str | int, ...]) -> str | None:
        match place:
            case [str(listed), int(index), *inside]:
                prefix = self.rows[listed][index]
                names = (f"{prefix}-{_TYPED_IN.get(str(step), step)}" for step in inside[::-1])
                return next((n for n in names if n in self.fields), f"{prefix}-options")
            case [str(name)] if name in self.fields:
                return name
        return None

    def as_saved(self, definition: Definition) -> Fields:
        """What was typed, without the removed rows, and with the keys that questions were given."""
        keys = zip(self.rows["questions"], definition.questions, strict=True)
        typed = {name: value for name, value in self.initial.items() if name in self.fields}
        return typed | {f"{prefix}-key": question.key for prefix, question in keys}


def is_control(name: str) -> bool:
    row = re.fullmatch(r"(\w+)-\w{1,40}-(\w+)", name)
    if row and row[1] in LISTS:
        return row[2] in LISTS[row[1]].base_fields
    return name in Editor.base_fields


def fields_of(definition: Definition) -> Fields:
    """An instrument as the editor's controls hold it."""
    content = definition.model_dump()
    rows = {f"questions-{q.key}": _question_row(q) for q in definition.questions}
    rows |= {f"codes-{number}": code for number, code in enumerate(content["codes"])}
    rows |= {f"totals-{t['key']}": t | {"of": ", ".join(t["of"])} for t in content["totals"]}
    fields = {name: content[name] for name in Editor.base_fields}
    for position, (prefix, row) in enumerate(rows.items(), start=1):
        fields |= {f"{prefix}-{name}": value for name, value in row.items() if value}
        fields[f"{prefix}-position"] = str(position)
    return fields


def _position(typed: Fields, prefix: str) -> float:
    with suppress(KeyError, TypeError, ValueError):
        return float(typed[f"{prefix}-position"])  # type: ignore[arg-type]
    return math.inf


def _keys(typed: str, taken: Container[str]) -> list[str]:
    keys = re.findall(r"\w+", typed.lower())
    return [] if keys == ["all"] and "all" not in taken else keys


def _new_slug(title: str, taken: Container[str]) -> str:
    stem = "-".join(re.findall("[a-z0-9]+", slugify(title)[:40])) or "instrument"
    candidates = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(slug for slug in candidates if slug not in taken)


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def _points(lines: list[str]) -> list[Numbered]:
    points = read_numbers(lines) or [Numbered(*line) for line in enumerate(lines, start=1)]
    return points[::-1] if points[0].value > points[-1].value else points


def _scale(points: list[Numbered], anchors: str) -> list[TypedFields]:
    _, *parts = NUMBERED_LINE.split(anchors)
    described = {int(n): words.strip() for n, words in zip(parts[::2], parts[1::2], strict=True)}
    if (anchors and not NUMBERED_LINE.match(anchors)) or described.keys() - dict(points).keys():
        raise ValueError("Start each anchor with a point of the scale, like “2 = …”.")
    return [{"value": v, "label": label, "anchor": described.get(v, "")} for v, label in points]


def _question(row: TypedFields, key: str) -> TypedFields:
    common = {"key": key} | {name: row[name] for name in ("type", "text", "help", "required")}
    match row["type"]:
        case "likert":
            return common | {"scale": row["scale"], "not_applicable": row["not_applicable"]}
        case "choice":
            options = _lines(row["options"])
            return common | {"options": options, "not_applicable": row["not_applicable"]}
        case _:
            return common | {"valence": row["valence"] or None, "about": row["about"] or None}


def _question_row(question: Question) -> TypedFields:
    row = question.model_dump(exclude={"scale"}) | {"required": ["on"] * question.required}
    if isinstance(question, Likert):
        row["options"] = "\n".join(map(str, question.scale))
        row["anchors"] = "\n".join(f"{p.value} = {p.anchor}" for p in question.anchored)
    elif isinstance(question, Choice):
        row["options"] = "\n".join(question.options)
    return row
