"""The routes under /bots/."""

from django.urls import path

from counseling.bots import views

app_name = "bots"
urlpatterns = [
    path("", views.bot_list, name="list"),
    path("new/", views.edit, name="add"),
    path("<uuid:bot_id>/", views.edit, name="edit"),
    path("<uuid:bot_id>/test/", views.try_bot, name="test"),
    path("<uuid:bot_id>/remove/", views.remove, name="remove"),
]
