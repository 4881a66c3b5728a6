"""The review app's routes."""

from django.urls import include, path

app_name = "review"
urlpatterns = [
    path("", include("review.annotating.urls")),
    path("", include("review.calibrating.urls")),
    path("", include("review.cases.urls")),
    path("", include("review.correcting.urls")),
    path("", include("review.importing.urls")),
    path("", include("review.instruments.urls")),
    path("", include("review.recordings.urls")),
    path("", include("review.report_cards.urls")),
    path("", include("review.suggesting.urls")),
    path("", include("review.risks.urls")),
    path("", include("review.sharing.urls")),
    path("", include("review.studies.urls")),
    path("", include("review.supervision.urls")),
    path("", include("review.terms.urls")),
]
