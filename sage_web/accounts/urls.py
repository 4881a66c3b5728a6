"""Routes for signing in and for the team's people."""

from django.contrib.auth import views as auth
from django.urls import path, reverse_lazy
from django.views.decorators.http import require_POST

from sage_web.accounts import idling, views

app_name = "accounts"
urlpatterns = [
    path("login/", views.SignInView.as_view(), name="login"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
    path("presence/", idling.presence, name="presence"),
    path(
        "password/",
        auth.PasswordChangeView.as_view(
            template_name="accounts/password.html", success_url=reverse_lazy("home")
        ),
        name="password",
    ),
    path("team/", views.team, name="team"),
    path("team/invitations/<uuid:invitation_id>/withdraw/", views.withdraw, name="withdraw"),
    path("team/members/<uuid:member_id>/", views.edit_member, name="member"),
    path("teams/<uuid:team_id>/", require_POST(views.switch_team), name="switch_team"),
]
