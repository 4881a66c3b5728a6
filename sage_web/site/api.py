"""The API under /api/v1/, with its errors and its documentation."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse, RawPostDataException
from django.urls import URLPattern
from django.views.decorators.cache import never_cache
from ninja import NinjaAPI, Swagger
from ninja.parser import Parser
from pydantic_core import from_json

from counseling.language.hub import ModelError
from counseling.textfiles import without_nul
from review.transcripts.errors import TranscriptError
from sage_web.api.access import TokenAuth, TokenRate

ROUTERS = {
    "sessions": "review.api.sessions.router",
    "recordings": "review.api.recordings.router",
    "annotations": "review.api.annotations.router",
    "studies": "review.api.studies.router",
    "ratings": "review.api.ratings.router",
    "bots": "counseling.bots.api.router",
    "experiments": "simulation.experiments.api.router",
    "jobs": "sage_web.jobs.api.router",
}


class BoundedParser(Parser):
    """Refuses JSON that is nested too deep, or holds what no database stores."""

    def parse_body(self, request: HttpRequest) -> Any:
        return from_json(without_nul(request.body.decode()), allow_inf_nan=False)


api = NinjaAPI(
    title="Sage",
    version="1",
    description="Send a token from Your account → API tokens as `Authorization: Bearer …`.",
    urls_namespace="api",
    auth=TokenAuth(),
    throttle=TokenRate(),
    parser=BoundedParser(),
    docs=Swagger(settings={"validatorUrl": None}),  # or the page would call another host
)
for name, router in ROUTERS.items():
    api.add_router(name, router, tags=[name])


@api.exception_handler(ValidationError)
def invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    problems = error.messages
    if hasattr(error, "error_dict"):
        named = error.message_dict.items()
        problems = [f"{name}: {' '.join(its)}".removeprefix("__all__: ") for name, its in named]
    return api.create_response(request, {"detail": " ".join(problems)}, status=400)


@api.exception_handler(TranscriptError)
@api.exception_handler(ModelError)
def unusable(request: HttpRequest, error: Exception) -> HttpResponse:
    return api.create_response(request, {"detail": str(error)}, status=400)


@api.exception_handler(RawPostDataException)
def not_json(request: HttpRequest, error: RawPostDataException) -> HttpResponse:
    return api.create_response(request, {"detail": "Send JSON here, not a form."}, status=415)


@api.exception_handler(PermissionDenied)
def refused(request: HttpRequest, error: PermissionDenied) -> HttpResponse:
    detail = str(error) or "Your roles do not allow that."
    return api.create_response(request, {"detail": detail}, status=403)


def routes() -> Any:
    """The API's routes, which ask for a token. The documentation holds no data, and is open."""
    found = api.urls
    for route in found[0]:
        assert isinstance(route, URLPattern)
        route.callback = login_not_required(never_cache(route.callback))
    return found
