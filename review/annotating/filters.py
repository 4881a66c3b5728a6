"""Picks sessions by a query string. The session list, study set-up and exports all read it."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.db.models import Exists, OuterRef, QuerySet

from counseling.engine.scoring.risk import Risk
from counseling.models import Score, Session, Turn
from counseling.search import has_phrase
from counseling.templatetags.risk import risk_label
from review.annotating.field_values import groupings, with_value
from review.models.imports import Upload
from review.risks.flags import has_open_risk, has_risk
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission

ANY = [("", "Any")]
LOOKUPS = {
    "source": "source",
    "scheme": "scheme",
    "experiment": "experiment_label",
    "run": "run",
    "client": "client_label",
    "therapist": "therapist",
    "since": "date__gte",
    "until": "date__lte",
}


def has_unscreened() -> Exists:
    """True of a session with a turn that the screen should read and has not."""
    screened = Score.objects.filter(turn=OuterRef("pk"), kind=Score.Kind.RISK)
    turns = Turn.objects.screenable().filter(session=OuterRef("pk"))
    return Exists(turns.exclude(Exists(screened)))


class SessionFilter(forms.Form):
    q = forms.CharField(
        label="Search",
        required=False,
        max_length=200,
        widget=forms.SearchInput(attrs={"placeholder": "Title, case or words spoken"}),
    )
    source = forms.ChoiceField(required=False, choices=ANY + Session.Source.choices)
    risk = forms.ChoiceField(
        required=False,
        choices=[
            *ANY,
            ("open", "An open flag"),
            ("flagged", "Any flag"),
            *((risk.value, risk_label(risk)) for risk in Risk),
            ("unscreened", "Not screened"),
        ],
    )
    therapist = forms.ModelChoiceField(Membership.objects.none(), required=False, empty_label="Any")
    scheme = forms.ChoiceField(required=False)
    experiment = forms.ChoiceField(required=False)
    client = forms.ChoiceField(required=False)
    field = forms.RegexField(  # any name and value, of which the menu offers some
        r"(?s).=.", label="Imported field", required=False, max_length=300, widget=forms.Select
    )
    since = forms.DateField(label="From", required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label="To", required=False, widget=forms.DateInput({"type": "date"}))
    run = forms.UUIDField(required=False, widget=forms.HiddenInput)
    upload = forms.ModelChoiceField(
        Upload.objects.none(),
        required=False,
        widget=forms.HiddenInput,
        error_messages={"invalid_choice": "An import can be looked up only for a day after it."},
    )

    def __init__(self, data: Mapping[str, Any], *, viewer: Membership) -> None:
        super().__init__(data)
        self.visible = Session.objects.visible_to(viewer)
        self.withheld = () if viewer.can(Permission.SIMULATE) else ("scheme", "experiment")
        labels = {name: LOOKUPS[name] for name in ("scheme", "experiment", "client")}
        rows = self.visible.order_by().values("therapist", *labels.values()).distinct()
        therapists = Membership.objects.filter(pk__in={row["therapist"] for row in rows})
        self.fields["therapist"].queryset = therapists.select_related("user")  # type: ignore[attr-defined]
        self.fields["upload"].queryset = viewer.uploads.all()  # type: ignore[attr-defined]
        for name, column in labels.items():
            values = sorted({row[column] for row in rows})
            self.fields[name].choices = ANY + [(value, value) for value in values if value]  # type: ignore[attr-defined]
        self.fields["field"].widget.choices = ANY + [
            (name, [(f"{name}={value}", f"{name}: {value}") for value in values])
            for name, values in groupings(self.visible).items()
        ]

    def menus(self) -> list[forms.BoundField]:
        """The fields beside the search box, without those that have nothing to choose from."""
        return [
            field
            for field in self.visible_fields()[1:]
            if field.value() or field.name not in self.withheld
            if field.value() or field.widget_type == "date" or len(field) > 1
        ]

    @property
    def narrowed(self) -> bool:
        return any(name not in ("q", "run", "upload") for name in self.changed_data)

    def sessions(self) -> QuerySet[Session]:
        """The matches, newest first. An invalid filter picks none, and `errors` says why."""
        if not self.is_valid():
            return self.visible.none()
        chosen = self.cleaned_data
        found: QuerySet[Session] = self.visible.filter(
            **{lookup: chosen[name] for name, lookup in LOOKUPS.items() if chosen[name]}
        )
        if upload := chosen["upload"]:
            found = found.filter(pk__in=upload.sessions.all())
        if chosen["field"]:
            found = with_value(found, *chosen["field"].split("=", 1))
        if words := chosen["q"]:
            found = found.filter(has_phrase(words))
        match chosen["risk"]:
            case "":
                return found
            case "unscreened":
                return found.filter(has_unscreened())
            case "open":
                return found.filter(has_open_risk())
            case "flagged":
                return found.filter(has_risk())
            case risk:
                return found.filter(has_risk(risk))
