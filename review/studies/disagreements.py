"""Finds the questions on which an item's raters disagreed, and the decisions on them."""

from collections import defaultdict
from dataclasses import dataclass

from review.models.studies import Adjudication, Item, Part
from review.studies.responses import Response, Variable, responses, unit_name, variables


@dataclass(frozen=True)
class Disagreement:
    """A question whose answers differ, or did when someone decided it."""

    item: Item
    side: int
    variable: Variable
    responses: list[Response]
    adjudication: Adjudication | None

    @property
    def unit(self) -> str:
        return unit_name(self.item, self.side)

    @property
    def steps(self) -> list[int]:
        """Where the answers lie among the options. "Unable to judge" lies nowhere."""
        chosen = {response.answers[self.variable.key] for response in self.responses}
        return [step for step, point in enumerate(self.variable.labels) if point in chosen]

    @property
    def gap(self) -> int | None:
        """The scale's steps between the furthest answers. A choice has none."""
        steps = self.steps or [0]
        return steps[-1] - steps[0] if self.variable.kind == "likert" else None

    @property
    def answers(self) -> list[tuple[str, str]]:
        key = self.variable.key
        return [(str(r.rater), self.variable.label(r.answers[key])) for r in self.responses]

    @property
    def decision(self) -> str:
        value = self.adjudication.value if self.adjudication else None
        return "" if value is None else self.variable.label(value)

    @property
    def since(self) -> str:
        """Why the decision may need another look, if it does."""
        if not (self.adjudication and self.decision):
            return ""
        if len(self.steps) < 2:
            return "The raters no longer disagree"
        decided_at = self.adjudication.decided_at
        again = any(response.submitted_at > decided_at for response in self.responses)
        return "Rated again since" if again else ""


def adjudications(part: Part) -> dict[tuple[int, int, str], Adjudication]:
    """A part's decisions, by item id, side and question."""
    decided = Adjudication.objects.filter(item__part=part)
    return {(row.item_id, row.side, row.question): row for row in decided}


def disagreements(part: Part, **item_filters: object) -> list[Disagreement]:
    """Lists where raters differ or a decision stands. Their backgrounds are meant to differ."""
    if part.unit == Part.Unit.BACKGROUND:
        return []
    units = defaultdict(list)
    for response in responses(part, **item_filters):
        units[response.item.pk, response.side].append(response)
    decided, asked, found = adjudications(part), variables(part), []
    items = part.items.filter(**item_filters).in_bulk()
    for item, side in sorted({*units, *(key[:2] for key in decided if key[0] in items)}):
        for variable in asked:
            answered = [response for response in units[item, side] if response.answers_to(variable)]
            decision = decided.get((item, side, variable.key))
            row = Disagreement(items[item], side, variable, answered, decision)
            if decision or len(row.steps) > 1:
                found.append(row)
    return found
