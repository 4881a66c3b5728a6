"""Routes of the coders' pages and the skills report."""

from django.urls import path

from review.suggesting import views

urlpatterns = [
    path("coders/", views.coders, name="coders"),
    path("coders/teach/", views.teach, name="coder_teach"),
    path("coders/<uuid:coder_id>/remove/", views.remove, name="coder_remove"),
    path("coders/<slug:slug>/uncertain/", views.uncertain, name="uncertain"),
    path("sessions/<uuid:session_id>/skills/", views.skills, name="skills"),
]
