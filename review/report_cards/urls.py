"""The route of a report card. The bot is named in the query, since a model's name holds slashes."""

from django.urls import path

from review.report_cards import views

urlpatterns = [path("report-card/", views.card, name="report_card")]
