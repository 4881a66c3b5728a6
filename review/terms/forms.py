"""Forms for a term's settings, a day's hours, an evaluation and the response to it."""

import re
from collections.abc import Mapping
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import Q
from django.http import QueryDict
from django.utils import timezone
from django.utils.formats import date_format

from counseling.models import Session
from review.instruments.answers import MAX_TEXT, AnswerForm
from review.instruments.catalog import current_instruments
from review.models.instruments import Instrument
from review.models.terms import Evaluation, Term
from review.supervision.scoring import DEFAULT_INSTRUMENT
from review.terms.durations import minutes_in
from review.terms.hours import DAY
from review.terms.planning import possible_trainees
from sage_web.accounts.forms import TraineesField
from sage_web.accounts.models import Membership
from sage_web.drafts import Value

NOT_OBSERVED = "Not observed"
NO_NAMES = "Name no client: once this is signed, nothing can be taken out of it."


class LevelField(forms.DecimalField):
    def to_python(self, value: Any) -> Any:
        """Takes a decimal comma, and zeros after the first decimal."""
        typed = str(value or "").strip().replace(",", ".")
        return super().to_python(re.sub(r"(\.\d)0+$", r"\1", typed))


class TermForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="Such as “Autumn 2026”.")
    starts = forms.DateField(label="First day", widget=forms.DateInput({"type": "date"}))
    ends = forms.DateField(label="Last day", widget=forms.DateInput({"type": "date"}))
    instrument = forms.ModelChoiceField(
        Instrument.objects.none(),
        empty_label=None,
        help_text="Its scale questions are the term’s competencies.",
    )
    pass_level = LevelField(
        max_digits=9,
        decimal_places=1,
        widget=forms.TextInput({"inputmode": "decimal"}),
        help_text="The score that your programme expects in each competency.",
    )
    review_days = forms.IntegerField(
        label="Days until a review is overdue",
        min_value=1,
        max_value=365,
        help_text="Counted from when the trainee sends a session for review.",
    )
    trainees = TraineesField(
        Membership.objects.none(),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Members who have a supervisor. A researcher sets that on the team page.",
    )
    revision = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, data: QueryDict | None, *, term: Term) -> None:
        super().__init__(data.copy() if data else None)
        offered = [each for each in current_instruments(term.team) if each.definition.likerts]
        members = possible_trainees(term)
        if term.revision:
            names = self.fields.keys() - {"trainees"}
            self.initial = {name: getattr(term, name) for name in names}
            self.initial["trainees"] = members.filter(enrolments__term=term)
        else:
            last = term.team.terms.first()
            slug = last.instrument.slug if last else DEFAULT_INSTRUMENT
            self.initial = {
                "instrument": next((each for each in offered if each.slug == slug), None),
                "pass_level": last and last.pass_level,
                "review_days": last.review_days if last else 7,
                "trainees": members,
                "revision": term.revision,
            }
        usable = Q(pk__in=[each.pk for each in offered]) | Q(pk=term.instrument_id)
        self.fields["instrument"].queryset = term.team.instruments.filter(usable)  # type: ignore[attr-defined]
        self.fields["trainees"].queryset = members  # type: ignore[attr-defined]

    def refuse(self, error: ValidationError, term: Term) -> None:
        """Shows a refusal. Once told of another's changes, the user may replace them."""
        self.add_error(None, error)
        self.data["revision"] = str(term.revision)  # type: ignore[index]


class MinutesField(forms.CharField):
    def __init__(self, *, label: str) -> None:
        super().__init__(label=label, required=False, max_length=30)

    def clean(self, value: Any) -> int:
        try:
            minutes = minutes_in(super().clean(value) or "0")
        except ValueError:
            raise ValidationError("Write a time such as 1.5, 1:30 or 90 min.") from None
        if minutes > DAY:
            raise ValidationError("That is over 24 hours. For minutes, add “min”.")
        return minutes


class HoursForm(forms.Form):
    date = forms.DateField(initial=timezone.localdate, widget=forms.DateInput({"type": "date"}))
    client = MinutesField(label="Hours with clients")
    supervision = MinutesField(label="Hours in supervision")


def _comment(label: str, help_text: str = "") -> forms.CharField:
    return forms.CharField(
        label=label,
        help_text=help_text,
        required=False,
        max_length=MAX_TEXT,
        widget=forms.Textarea({"rows": 5}),
    )


class RatingsForm(AnswerForm):
    """A rating of each of the term's competencies, any of which may have gone unobserved."""

    def __init__(
        self, evaluation: Evaluation, data: Mapping[str, Any] | None = None, *, draft: bool = False
    ) -> None:
        term = evaluation.enrolment.term
        asked = {"required": True, "not_applicable": NOT_OBSERVED}
        questions = tuple(each.model_copy(update=asked) for each in term.competencies)
        definition = term.instrument.definition.model_copy(update={"questions": questions})
        super().__init__(definition, data, answers=evaluation.ratings, draft=draft)


class CommentsForm(forms.Form):
    strengths = _comment("Strengths", NO_NAMES)
    next_steps = _comment("What to work on")
    cited = forms.MultipleChoiceField(
        label="Sessions to cite",
        help_text="The evaluation gives each one’s date and released scores, and not its title.",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def __init__(
        self, evaluation: Evaluation, data: Mapping[str, Any] | None = None, *, writer: Membership
    ) -> None:
        sessions = evaluation.enrolment.sessions()
        cited = sessions.filter(evaluations=evaluation.pk)
        self.stored: dict[str, Value] = {
            "strengths": evaluation.strengths,
            "next_steps": evaluation.next_steps,
            "cited": [str(session.pk) for session in cited],
        }
        super().__init__(data, initial=self.stored)
        readable = set(sessions.visible_to(writer))

        def label(session: Session) -> str:
            title = session.title if session in readable else "A session that you are rating blind"
            return f"{date_format(session.date, 'j M Y')}: {title}"

        self.citable = {str(session.pk): label(session) for session in sessions}
        self.fields["cited"].choices = self.citable  # type: ignore[attr-defined]


class ResponseForm(forms.Form):
    response = _comment(
        "Your response", f"Optional. Nobody else sees it until you sign. {NO_NAMES}"
    )
