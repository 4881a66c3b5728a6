"""The research pages for experiments."""

from typing import Any
from uuid import UUID

from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern
from django.utils.decorators import method_decorator
from django.views.decorators.http import require_POST

from sage_web.accounts import audit
from sage_web.accounts.access import current_member
from sage_web.attachments import attachment
from sage_web.research import TeamAdmin, job_state, site
from simulation.clients.at_risk import people_at_risk
from simulation.evaluation.results import MEASURES, Outcome, Results
from simulation.evaluation.tables import FILES
from simulation.experiments.actions import delete_experiment, launch_experiment, set_budget
from simulation.experiments.charts import heat_maps, mean_charts
from simulation.experiments.estimates import estimate
from simulation.experiments.forms import BudgetForm, ExperimentForm
from simulation.experiments.reads import outcomes
from simulation.models import Experiment

RECORD = "record.json"
TRIAL_EXCHANGES = 8  # three replies follow a late disclosure


@admin.register(Experiment, site=site)
class ExperimentAdmin(TeamAdmin[Experiment]):
    description = "Play counseling schemes against the same simulated clients, and compare them."
    add_label = "Simulate sessions"
    add_form_template = "simulation/experiments/add.html"
    form = ExperimentForm
    list_display = ["label", "size", job_state, "created_at"]
    list_select_related = ["job"]
    results_template = "simulation/experiments/results.html"

    @admin.display(description="design")
    def size(self, row: Experiment) -> str:
        design, clients = row.design, len(row.design.clients)
        schemes = ", ".join(dict.fromkeys(arm.scheme for arm in design.arms))
        return f"{schemes} × {clients} client{'s' * (clients > 1)} × {design.sessions}"

    def get_urls(self) -> list[URLPattern]:
        return [
            *super().get_urls(),
            self.page("estimate/", self.estimate_view, "estimate"),
            self.page("<uuid:object_id>/sessions/", self.sessions_view, "sessions"),
            self.page("<uuid:object_id>/budget/", self.budget_view, "budget"),
            self.page("<uuid:object_id>/delete/", self.removal_view, "delete"),
            self.page("<uuid:object_id>/files/<str:name>", self.file_view, "file"),
        ]

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        if "trial" in request.GET:  # of the team's bots, against everyone at risk
            bots = [bot.scheme for bot in current_member(request).team.bots.all()]
            everyone = list(people_at_risk())
            return {"bots": bots, "schemes": [], "at_risk": everyone, "exchanges": TRIAL_EXCHANGES}
        return {"policies": request.GET.getlist("policy")}

    def save_model(self, request: HttpRequest, obj: Experiment, form: Any, change: bool) -> None:
        launch_experiment(actor=current_member(request), experiment=obj, design=form.design)

    def results(self, row: Experiment) -> dict[str, Any]:
        results = Results(row.design, outcomes(row).values())
        return {
            "experiment": row,
            "results": results,
            "measures": MEASURES,
            "comparisons": {
                title: found
                for measure, title in MEASURES.items()
                if (found := [c for c in results.comparisons if c.measure == measure])
            },
            "charts": mean_charts(results),
            "heat_maps": heat_maps(results),
            "files": [*FILES, RECORD],
            "budget_form": BudgetForm(instance=row),
        }

    def estimate_view(self, request: HttpRequest) -> HttpResponse:
        typed = request.POST.copy()
        typed["label"] = "Not needed yet"
        form: Any = self.get_form(request)(typed)
        found = estimate(form.design, form.team) if form.is_valid() else None
        context = {"estimate": found, "problems": form.non_field_errors()}
        return TemplateResponse(request, "simulation/experiments/estimate.html", context)

    def sessions_view(self, request: HttpRequest, object_id: UUID) -> HttpResponse:
        row = self.row(request, object_id)
        visible = outcomes(row, current_member(request))
        context = {
            "experiment": row,
            "measures": MEASURES,
            "trials": {t: o for t, o in visible.items() if _is_picked(o, request.GET)},
            "hidden": row.trials.count() - len(visible),
        }
        return TemplateResponse(request, "simulation/experiments/sessions.html", context)

    @method_decorator(require_POST)
    def budget_view(self, request: HttpRequest, object_id: UUID) -> HttpResponse:
        row, form = self.row(request, object_id), BudgetForm(request.POST)
        if form.is_valid():
            tokens = form.cleaned_data["token_budget"]
            set_budget(actor=current_member(request), experiment=row, tokens=tokens)
        else:
            messages.error(request, f"Token budget: {form.errors['token_budget'][0]}")
        return redirect(row)

    @method_decorator(require_POST)
    def removal_view(self, request: HttpRequest, object_id: UUID) -> HttpResponse:
        row = self.row(request, object_id)
        try:
            delete_experiment(actor=current_member(request), experiment=row)
        except ValidationError as error:
            messages.error(request, f"Not deleted. {' '.join(error.messages)}")
            return redirect(row)
        messages.success(request, f"“{row}” and its sessions are deleted.")
        return redirect("admin:simulation_experiment_changelist")

    def file_view(self, request: HttpRequest, object_id: UUID, name: str) -> HttpResponse:
        row, member = self.row(request, object_id), current_member(request)
        if name == RECORD:
            text = row.record
        elif name in FILES:
            found = outcomes(row, member if name == "sessions.csv" else None)
            text = FILES[name](Results(row.design, found.values()))
        else:
            raise Http404
        audit.record(member, "experiment.export", row, file=name)
        return attachment(text.encode(), name)


def _is_picked(outcome: Outcome, query: QueryDict) -> bool:
    """Whether a query picks this session. Each number on the results page links to one."""
    has = {
        "arm": [outcome.arm],
        "group": [outcome.group],
        "state": [outcome.state, "slipped" * bool(outcome.slips)],
        "intention": [f"{stage}:{name}" for stage, name in outcome.intentions],
    }
    return all(set(query.getlist(key)) & set(has[key]) for key in has if key in query)
