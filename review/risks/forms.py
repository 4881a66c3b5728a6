"""The form that closes risk flags."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import forms

from review.models.risks import RiskDecision
from review.risks.flags import Flag
from sage_web.drafts import Value

MAX_NOTE_CHARACTERS = 5_000


class DecisionForm(forms.Form):
    """A decision on risk flags. Any state is a valid draft; `closing` asks for all it needs."""

    ticked = forms.MultipleChoiceField(
        required=False,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Tick the flags that this closes."},
    )
    outcome = forms.ChoiceField(
        label="What came of it",
        choices=RiskDecision.Outcome,
        required=False,
        widget=forms.RadioSelect,
        error_messages={"required": "Choose one."},
    )
    note = forms.CharField(
        label="What was done, or why it is a false alarm",
        help_text="Everyone who reads the session can read this, once you close the flags.",
        required=False,
        max_length=MAX_NOTE_CHARACTERS,
        widget=forms.Textarea({"rows": 4}),
        error_messages={"required": "Write what was done."},
    )

    def __init__(
        self,
        draft: RiskDecision,
        flags: Iterable[Flag],
        data: Mapping[str, Any] | None = None,
        *,
        closing: bool = False,
    ) -> None:
        super().__init__(data, initial=stored_fields(draft))
        self.fields["ticked"].choices = [(flag.key, flag.key) for flag in flags]  # type: ignore[attr-defined]
        self.fields["ticked"].required = self.fields["outcome"].required = closing
        self.fields["note"].required = closing and (
            self.data.get("outcome") == RiskDecision.Outcome.ACTED
        )


def stored_fields(draft: RiskDecision) -> dict[str, Value]:
    return {"ticked": draft.ticked, "outcome": draft.outcome, "note": draft.note}
