"""The researchers' admin site: entered by team role, and scoped to the team."""

from collections.abc import Callable
from typing import Any, TypeVar
from uuid import UUID

from django.contrib import admin
from django.db import models
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, URLResolver, include, path
from django.utils.text import slugify

from sage_web.accounts.access import current_member, requires
from sage_web.accounts.roles import Permission

M = TypeVar("M", bound=models.Model)


class ResearchSite(admin.AdminSite):
    def has_permission(self, request: HttpRequest) -> bool:
        return current_member(request).can(Permission.SIMULATE)

    def get_urls(self) -> list[URLPattern | URLResolver]:
        """The admin's routes, without signing in and passwords, for which Sage has its own."""
        pages: list[URLPattern | URLResolver] = [
            path("", self.admin_view(self.index), name="index")
        ]
        for model, model_admin in self._registry.items():
            slug = slugify(model._meta.verbose_name_plural or "")
            pages.append(path(f"{slug}/", include(model_admin.urls)))
        return pages

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        return requires(Permission.SIMULATE)(lambda request, _, **kwargs: view(request, **kwargs))

    def index(self, request: HttpRequest, extra_context: Any = None) -> TemplateResponse:
        return TemplateResponse(request, "admin/index.html", {"pages": self._registry.values()})

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        return {}


site = ResearchSite()


@admin.display(description="state")
def job_state(row: Any) -> str:
    return str(row.job.get_state_display()) if row.job else "Run by command"


class TeamAdmin(admin.ModelAdmin[M]):
    """Lists the team's rows and adds new ones through a write function. Rows never change."""

    actions = None
    list_per_page = 30
    description = ""
    add_label = ""
    submit_label = "Start"
    results_template = ""

    def get_queryset(self, request: HttpRequest) -> models.QuerySet[M]:
        return super().get_queryset(request).filter(team=current_member(request).team)

    def get_urls(self) -> list[URLPattern]:
        return [
            self.page("", self.changelist_view, "changelist"),
            self.page("add/", self.add_view, "add"),
            self.page("<uuid:object_id>/", self.results_view, "change"),
        ]

    def page(self, route: str, view: Callable[..., HttpResponse], name: str) -> URLPattern:
        name = f"{self.opts.app_label}_{self.opts.model_name}_{name}"
        return path(route, self.admin_site.admin_view(view), name=name)

    def row(self, request: HttpRequest, object_id: UUID) -> M:
        return get_object_or_404(self.get_queryset(request), pk=object_id)

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        """A form class for this request alone, so it can be told whose choices to offer."""
        kwargs["fields"] = None  # those that the form names itself
        form: Any = super().get_form(request, *args, **kwargs)
        form.team = current_member(request).team
        return form

    def get_fieldsets(self, request: HttpRequest, obj: M | None = None) -> Any:
        """Gives no fieldsets, since a form lays itself out and may leave out a field."""
        return []

    def results_view(self, request: HttpRequest, object_id: UUID) -> HttpResponse:
        row = self.row(request, object_id)
        return TemplateResponse(request, self.results_template, self.results(row))

    def results(self, row: M) -> dict[str, Any]:
        raise NotImplementedError

    def response_add(self, request: HttpRequest, obj: M, post_url_continue: Any = None) -> Any:
        return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_change", obj.pk)

    def has_view_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return self.admin_site.has_permission(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.admin_site.has_permission(request)

    def log_addition(self, request: HttpRequest, obj: M, message: Any) -> Any:
        """Logs nothing: the write function records it in Sage's own audit log."""
