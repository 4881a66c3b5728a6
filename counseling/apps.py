"""Checks the model settings at start-up, so that a typing error does not wait for a chat."""

from ipaddress import ip_network
from pathlib import Path
from typing import Any, get_args

from django.apps import AppConfig
from django.conf import settings
from django.contrib.auth.signals import user_logged_out
from django.core import checks
from django.db.models.signals import post_migrate
from pydantic import ValidationError

from counseling.engine.policies import RandomPolicy
from counseling.engine.scoring.models import ScorerName
from counseling.engine.weights import Weights
from counseling.language.hub import ModelError
from counseling.language.local.hardware import Precision
from counseling.language.providers import EndpointOptions


class CounselingConfig(AppConfig):
    name = "counseling"

    def ready(self) -> None:
        from counseling.chat.state import end_holds  # these need the models
        from counseling.safety.escalating import show_outcome
        from counseling.search import install_index
        from sage_web.notifications.sending import attempted

        checks.register(check_model_settings)
        user_logged_out.connect(end_holds)
        attempted.connect(show_outcome)
        post_migrate.connect(install_index, sender=self)


def check_model_settings(**kwargs: Any) -> list[checks.Error]:
    problems = [
        f"{name} must be one of {', '.join(get_args(allowed))}."
        for name, allowed in (("SAGE_GOAL_SCORER", ScorerName), ("SAGE_PRECISION", Precision))
        if getattr(settings, name) not in get_args(allowed)
    ]
    if settings.SAGE_POLICY not in ("", RandomPolicy.name):
        try:
            Weights.open(Path(settings.SAGE_POLICY)).check()
        except ModelError as error:
            problems.append(f"SAGE_POLICY: {error}")
    if settings.SAGE_ENDPOINT_URL:
        if not settings.SAGE_ENDPOINT_URL.lower().startswith(("http://", "https://")):
            problems.append("SAGE_ENDPOINT_URL must start with https:// or http://.")
        if not settings.SAGE_CHAT_MODEL:
            problems.append("With SAGE_ENDPOINT_URL, SAGE_CHAT_MODEL must name the model to ask.")
        try:
            EndpointOptions.model_validate(settings.SAGE_ENDPOINT_OPTIONS)
        except ValidationError as error:
            problems += [f"SAGE_ENDPOINT_OPTIONS {e['loc']}: {e['msg']}." for e in error.errors()]
    for entry in settings.SAGE_PRIVATE_ENDPOINTS:
        try:
            if "/" in entry:
                ip_network(entry.strip(), strict=False)
        except ValueError:
            problems.append(f"SAGE_PRIVATE_ENDPOINTS: {entry} is no host, host:port or network.")
    return [checks.Error(problem, id="counseling.E001") for problem in problems]
