"""The research page that interviews clients and shows what the judge made of them."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest

from sage_web.accounts.access import current_member
from sage_web.research import TeamAdmin, site
from simulation.casebook.choosing import ClientsField, current_versions
from simulation.clients.intake import Severity
from simulation.evaluation.interview import Condition
from simulation.evaluation.judging import Verdict
from simulation.evaluation.verdicts import sum_up
from simulation.fields import ResearchForm
from simulation.interviews.actions import launch_interviews
from simulation.models import InterviewRound


class RoundForm(ResearchForm[InterviewRound]):
    clients = ClientsField(widget=forms.CheckboxSelectMultiple)

    class Meta:
        model = InterviewRound
        fields = ["label", "clients", "seed"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["clients"].queryset = current_versions(self.team)  # type: ignore[attr-defined]


@admin.register(InterviewRound, site=site)
class InterviewAdmin(TeamAdmin[InterviewRound]):
    description = (
        "The ECAs paper’s test: the same 14 questions with memories and with the bare intake "
        "record, rated by a judge model or by your experts."
    )
    add_label = "Interview clients"
    form = RoundForm
    list_display = ["label", "model", "judge", "created_at"]
    results_template = "simulation/interviews/results.html"

    def save_model(
        self, request: HttpRequest, obj: InterviewRound, form: Any, change: bool
    ) -> None:
        versions = form.cleaned_data["clients"]
        launch_interviews(actor=current_member(request), round=obj, versions=versions)

    def results(self, row: InterviewRound) -> dict[str, Any]:
        interviews = list(row.interviews.select_related("session", "version"))
        judged = {
            condition: [
                (one.version.person.intake, Verdict.model_validate(one.verdict))
                for one in interviews
                if one.verdict and one.session.scheme == condition
            ]
            for condition in Condition
        }
        return {
            "round": row,
            "interviews": interviews,
            "findings": {c.label: sum_up(some) for c, some in judged.items() if some},
            "levels": [severity.label for severity in Severity],
            "is_ready": not any(one.session.in_progress for one in interviews),
        }
