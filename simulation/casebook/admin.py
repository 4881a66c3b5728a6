"""The research page that generates clients."""

from typing import Any
from uuid import UUID

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from sage_web.accounts.access import current_member
from sage_web.research import TeamAdmin, site
from simulation.casebook.actions import generate_clients
from simulation.casebook.forms import GenerateForm
from simulation.models import Client


@admin.register(Client, site=site)
class ClientAdmin(TeamAdmin[Client]):
    description = "ECAs clients, with life histories, beliefs and memories to draw on."
    add_label = "Generate clients"
    form = GenerateForm
    add_form_template = "simulation/casebook/generate.html"
    change_list_template = "simulation/casebook/list.html"
    list_display = ["label", "referral", "memories", "state"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Client]:
        rows = super().get_queryset(request).select_related("job", "current")
        return rows.defer("draft", "current__document")

    @admin.display
    def referral(self, row: Client) -> str:
        return row.current.referral if row.current else ""

    @admin.display
    def memories(self, row: Client) -> int | None:
        return row.current.node_count if row.current else None

    @admin.display
    def state(self, row: Client) -> str:
        if row.job and (row.job.is_unfinished or not row.current):
            return row.job.get_state_display()
        if row.job and row.job.state != row.job.State.DONE:
            return "Ready, with some writing unfinished"
        return "Example" if row.is_example else "Ready"

    def save_model(self, request: HttpRequest, obj: Client, form: Any, change: bool) -> None:
        generate_clients(actor=current_member(request), intakes=form.intakes, recipe=form.recipe)

    def response_add(self, request: HttpRequest, obj: Client, post_url_continue: Any = None) -> Any:
        return redirect("admin:simulation_client_changelist")

    def results_view(self, request: HttpRequest, object_id: UUID) -> HttpResponse:
        return redirect(self.row(request, object_id))
