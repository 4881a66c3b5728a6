"""What the transcript page sends when someone annotates a turn."""

from django import forms

from review.models.annotations import Annotation
from review.models.marks import SUBJECTS

MAX_NOTE = 20_000
Span = tuple[int, int] | None


class SpanForm(forms.Form):
    start = forms.IntegerField(required=False)
    end = forms.IntegerField(required=False)

    @property
    def span(self) -> Span:
        start, end = self.cleaned_data["start"], self.cleaned_data["end"]
        return None if start is None and end is None else (start or 0, end or 0)


class NoteForm(SpanForm):
    """Which note is meant, and where it goes if it is new."""

    id = forms.UUIDField()
    kind = forms.ChoiceField(
        choices=[(kind, kind) for kind in (Annotation.Kind.COMMENT, Annotation.Kind.REWORDING)]
    )
    parent = forms.UUIDField(required=False)


class WordsForm(forms.Form):
    text = forms.CharField(required=False, max_length=MAX_NOTE)


class CodeForm(SpanForm):
    instrument = forms.UUIDField()
    label = forms.CharField()
    on = forms.BooleanField(required=False)
    accepted = forms.BooleanField(required=False)  # the page had suggested it


class MarkForm(forms.Form):
    """A clinician's verdict on an automatic result. An empty `holds` takes the mark back."""

    subject = forms.ChoiceField(choices=[(name, name) for name in SUBJECTS])
    holds = forms.TypedChoiceField(
        choices=[("true", "true"), ("false", "false")],
        coerce=lambda value: value == "true",
        empty_value=None,
        required=False,
    )
