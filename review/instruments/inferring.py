"""Makes an instrument from the answers in a spreadsheet, and fits answers to their questions."""

import re
from collections import defaultdict
from collections.abc import Sequence

from review.analysis.long_ratings import GivenAnswer
from review.analysis.sheets import SheetError, read_value, usual_scale
from review.instruments import files
from review.instruments.schema import Definition, Likert, Question, Text

MAX_OPTIONS, MAX_POINTS = 12, 21  # more different words are free text


def key_for(question: str) -> str:
    key = re.sub(r"[^a-z0-9]+", "_", question.casefold()).strip("_")
    return (key if key[:1].isalpha() else f"q{key}")[:34]


def infer(slug: str, title: str, answers: Sequence[GivenAnswer]) -> Definition:
    """Whole numbers make a scale, a few words a choice, and other words free text."""
    by_question = defaultdict(list)
    for answer in answers:
        by_question[answer.question].append(answer)
    keys = list(map(key_for, by_question))
    keys = [key if keys.count(key) == 1 else f"{key}_{n}" for n, key in enumerate(keys, 1)]
    questions = [
        {"key": key, "text": text, "required": False} | _kind(given)
        for key, (text, given) in zip(keys, by_question.items(), strict=True)
    ]
    return files.validate({"slug": slug, "title": title, "questions": questions})


def _kind(answers: Sequence[GivenAnswer]) -> dict[str, object]:
    given = [answer for answer in answers if answer.value is not None]
    words = {answer.value: answer for answer in reversed(given) if isinstance(answer.value, str)}
    numbers = {answer.value: answer for answer in given if isinstance(answer.value, float)}
    if len(words) > len(numbers) or not numbers:
        options = sorted(answer.typed for answer in (words | numbers).values())
        if 1 < len(options) <= MAX_OPTIONS and max(map(len, options)) <= 40:
            return {"type": "choice", "options": options, "not_applicable": "Missing"}
        return {"type": "text"}
    if odd := [*words.values(), *(a for number, a in numbers.items() if not number.is_integer())]:
        raise SheetError(
            f"{odd[0].typed[:40]!r} is not a whole number, as the others are.", odd[0].line
        )
    low, high = int(min(usual_scale(numbers) or numbers)), int(max(numbers))
    if high - low >= MAX_POINTS:
        problem = f"A scale has at most {MAX_POINTS} points, and this runs from {low} to {high}."
        raise SheetError(f"{problem} `sage compare` takes such ratings.", numbers[high].line)
    scale = [{"value": point} for point in range(low, max(high, low + 1) + 1)]
    return {"type": "likert", "scale": scale, "not_applicable": "Missing"}


def question_for(definition: Definition, answer: GivenAnswer) -> Question:
    """The question that an answer belongs to: by its wording, or else by its key."""
    by_key = {question.key: question for question in definition.questions}
    by_text = {read_value(question.text): question for question in definition.questions}
    if found := by_text.get(read_value(answer.question)) or by_key.get(key_for(answer.question)):
        return found
    problem = f"“{definition.title}” has no question {answer.question[:40]!r}."
    raise SheetError(f"{problem} Its keys are {', '.join(by_key)}.", answer.line)


def as_stored(question: Question, answer: GivenAnswer) -> int | str | None:
    """An answer as a rating holds it. Raises SheetError if the question does not offer it."""
    if isinstance(question, Text):
        return answer.typed
    if answer.value in (None, read_value(question.not_applicable)):
        return None
    known: dict[object, int | str]
    if isinstance(question, Likert):
        known = {read_value(point.label): point.value for point in question.scale}
        known.update({value: value for value in question.values})
    else:
        known = {read_value(option): option for option in question.options}
    if answer.value not in known:
        raise SheetError(f"{answer.typed[:40]!r} is no answer to {question.key}.", answer.line)
    return known[answer.value]
