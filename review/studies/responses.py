"""A study's submitted answers in long form: the one source of its results and exports."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, cached_property
from itertools import count
from typing import Literal, NamedTuple

from counseling.models import Session
from review.instruments.numbering import stated_values
from review.instruments.schema import Answers, Choice, Likert, Text
from review.models.judging import Judge
from review.models.studies import Item, Part, Rater, Rating
from review.studies.questions import PREFERENCE, by_side

Answer = int | float | str | None


@dataclass(frozen=True)
class Variable:
    """A question or a total. `labels` holds its possible answers, in order."""

    key: str
    text: str
    kind: Literal["likert", "choice", "text", "total"]
    labels: Mapping[int | str, str] = field(default_factory=dict)
    not_applicable: str = ""
    on_each_side: bool = False

    def label(self, answer: Answer) -> str:
        if answer is None:
            return self.not_applicable or "Missing"
        return f"{answer:g}" if isinstance(answer, float) else self.labels.get(answer, str(answer))

    def number(self, answer: Answer) -> Answer:
        """An answer as a spreadsheet's number. Free text has none."""
        return self._option_numbers.get(answer) if isinstance(answer, str) else answer

    @cached_property
    def _option_numbers(self) -> dict[str, int]:
        """Options count from 1, unless each states its own number."""
        options = list(self.labels.values())
        return dict(zip(options, stated_values(options) or count(1), strict=False))


class Response(NamedTuple):
    """What one rater said of an item or, in a comparison, of its side 1 or 2."""

    item: Item
    side: int
    unit: str  # the name of what was rated, such as P2-007
    rater: Rater
    session: Session | None
    condition: str
    answers: Mapping[str, Answer]
    order: int
    swapped: bool
    submitted_at: datetime
    seconds: int | None
    flag: str

    @property
    def winner(self) -> str:
        """The condition that was preferred, or "Neither". Empty unless this is a preference."""
        if self.side or self.item.part.unit != Part.Unit.COMPARISON:
            return ""
        study, chosen = self.item.part.study, self.answers[PREFERENCE.key]
        names = [study.condition_of(excerpt.session) for excerpt in self.item.excerpts]
        return dict(zip(PREFERENCE.options, names, strict=False)).get(str(chosen), "Neither")

    def answers_to(self, variable: Variable) -> bool:
        return variable.key in self.answers and variable.on_each_side == bool(self.side)


def unit_name(item: Item, side: int) -> str:
    return f"{item}-{side}" if side else str(item)


def variables(part: Part) -> list[Variable]:
    definition, sided = part.instrument.definition, part.unit == Part.Unit.COMPARISON
    found = [_variable(question, sided) for question in definition.questions]
    found += [Variable(t.key, t.label, "total", on_each_side=sided) for t in definition.totals]
    return [_variable(PREFERENCE, False), *found] if sided else found


def _variable(question: Likert | Choice | Text, sided: bool) -> Variable:
    labels: dict[int | str, str]
    match question:
        case Text():
            return Variable(question.key, question.text, "text", on_each_side=sided)
        case Likert():
            labels = {value: question.label(value) for value in question.values}
        case Choice():
            labels = {option: option for option in question.options}
    return Variable(
        question.key, question.text, question.type, labels, question.not_applicable, sided
    )


def with_totals(
    part: Part, given: Answers, *, swapped: bool
) -> Iterator[tuple[int, Mapping[str, Answer]]]:
    """A rating's answers on each side, with the instrument's totals where it was asked."""
    totals = part.instrument.definition.totals
    for side, answers in by_side(part, given, swapped=swapped):
        if totals and (side or part.unit != Part.Unit.COMPARISON):
            yield side, {**answers, **{total.key: total.compute(answers) for total in totals}}
        else:
            yield side, answers


def responses(part: Part, **filters: object) -> list[Response]:
    """A part's submitted answers, less practice items and those of raters who were set aside."""
    study = part.study
    rated = part.items.filter(is_practice=False, **filters)
    is_of_two = part.unit in (Part.Unit.PAIR, Part.Unit.COMPARISON)
    related = rated.select_related("session__case", *["second_session__case"] * is_of_two)
    items = {item.number: item for item in related}
    raters = {rater.number: rater for rater in study.raters.exclude(state=Rater.State.EXCLUDED)}
    rows = (
        Rating.objects.filter(assignment__item__in=rated, assignment__rater__in=raters.values())
        .order_by("assignment__item__number", "assignment__rater__number")
        .values_list(
            "assignment__item__number",
            "assignment__rater__number",
            "assignment__order",
            "assignment__swapped",
            "answers",
            "submitted_at",
            "assignment__seconds",
            "assignment__flag",
        )
    )
    subjects = cache(lambda item, side: _subject(items[item], side))
    found = []
    for item, rater, order, swapped, given, at, seconds, flag in rows:
        for side, values in with_totals(part, given, swapped=swapped):
            unit, session, condition = subjects(item, side)
            about = items[item], side, unit, raters[rater], session, condition
            found.append(Response(*about, values, order, swapped, at, seconds, flag))
    return found


def _subject(item: Item, side: int) -> tuple[str, Session | None, str]:
    """The unit, session and condition that one side of an item is about."""
    sessions = [excerpt.session for excerpt in item.excerpts]
    both = item.part.unit == Part.Unit.COMPARISON and not side
    about = sessions if both else sessions[max(side - 1, 0) :][:1]
    condition = " vs ".join(map(item.part.study.condition_of, about))
    return unit_name(item, side), about[0] if about else None, condition


def model_answers(judge: Judge, part: Part) -> dict[str, Mapping[str, Answer]]:
    """A model's answers by unit. They are no `Response`, and so cannot enter people's figures."""
    ratings = judge.ratings.filter(item__part=part, problem="").select_related("item__part")
    return {
        unit_name(rating.item, side): answers
        for rating in ratings.order_by("item__number")
        for side, answers in with_totals(part, rating.answers, swapped=rating.swapped)
    }
