"""What an instrument consists of: questions, turn codes and totals. Plain Python, no Django."""

from collections import Counter
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import Annotated, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationInfo,
    field_serializer,
    field_validator,
    model_validator,
)

from review.instruments.numbering import LARGEST, Renumbering, renumber

Key = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$", max_length=40)]
Slug = Annotated[str, StringConstraints(pattern=r"^[a-z0-9]+(-[a-z0-9]+)*$", max_length=50)]
Label = Annotated[str, StringConstraints(min_length=1, max_length=100, pattern=r"^[^\x00-\x1f]*$")]
OptionalLabel = Annotated[str, StringConstraints(max_length=100, pattern=r"^[^\x00-\x1f]*$")]
Prose = Annotated[str, StringConstraints(max_length=5000, pattern=r"^[^\x00]*$")]

Answers = Mapping[str, int | str | None]
"""Answers by question key. An unanswered question is absent; "not applicable" is None."""


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)


class Point(Part):
    """A point of a scale. Its anchor describes what earns it."""

    value: int = Field(ge=-LARGEST, le=LARGEST)
    label: OptionalLabel = ""
    anchor: Prose = ""

    def __str__(self) -> str:
        return f"{self.value} = {self.label}" if self.label else str(self.value)


class BaseQuestion(Part):
    key: Key
    text: Prose = Field(min_length=1)
    help: Prose = ""
    required: bool = True


class Likert(BaseQuestion):
    """A rating on an ordered scale. `not_applicable` labels the way out, where there is one."""

    type: Literal["likert"]
    scale: tuple[Point, ...] = Field(min_length=2, max_length=21)
    not_applicable: OptionalLabel = ""

    @model_validator(mode="after")
    def _check_scale(self) -> Self:
        if list(self.values) != sorted(set(self.values)):
            raise ValueError("the scale's values must rise from one point to the next")
        return self

    @property
    def values(self) -> tuple[int, ...]:
        return tuple(point.value for point in self.scale)

    @property
    def anchored(self) -> tuple[Point, ...]:
        return tuple(point for point in self.scale if point.anchor)

    @property
    def points(self) -> str:
        """The scale in words, such as “0 = Never; 1; 2 = Always”."""
        return "; ".join(map(str, self.scale))

    def label(self, value: int) -> str:
        """The words for a value, or the number where the point has none."""
        return self.scale[self.values.index(value)].label or str(value)


class Choice(BaseQuestion):
    """One of several options. The answer is the option's text."""

    type: Literal["choice"]
    options: tuple[Label, ...] = Field(min_length=2, max_length=50)
    not_applicable: OptionalLabel = ""

    @model_validator(mode="after")
    def _check_options(self) -> Self:
        _refuse_repeats("option", self.options)
        return self


class Text(BaseQuestion):
    """Free text. With a `valence` it is praise or criticism of the question it is `about`."""

    type: Literal["text"]
    required: bool = False
    valence: Literal["positive", "negative"] | None = None
    about: Key | None = None


Question = Annotated[Likert | Choice | Text, Field(discriminator="type")]


class Code(Part):
    """A label for a turn or a span, offered on the turns of `role`."""

    label: Label
    description: Prose = ""
    role: Literal["counselor", "client", "any"] = "any"


class Total(Part):
    """The sum or mean of some Likert questions or, if it names none, of all."""

    key: Key
    label: Label
    of: tuple[Key, ...] = ()
    of_all: bool = Field(False, exclude=True)  # the instrument has filled in `of`
    method: Literal["sum", "mean"] = "sum"

    @field_serializer("of")
    def _as_written(self, of: tuple[str, ...]) -> tuple[str, ...]:
        return () if self.of_all else of

    def compute(self, answers: Answers) -> float | None:
        """The mean of the answered questions, or their sum, which is None unless all are."""
        values = [value for key in self.of if isinstance(value := answers.get(key), int)]
        if self.method == "mean":
            return fmean(values) if values else None
        return sum(values) if len(values) == len(self.of) else None


class Definition(Part):
    """The whole content of an instrument, as its file holds it."""

    slug: Slug
    title: Label
    description: Prose = ""
    instructions: Prose = ""
    credit: Prose = ""
    questions: tuple[Question, ...] = Field((), max_length=60)
    codes: tuple[Code, ...] = Field((), max_length=100)
    totals: tuple[Total, ...] = Field((), max_length=20)

    @field_validator("totals")
    @classmethod
    def _fill_totals(cls, totals: tuple[Total, ...], info: ValidationInfo) -> tuple[Total, ...]:
        scales = tuple(q.key for q in info.data.get("questions", ()) if isinstance(q, Likert))
        every = {"of": scales, "of_all": True}
        return tuple(t if t.of and not t.of_all else t.model_copy(update=every) for t in totals)

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        if not self.questions and not self.codes:
            raise ValueError("an instrument needs at least one question or code")
        keys = [question.key for question in self.questions]
        _refuse_repeats("key", keys + [total.key for total in self.totals])
        _refuse_repeats("code", (code.label for code in self.codes))
        for total in self.totals:
            if not total.of:
                raise ValueError(f"the total “{total.key}” has no scale question to add up")
            _refuse_repeats(f"question in the total “{total.key}” with the key", total.of)
            if unknown := set(total.of) - {question.key for question in self.likerts}:
                raise ValueError(
                    f"the total “{total.key}” adds up “{min(unknown)}”, which is no scale question"
                )
        for question in self.questions:
            if isinstance(question, Text) and question.about and question.about not in keys:
                raise ValueError(
                    f"“{question.key}” is about “{question.about}”, which is no question"
                )
        return self

    @property
    def likerts(self) -> tuple[Likert, ...]:
        return tuple(question for question in self.questions if isinstance(question, Likert))

    @property
    def outside_totals(self) -> list[str]:
        counted = {key for total in self.totals for key in total.of}
        return [question.key for question in self.likerts if question.key not in counted]

    def renumbered(self) -> tuple[Self, Renumbering]:
        """The instrument with each point counted as its label states, and what that changed."""
        content, changes = renumber(self.model_dump())
        return self.model_validate(content), changes


def _refuse_repeats(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"the {what} “{name}” appears more than once")
