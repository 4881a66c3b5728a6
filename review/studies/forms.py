"""The forms with which a lead sets up and runs a study."""

from typing import Any, cast

from django import forms
from django.db.models import QuerySet

from counseling.models import Session
from review.analysis.excerpts import Position
from review.instruments.catalog import current_instruments
from review.models.instruments import Instrument
from review.models.studies import Adjudication, Part, Rater, Study
from review.studies.actions.drafting import SETTINGS
from review.studies.factors import factors
from review.studies.handover import possible_successors, successors_by_leaver
from review.studies.merging import MergingForm
from review.studies.presets import PRESETS
from review.studies.responses import Variable
from sage_web.accounts.models import Membership, Team
from sage_web.accounts.roles import Permission

LISTED_SESSIONS = 300


class SessionsForm(forms.Form):
    """Chooses among the sessions that a filter found: those ticked, or `every` one."""

    sessions = forms.ModelMultipleChoiceField(Session.objects.none(), required=False)
    every = forms.BooleanField(required=False)
    none_means_all = False

    def __init__(self, *args: Any, matching: QuerySet[Session], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.matching = matching
        self.fields["sessions"].queryset = matching  # type: ignore[attr-defined]

    def listed(self) -> list[tuple[Session, bool]]:
        ticked = set(self["sessions"].value() or ())
        return [(session, str(session.pk) in ticked) for session in self.matching[:LISTED_SESSIONS]]

    def clean(self) -> None:
        if self.cleaned_data.pop("every") or (self.none_means_all and not self["sessions"].data):
            self.cleaned_data["sessions"] = self.matching
        if "sessions" in self.cleaned_data and not self.cleaned_data["sessions"]:
            problem = "Tick at least one session." if self.matching else "No session matches."
            self.add_error("sessions", problem)


class RatersField(forms.ModelMultipleChoiceField[Membership]):
    widget = forms.CheckboxSelectMultiple

    def __init__(self, team: Team) -> None:
        super().__init__(team.members.who_can(Permission.RATE), required=False, label="Raters")

    def label_from_instance(self, obj: Membership) -> str:
        return f"{obj} ({', '.join(obj.roles)})"


class NewStudyForm(SessionsForm):
    none_means_all = True  # whoever comes from a filtered list or an experiment has chosen already

    title = forms.CharField(
        max_length=200, help_text="Raters see the title, so keep the conditions out of it."
    )
    preset = forms.ChoiceField(
        choices=[(key, preset.name) for key, preset in PRESETS.items()], initial="survey"
    )

    def __init__(self, *args: Any, team: Team, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["raters"] = RatersField(team)


class RatersForm(forms.Form):
    def __init__(self, data: Any, *, study: Study) -> None:
        super().__init__(data, initial={"raters": [r.member_id for r in study.raters.all()]})
        self.fields["raters"] = RatersField(study.team)


class SettingsForm(MergingForm[Study]):
    compare_by = forms.ChoiceField(help_text="What makes a session's condition in the results.")

    class Meta:
        model = Study
        fields = SETTINGS
        widgets = {"consent": forms.Textarea({"rows": 6})}
        labels = {
            "consent": "Consent text",
            "sampling": "Sample",
            "hide_sessions": "Hide the sessions from raters who hold another role",
        }
        help_texts = {
            "title": "Raters see the title, so keep the conditions out of it.",
            "consent": "If you give one, raters must agree to it before they see an item.",
            "sampling": "A client is known by a session's simulated client or its case label.",
            "sample_size": "How many sessions or clients to draw. Empty means all.",
            "seed": "The same seed gives the same sample, excerpts, assignment and order.",
            "hide_sessions": "They leave that rater's session list and search until the end.",
        }

    def __init__(self, data: Any, *, instance: Study) -> None:
        super().__init__(data, instance=instance)
        self.fields["compare_by"].choices = factors(instance)  # type: ignore[attr-defined]


class PartForm(MergingForm[Part]):
    class Meta:
        model = Part
        fields = [
            "instrument",
            "unit",
            "excerpt_turns",
            "excerpt_position",
            "raters_per_item",
            "item_count",
            "practice_count",
            "show_context",
            "play_sound",
            "title",
            "instructions",
        ]
        widgets = {"instructions": forms.Textarea({"rows": 6})}
        labels = {
            "unit": "What is rated",
            "excerpt_turns": "Turns in an excerpt",
            "excerpt_position": "Where excerpts lie",
            "item_count": "Number of items",
            "practice_count": "Practice items",
            "show_context": "Show the case context, such as an intake record, above the transcript",
            "play_sound": "Let raters hear the recording of what they rate",
        }
        help_texts = {
            "excerpt_position": "A pair takes one excerpt from each half of the session.",
            "raters_per_item": "Empty means every rater. Agreement needs at least 2.",
            "item_count": "Empty means one for each session, or each pair of sessions.",
            "practice_count": "They come first, from sessions left out, and do not count.",
            "show_context": "It is left out if it would give a session's condition away.",
            "play_sound": "Voices identify people, even where the text is de-identified. Raters "
            "get the sound of their own excerpts, and never the picture.",
            "title": "Empty means the instrument's own.",
            "instructions": "Shown above each item. Empty means the instrument's own.",
        }

    def __init__(self, data: Any, *, instance: Part) -> None:
        super().__init__(data, instance=instance)
        team = instance.study.team
        usable = [row.pk for row in current_instruments(team) if row.definition.questions]
        offered = team.instruments.filter(pk__in=[*usable, instance.instrument_id])
        self.fields["instrument"].queryset = offered  # type: ignore[attr-defined]
        self.fields["title"].required = False

    def clean(self) -> None:
        super().clean()
        chosen = self.cleaned_data
        if "instrument" in self.changed_data and self.instance.instrument_id:
            # The former instrument's own words must not stand above the new one's questions.
            for name in ("title", "instructions"):
                if chosen.get(name) == getattr(self.instance.instrument.definition, name):
                    chosen[name] = ""
        is_one_excerpt = chosen.get("unit") in (Part.Unit.SEGMENT, Part.Unit.REPLY)
        if is_one_excerpt and chosen.get("excerpt_position") == Position.ENDS:
            self.add_error("excerpt_position", "One segment cannot lie at both ends.")


class SuccessorsField(forms.ModelMultipleChoiceField[Membership]):
    widget = forms.CheckboxSelectMultiple

    def __init__(self, rater: Rater) -> None:
        super().__init__(
            possible_successors(rater),
            required=False,
            label="Who takes over",
            help_text="They share the items, and nobody gets one twice. A newcomer also gets the "
            "background and practice items. Someone who has seen the results is not offered.",
        )
        self.places = {place.member_id: place for place in rater.study.raters.all()}
        earlier = successors_by_leaver(rater.study).get(rater)
        self.initial = [place.member_id for place in earlier or self.places.values()]

    def label_from_instance(self, obj: Membership) -> str:
        place = self.places.get(obj.pk)
        return f"{obj} ({place} in this study)" if place else f"{obj} (a newcomer)"


class ReplaceForm(forms.Form):
    keep_ratings = forms.BooleanField(
        required=False,
        label="Keep the ratings already given in the results",
        help_text="Otherwise they are set aside, and those items are rated again too.",
    )

    def __init__(self, data: Any, *, rater: Rater) -> None:
        super().__init__(data, initial={"keep_ratings": rater.state != Rater.State.EXCLUDED})
        self.fields = {"successors": SuccessorsField(rater), **self.fields}


class DecisionForm(forms.Form):
    """The decision on one question of an item or, in a comparison, of one of its sides."""

    value = forms.TypedChoiceField(label="Decision", required=False, empty_value=None)
    reason = forms.CharField(required=False, max_length=5000, widget=forms.Textarea({"rows": 2}))

    def __init__(
        self, data: Any = None, *, side: int, variable: Variable, decided: Adjudication | None
    ) -> None:
        initial = {"value": decided.value, "reason": decided.reason} if decided else {}
        super().__init__(data, prefix=f"{side}-{variable.key}", initial=initial)
        field = cast(forms.TypedChoiceField, self.fields["value"])
        field.choices = [("", "Not decided"), *variable.labels.items()]
        field.coerce = int if variable.kind == "likert" else str


class ImportForm(forms.Form):
    file = forms.FileField(label="A study's JSONL export")


class RatingsForm(forms.Form):
    title = forms.CharField(max_length=200)
    file = forms.FileField(
        label="A CSV or Excel file",
        help_text="A row for each answer, with the columns item, rater, question and value. An "
        "item is a session’s title, or the id that it was imported with. Add a turn column for "
        "ratings of single replies.",
    )
    instrument = forms.ModelChoiceField(
        Instrument.objects.none(),
        required=False,
        empty_label="Make one from the file",
        help_text="The file then names its questions by their keys.",
    )

    def __init__(self, team: Team, *args: Any) -> None:
        super().__init__(*args)
        self.fields["instrument"].queryset = current_instruments(team)  # type: ignore[attr-defined]
