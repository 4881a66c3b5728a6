"""The Models page, and the page of one endpoint."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from counseling.model_settings import actions
from counseling.model_settings.forms import EndpointForm, RolesForm
from counseling.model_settings.sources import Source, hosts_in_use, source_for
from counseling.model_settings.trial import Outcome, try_model
from counseling.models.team_models import ModelRole
from sage_web.accounts.access import requires
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.forms import refusal_shown


@requires(Permission.MANAGE_TEAM)
def overview(request: HttpRequest, member: Membership) -> HttpResponse:
    team = member.team
    form = RolesForm(team, request.POST or None)
    if form.is_valid():
        actions.choose_models(actor=member, choices=form.changes())
        messages.success(request, "Saved. The next reply comes from these models.")
        return redirect("models:overview")
    allowed = set(team.allowed_hosts.values_list("host", flat=True))
    context = {
        "form": form,
        "roles": [(form[role], source_for(team, role)) for role in ModelRole],
        "endpoints": [(each, Source.chosen(each).problem) for each in team.endpoints.all()],
        "hosts": sorted(allowed.union(hosts_in_use(team))),
        "allowed": allowed,
    }
    return render(request, "counseling/model_settings/overview.html", context)


@sensitive_post_parameters("key")
@requires(Permission.MANAGE_TEAM)
def edit(request: HttpRequest, member: Membership, endpoint_id: UUID | None = None) -> HttpResponse:
    endpoint = get_object_or_404(member.team.endpoints, pk=endpoint_id) if endpoint_id else None
    form = EndpointForm(endpoint, request.POST or None)
    if form.is_valid():
        with refusal_shown(form):
            saved = actions.save_endpoint(actor=member, endpoint=endpoint, **form.values())
            has_key = "with its key" if saved.sealed_key else "with no key"
            messages.success(request, f"Saved {saved}, {has_key}. Press Test to try it.")
            return redirect("models:overview")
    context = {"form": form, "endpoint": endpoint}
    return render(request, "counseling/model_settings/endpoint.html", context)


@require_POST
@requires(Permission.MANAGE_TEAM)
def remove(request: HttpRequest, member: Membership, endpoint_id: UUID) -> HttpResponse:
    endpoint = get_object_or_404(member.team.endpoints, pk=endpoint_id)
    actions.remove_endpoint(actor=member, endpoint=endpoint)
    messages.success(request, f"Removed {endpoint}, and its key.")
    return redirect("models:overview")


@require_POST
@requires(Permission.MANAGE_TEAM)
def consent(request: HttpRequest, member: Membership) -> HttpResponse:
    host, allowed = request.POST.get("host", ""), "allow" in request.POST
    with refusal_shown(request):
        actions.set_consent(actor=member, host=host, allowed=allowed)
    return redirect("models:overview")


@require_POST
@requires(Permission.MANAGE_TEAM)
def try_endpoint(request: HttpRequest, member: Membership, endpoint_id: UUID) -> HttpResponse:
    endpoint = get_object_or_404(member.team.endpoints, pk=endpoint_id)
    return show_outcome(request, try_model(Source.chosen(endpoint)))


@require_POST
@requires(Permission.MANAGE_TEAM)
def try_role(request: HttpRequest, member: Membership) -> HttpResponse:
    """Tries what the role's menu shows, saved or not."""
    form = RolesForm(member.team, request.POST)
    role = next((role for role in ModelRole if role == request.POST.get("role")), None)
    if not (role and form.is_valid()):
        return show_outcome(
            request, Outcome(False, "The team’s models have changed. Reload the page.")
        )
    return show_outcome(request, try_model(Source.chosen(form.choice(role), role)))


def show_outcome(request: HttpRequest, outcome: Outcome) -> HttpResponse:
    return render(request, "counseling/model_settings/_outcome.html", {"outcome": outcome})
