"""Every route."""

from django.urls import include, path

from sage_web import health, research
from sage_web.site import api, inbox, joining

urlpatterns = [
    path("", inbox.home, name="home"),
    path("", include("review.urls")),  # early, as routes are tried in turn and these are busiest
    path("health/", health.health, name="health"),
    path("join/<str:token>/", joining.join, name="join"),
    path("", include("sage_web.accounts.urls")),
    path("api/v1/", api.routes()),
    path("", include("sage_web.api.urls")),
    path("", include("sage_web.notifications.urls")),
    path("", include("sage_web.signin.urls")),
    path("team/models/", include("counseling.model_settings.urls")),
    path("bots/", include("counseling.bots.urls")),
    path("jobs/", include("sage_web.jobs.urls")),
    path("research/", research.site.urls),
    path("", include("counseling.urls")),
    path("", include("simulation.urls")),
]
