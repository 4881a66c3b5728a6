"""A study's ratings in long form, and their codebook, as CSV for Excel and R."""

from collections.abc import Iterator

from counseling.textfiles import csv_text
from review.models.studies import BY_FIELD, Part, Study
from review.studies.design import client_of
from review.studies.disagreements import adjudications
from review.studies.pointing import pointers
from review.studies.responses import Answer, Response, Variable, model_answers, responses, variables

COLUMNS = {
    "part": "The part's number.",
    "item": "What was rated. In a comparison, -1 and -2 are its first and second session.",
    "rater": "The rater's pseudonym.",
    "question": "The question's key, as listed below.",
    "value": "The point on the scale, the option's number, or the total. Empty for missing data.",
    "label": "The words for that value.",
    "text": "A free-text answer. An apostrophe precedes text that a spreadsheet would run.",
    "unable": "1 where the rater was unable to judge, or a total lacks a question; else 0.",
    "adjudicated": "The value that adjudication settled on. The rater's own stays in `value`.",
    "condition": "The session's condition. For a preference, the first's and then the second's.",
    "session": "The session's id. For a preference, the first session's.",
    "session_title": "The session's title.",
    "client": "The session's simulated client or case label.",
    "turns": "The turns that were shown, counted from 1, without replaced replies.",
    "order": "The item's place in this rater's queue.",
    "shown_as": "In a comparison, the side (A or B) on which this rater saw that session.",
    "submitted_at": "When the rating was last submitted, in UTC.",
    "kind": "The kind of question: likert, choice, total or text.",
    "winner": "For a preference, the condition that was preferred, or Neither.",
    "seconds": "How long the item was in view before it was first submitted.",
    "flag": "Why the rater flagged the item, if they did.",
}


def ratings_csv(study: Study) -> str:
    parts = study.parts.select_related("instrument")
    fields = _field_names(study)
    header = [*COLUMNS, *(f"{BY_FIELD}{name}" for name in fields)]
    return csv_text(header, (row for part in parts for row in _rating_rows(part, fields)))


def _field_names(study: Study) -> list[str]:
    every = study.sessions.exclude(fields={}).values_list("fields", flat=True)
    return sorted({name for fields in every for name in fields})


def codes_csv(study: Study) -> str:
    """The codes that raters put on turns. `words` is empty where one is on a whole turn."""
    about = ["part", "item", "rater", "code", "condition", "session", "session_title"]
    rows: list[list[Answer]] = [
        [
            *(part.number, str(each.item), str(each.rater), each.code),
            *(study.condition_of(each.session), str(each.session.pk), each.session.title),
            *(each.turn, each.quote),
        ]
        for part in study.parts.select_related("instrument")
        for each in pointers(part)
    ]
    return csv_text([*about, "turn", "words"], rows)


def _rating_rows(part: Part, fields: list[str]) -> Iterator[list[Answer]]:
    decided, asked = adjudications(part), variables(part)
    for response in responses(part):
        details, own = _details(response), response.session.fields if response.session else {}
        extras = [response.winner, response.seconds, response.flag, *map(own.get, fields)]
        for variable in filter(response.answers_to, asked):
            answer = response.answers[variable.key]
            decision = decided.get((response.item.pk, response.side, variable.key))
            yield [
                part.number,
                response.unit,
                str(response.rater),
                variable.key,
                *_cells(variable, answer),
                variable.number(decision.value) if decision else None,
                *details,
                variable.kind,
                *extras,
            ]


def _cells(variable: Variable, answer: Answer) -> list[Answer]:
    """The columns from `value` to `unable`."""
    return [
        variable.number(answer),
        variable.label(answer) if variable.labels else None,
        answer if variable.kind == "text" else None,
        int(answer is None),
    ]


def _details(response: Response) -> list[Answer]:
    session, side, excerpts = response.session, response.side, response.item.excerpts
    shown = excerpts[side - 1 : side] if side else excerpts
    sided = response.item.part.unit == Part.Unit.COMPARISON
    return [
        response.condition,
        *([str(session.pk), session.title, client_of(session)] if session else [None] * 3),
        # With a hyphen, Excel would read 3-12 as a date.
        "; ".join(f"{excerpt.start + 1} to {excerpt.stop}" for excerpt in shown),
        response.order,
        "AB"[(side == 2) != response.swapped] if sided else None,
        f"{response.submitted_at:%Y-%m-%d %H:%M:%S}",
    ]


def model_ratings_csv(study: Study) -> str:
    """The models' ratings, in a file of their own so that no analysis takes them for people's."""
    rows: list[list[Answer]] = []
    for judge in study.judges.all():
        for part in study.parts.select_related("instrument"):
            asked = variables(part)
            for unit, answers in model_answers(judge, part).items():
                rows += [
                    [
                        *(part.number, unit, str(judge), variable.key),
                        *_cells(variable, answers[variable.key]),
                        None,
                    ]
                    for variable in asked
                    if variable.key in answers
                ]
        for rating in judge.ratings.exclude(problem="").select_related("item__part"):
            item = rating.item
            rows.append([item.part.number, str(item), str(judge), *[None] * 5, rating.problem])
    return csv_text([*list(COLUMNS)[:8], "problem"], rows)


def codebook_csv(study: Study) -> str:
    rows: list[list[Answer]] = [
        [None, None, name, "column", meaning, None, None] for name, meaning in COLUMNS.items()
    ]
    meaning = "A field that the session was imported with."
    rows += [[None, None, BY_FIELD + n, "column", meaning, None, None] for n in _field_names(study)]
    for part in study.parts.select_related("instrument"):
        instrument = f"{part.instrument.slug} version {part.instrument.version}"
        totals = {total.key: total for total in part.instrument.definition.totals}
        for variable in variables(part):
            text = variable.text
            if total := totals.get(variable.key):
                text += f": the {total.method} of {', '.join(total.of)}"
            values = [(variable.number(point), label) for point, label in variable.labels.items()]
            if variable.not_applicable or not values:
                values.append((None, variable.not_applicable))
            rows += [
                [part.number, instrument, variable.key, variable.kind, text, *v] for v in values
            ]
    return csv_text(["part", "instrument", "name", "kind", "meaning", "value", "label"], rows)
