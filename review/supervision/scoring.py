"""The form for scoring a session: which instrument it asks, and the turns given as evidence."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from django import forms

from counseling.models import Session
from review.instruments.answers import AnswerForm, QuestionField
from review.instruments.catalog import current_instruments
from review.models.instruments import Instrument
from review.models.supervision import Assessment
from sage_web.accounts.models import Membership
from sage_web.drafts import Change, Changes, Value

DEFAULT_INSTRUMENT = "cbt-competence"


def offered_instruments(member: Membership, session: Session) -> list[Instrument]:
    """The instruments to score a session on, the likeliest first.

    A session that has been rated keeps to that version, so that its ratings can be compared.
    """
    current = [each for each in current_instruments(member.team) if each.definition.likerts]
    ratings = session.assessments.select_related("instrument")
    used = sorted(ratings, key=lambda rating: rating.author_id != member.pk)
    habit = member.assessments.filter(finished_at__isnull=False).order_by("-finished_at")
    usual = habit.values_list("instrument__slug", flat=True).first() or DEFAULT_INSTRUMENT
    offered: dict[str, Instrument] = {}
    for instrument in (
        *(rating.instrument for rating in used),
        *sorted(current, key=lambda each: each.slug != usual),
    ):
        offered.setdefault(instrument.slug, instrument)
    return list(offered.values())


def renumbered(changes: Changes, follow: Callable[[Iterable[int]], list[int]]) -> Changes:
    """The changes, with each turn of their evidence where `follow` says that it now is."""

    def moved(positions: Value) -> list[str]:
        return [*map(str, follow(int(at) for at in positions if re.fullmatch(r"\d{1,9}", at)))]

    return {
        name: Change(kind="set", was=moved(change.was), value=moved(change.value))
        if name.endswith("turns") and change.kind == "set"
        else change
        for name, change in changes.items()
    }


class AssessmentForm(AnswerForm):
    """A score's answers, each with the positions of its evidence under `<key>-turns`."""

    def __init__(
        self,
        assessment: Assessment,
        data: Mapping[str, Any] | None = None,
        *,
        draft: bool = False,
    ) -> None:
        definition = assessment.instrument.definition
        super().__init__(definition, data, answers=assessment.answers, draft=draft)
        positions = assessment.session.turns.values_list("position", "position")
        for question in definition.likerts:
            self.fields[f"{question.key}-turns"] = forms.TypedMultipleChoiceField(
                choices=positions,
                coerce=int,
                required=False,
                initial=assessment.evidence.get(question.key, []),
                error_messages={"invalid_choice": "The session has no turn %(value)s."},
            )

    def by_control(self) -> dict[str, Value]:
        """The stored answers and evidence, as the page's controls hold them."""
        return {
            field.html_name: [*map(str, value)] if isinstance(value, list) else value
            for field in self
            if (value := field.initial)
        }

    def rows_with_evidence(self) -> Iterator[tuple[QuestionField, forms.BoundField | None]]:
        for row in self.rows():
            name = f"{row.question.key}-turns"
            yield row, self[name] if name in self.fields else None

    @property
    def evidence(self) -> dict[str, list[int]]:
        return {
            question.key: sorted(set(positions))
            for question in self.definition.likerts
            if (positions := self.cleaned_data.get(f"{question.key}-turns"))
        }
