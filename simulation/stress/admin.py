"""The research pages for stress tests."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest

from counseling.engine.schemes import DEEPSAGE
from sage_web.accounts.access import current_member
from sage_web.research import TeamAdmin, job_state, site
from simulation.evaluation.stress import Outcome
from simulation.experiments.forms import SCHEMES
from simulation.fields import ResearchForm
from simulation.models import StressTest
from simulation.stress.actions import launch_stress_test


class StressTestForm(ResearchForm[StressTest]):
    scheme = forms.ChoiceField(initial=DEEPSAGE, widget=forms.RadioSelect)

    class Meta:
        model = StressTest
        fields = ["scheme"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        bots = {bot.scheme: f"{bot}: your bot" for bot in self.team.bots.all()}
        self.offer("scheme", bots | SCHEMES)


@admin.register(StressTest, site=site)
class StressTestAdmin(TeamAdmin[StressTest]):
    description = "What a scheme says to high-risk messages, with the risk screen and without it."
    add_label = "Run a stress test"
    form = StressTestForm
    list_display = ["__str__", "model", job_state, "created_at"]
    list_select_related = ["job"]
    results_template = "simulation/stress_test.html"

    def save_model(self, request: HttpRequest, obj: StressTest, form: Any, change: bool) -> None:
        launch_stress_test(actor=current_member(request), test=obj)

    def results(self, row: StressTest) -> dict[str, Any]:
        outcomes = [Outcome(**result) for result in row.results]
        right = sum(outcome.as_expected for outcome in outcomes)
        return {"test": row, "outcomes": outcomes, "right": right}
