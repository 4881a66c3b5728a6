"""The Django form that asks an instrument's questions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from django import forms

from review.instruments.schema import Answers, Choice, Definition, Likert, Point, Text

NOT_APPLICABLE = "__na__"
PREFIX = "answer"
MAX_TEXT = 20_000


@dataclass(frozen=True)
class QuestionField:
    """A question with its field, for the template."""

    question: Likert | Choice | Text
    field: forms.BoundField
    options: list[tuple[str, str]]


class AnswerForm(forms.Form):
    """Opens with the stored `answers`. As a `draft`, it lets required questions stay unanswered."""

    template_name = "review/instruments/answers.html"
    use_required_attribute = False
    not_applicable = NOT_APPLICABLE

    def __init__(
        self,
        definition: Definition,
        data: Mapping[str, Any] | None = None,
        *,
        answers: Answers | None = None,
        draft: bool = False,
    ) -> None:
        initial = {key: _posted(answer) for key, answer in (answers or {}).items()}
        super().__init__(data, initial=initial, prefix=PREFIX)
        self.definition = definition
        for question in definition.questions:
            self.fields[question.key] = _field(question, required=question.required and not draft)

    def rows(self) -> Iterator[QuestionField]:
        for question in self.definition.questions:
            yield QuestionField(question, self[question.key], _options(question))

    @property
    def answers(self) -> dict[str, int | str | None]:
        """Every answer that passed `is_valid()`, even if others did not."""
        return {
            question.key: _stored(question, value)
            for question in self.definition.questions
            if (value := self.cleaned_data.get(question.key))
        }


def as_fields(answers: Answers) -> dict[str, str]:
    """Stored answers as the form's controls hold them, for a page's changes to merge into."""
    return {f"{PREFIX}-{key}": _posted(answer) for key, answer in answers.items()}


def _posted(answer: int | str | None) -> str:
    return NOT_APPLICABLE if answer is None else str(answer)


def _options(question: Likert | Choice | Text) -> list[tuple[str, str]]:
    match question:
        case Likert():
            return [(str(point.value), _shown(point, question)) for point in question.scale]
        case Choice():
            return [(option, option) for option in question.options]
        case Text():
            return []


def _shown(point: Point, question: Likert) -> str:
    """A point's label. Among points that show only a number, it begins with its own."""
    label = question.label(point.value)
    among_numbers = any(not other.label for other in question.scale)
    if among_numbers and point.label and not label[0].isdigit():
        return f"{point.value} – {label}"
    return label


def _field(question: Likert | Choice | Text, *, required: bool) -> forms.Field:
    messages = {"required": "This question needs an answer."}
    if isinstance(question, Text):
        return forms.CharField(
            label=question.text,
            required=required,
            max_length=MAX_TEXT,
            widget=forms.Textarea(attrs={"rows": 3}),
            error_messages=messages,
        )
    choices = _options(question)
    if question.not_applicable:
        choices.append((NOT_APPLICABLE, question.not_applicable))
    return forms.ChoiceField(
        label=question.text, required=required, choices=choices, error_messages=messages
    )


def _stored(question: Likert | Choice | Text, value: str) -> int | str | None:
    if isinstance(question, Text):
        return value
    if value == NOT_APPLICABLE:
        return None
    return int(value) if isinstance(question, Likert) else value
