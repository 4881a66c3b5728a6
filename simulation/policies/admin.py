"""The research pages for training runs and policies."""

from typing import Any
from uuid import UUID

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern
from django.utils.decorators import method_decorator
from django.views.decorators.http import require_POST

from counseling.engine.weights import MAX_LABEL
from counseling.language.hub import ModelError
from counseling.models import Policy
from counseling.policies import installed_policy
from sage_web.accounts.access import current_member
from sage_web.attachments import attachment
from sage_web.research import TeamAdmin, job_state, site
from simulation.charts import COLOURS, Chart
from simulation.models import Experiment, Training
from simulation.policies.actions import launch_training, use_in_chat
from simulation.policies.forms import PolicyForm, TrainingForm
from simulation.policies.storing import add_policy
from simulation.training.history import History

PLOTS = {
    "mean_return": "Return of an episode",
    "mean_reward": "Reward of an exchange",
    "goal_rate": "Share of exchanges that met their goal",
    "session_length": "Exchanges in a session",
    "entropy": "Entropy",
    "kl": "KL divergence of an update",
}


@admin.register(Training, site=site)
class TrainingAdmin(TeamAdmin[Training]):
    description = "Teach DeepSAGE which intention to choose, by PPO against simulated clients."
    add_label = "Train a policy"
    form = TrainingForm
    list_display = ["label", "reward", "steps", job_state, "created_at"]
    list_select_related = ["job"]
    results_template = "simulation/policies/training.html"

    @admin.display
    def reward(self, row: Training) -> str:
        return row.settings.reward

    @admin.display
    def steps(self, row: Training) -> int:
        return row.history.steps

    def get_queryset(self, request: HttpRequest) -> QuerySet[Training]:
        return super().get_queryset(request).defer("checkpoint")

    def get_urls(self) -> list[URLPattern]:
        return [*super().get_urls(), self.page("<uuid:object_id>/plots/", self.plots_view, "plots")]

    def save_model(self, request: HttpRequest, obj: Training, form: Any, change: bool) -> None:
        label = obj.label
        for index, settings in enumerate(form.runs):
            training = Training() if index else obj
            suffix = f", α {settings.alpha:g}" if len(form.runs) > 1 else ""
            training.label = label[: MAX_LABEL - len(suffix)] + suffix
            launch_training(actor=current_member(request), training=training, settings=settings)

    def results(self, row: Training) -> dict[str, Any]:
        return {"training": row, "charts": _curves(row.history)}

    def plots_view(self, request: HttpRequest, object_id: UUID) -> HttpResponse:
        """Answers with no content while the page already shows the latest update."""
        row = self.row(request, object_id)
        if request.GET.get("updates") == str(len(row.history.updates)):
            return HttpResponse(status=204)
        return TemplateResponse(request, "simulation/policies/plots.html", self.results(row))


def _figures_to_show(results: dict[str, Any]) -> dict[str, Any]:
    """The results, less the goal rate until an episode has ended: opening stages are easy."""
    return {k: v for k, v in results.items() if k != "goal_rate" or results.get("episodes")}


def _curves(history: History) -> list[Chart]:
    line = {
        "mode": "lines+markers",
        "x": [update.steps for update in history.updates],
        "connectgaps": True,
        "marker": {"color": COLOURS[0]},
        "hovertemplate": "%{y:.3f} at step %{x}<extra></extra>",
    }
    layout = {"height": 190, "xaxis": {"title": {"text": "Steps"}, "rangemode": "tozero"}}
    return [
        Chart(title, [line | {"y": [getattr(update, name) for update in history.updates]}], layout)
        for name, title in PLOTS.items()
        if name != "goal_rate" or history.episodes
    ]


@admin.register(Policy, site=site)
class PolicyAdmin(TeamAdmin[Policy]):
    description = "The team’s trained policies, and which of them chat uses."
    add_label = "Add a policy from a file"
    submit_label = "Add"
    form = PolicyForm
    list_display = ["name", "reward", "trained_with", "steps", "episodes", "chat", "created_at"]
    change_list_template = "simulation/policies/list.html"
    results_template = "simulation/policies/policy.html"

    @admin.display
    def reward(self, row: Policy) -> object:
        return row.weights.card.settings.get("reward")

    @admin.display(description="trained with")
    def trained_with(self, row: Policy) -> object:
        return row.weights.card.conditions.get("model")

    @admin.display
    def steps(self, row: Policy) -> object:
        return row.weights.card.results.get("steps")

    @admin.display
    def episodes(self, row: Policy) -> object:
        return row.weights.card.results.get("episodes")

    @admin.display
    def chat(self, row: Policy) -> str:
        return "In use" if row.in_chat else ""

    def get_urls(self) -> list[URLPattern]:
        return [
            *super().get_urls(),
            self.page("<uuid:object_id>/chat/", self.chat_view, "chat"),
            self.page("<uuid:object_id>/policy.safetensors", self.file_view, "file"),
        ]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"installed": installed_policy()})

    def save_model(self, request: HttpRequest, obj: Policy, form: Any, change: bool) -> None:
        obj.pk = add_policy(actor=current_member(request), weights=form.cleaned_data["weights"]).pk

    def results(self, row: Policy) -> dict[str, Any]:
        ours = Experiment.objects.filter(team=row.team, trials__session__policy=row.name)
        return {
            "policy": row,
            "card": row.weights.card,
            "figures": _figures_to_show(row.weights.card.results),
            "experiments": ours.distinct(),
            "trainings": Training.objects.filter(policy=row)[:1],
        }

    @method_decorator(require_POST)
    def chat_view(self, request: HttpRequest, object_id: UUID) -> HttpResponse:
        row, used = self.row(request, object_id), bool(request.POST.get("used"))
        try:
            use_in_chat(actor=current_member(request), policy=row, used=used)
        except ModelError as error:
            messages.error(request, str(error))
        return redirect("admin:counseling_policy_change", row.pk)

    def file_view(self, request: HttpRequest, object_id: UUID) -> HttpResponse:
        return attachment(self.row(request, object_id).weights.data, "policy.safetensors")
