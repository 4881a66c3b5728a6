"""Routes of the inbox, and of mail and alerts."""

from django.urls import path
from django.views.decorators.http import require_safe

from sage_web.accounts.views import switch_team
from sage_web.notifications import views

app_name = "notifications"
urlpatterns = [
    path("inbox/<uuid:team_id>/", require_safe(switch_team), name="open"),
    path("inbox/<slug:name>/", views.all_of_kind, name="kind"),
    path("notifications/", views.preferences, name="preferences"),
    path("team/invite/", views.invite, name="invite"),
    path("team/messages/", views.alerts, name="alerts"),
    path("team/messages/<uuid:delivery_id>/resend/", views.resend, name="resend"),
    path("team/messages/<uuid:delivery_id>/dismiss/", views.dismiss, name="dismiss"),
]
