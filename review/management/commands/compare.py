"""Prints, for each question in a spreadsheet, whether its conditions differ."""

from collections.abc import Iterator
from typing import Any

from review.analysis.agreement import Value
from review.analysis.coefficients import UndefinedError
from review.analysis.comparison import (
    Comparison,
    compare_conditions,
    compare_options,
    compare_preferences,
)
from review.analysis.intervals import SHARE, Bounds, estimate_mean
from review.analysis.mixed import ENOUGH_RATERS, Ratings
from review.analysis.questions import Choice, Question, Scale, SideBySide, read_questions
from review.analysis.ranking import bradley_terry
from review.management.sheet_command import SheetCommand

Fields = dict[str, Any]


class Command(SheetCommand):
    help = (
        "Compare conditions in a CSV or XLSX file with the columns question, item, condition, "
        "rater and value."
    )

    def analyse(
        self, data: bytes, scale: list[Value], where: dict[str, str], options: Fields
    ) -> Iterator[Fields]:
        questions, remarks = read_questions(data, scale, where)
        self.warn(remarks)
        for question in questions:
            raters = len({answer.rater for answer in question.answers})
            yield {
                "question": question.name,
                **({"part": question.part} if question.part else {}),
                "p": None,
                "ratings": len(question.answers),
                "raters": raters,
                "about": "these raters" if raters < ENOUGH_RATERS else "raters in general",
                **self._results(question, scale),
            }

    def _results(self, question: Question, scale: list[Value]) -> Fields:
        if not question.answers:
            return {"note": "every value is missing"}
        match question.interpret(scale):
            case Scale() as found:
                return _scale(found)
            case Choice() as found:
                options = ", ".join(found.chosen)
                self.warn([f"{question.name!r} is read as a choice, with no order, of: {options}."])
                return _choice(found)
            case SideBySide() as found:
                return _side_by_side(found)


def _scale(scale: Scale) -> Fields:
    fields = {
        "kind": "yes/no" if scale.bounds == SHARE else "scale",
        "conditions": _conditions(scale.ratings, scale.bounds),
    }
    try:
        return fields | _test(compare_conditions(scale.ratings, scale.bounds))
    except UndefinedError as reason:
        return fields | {"note": str(reason)}


def _choice(choice: Choice) -> Fields:
    options = {
        option: {"option": option, "conditions": _conditions(ratings, SHARE)}
        for option, ratings in choice.chosen.items()
    }
    fields = {"kind": "choice", "options": list(options.values())}
    try:
        tests = compare_options(choice.chosen)
    except UndefinedError as reason:
        return fields | {"note": str(reason)}
    for option, comparison in tests.items():
        options[option] |= _test(comparison)
    return fields | {"p": min(comparison.p for comparison in tests.values())}


def _side_by_side(sides: SideBySide) -> Fields:
    found = compare_preferences(sides.votes)
    ps = [each.p for each in found if each.p is not None]
    pairs = [
        {
            "first": each.first,
            "second": each.second,
            "share": each.share.value,
            "interval": each.share.interval,
            "p": each.p,
        }
        for each in found
    ]
    verdict = {"p": min(ps)} if ps else {"note": "too few pairs of sessions were rated"}
    ranking = [
        {"condition": each.condition, "strength": each.value, "interval": each.interval}
        for each in bradley_terry(sides.votes)
    ]
    return {"kind": "preference", "pairs": pairs, "ranking": ranking, **verdict}


def _conditions(ratings: Ratings, bounds: Bounds | None) -> list[Fields]:
    return [
        {
            "condition": name,
            "sessions": some.session_count,
            "ratings": (mean := estimate_mean(some, bounds)).n,
            "mean": mean.value,
            "interval": mean.interval,
        }
        for name, some in ratings.by_condition()
    ]


def _test(comparison: Comparison) -> Fields:
    pairs = [
        {
            "first": each.first,
            "second": each.second,
            "difference": each.value,
            "interval": each.interval,
            "p": each.p,
        }
        for each in comparison.differences
    ]
    return {"p": comparison.p, "f": comparison.f, "df": comparison.df, "pairs": pairs}
