"""The API, and the pages of its tokens."""

from django.urls import path

from sage_web.api import root, views

urlpatterns = [
    path("api/v1/", root.routes()),
    path("account/tokens/", views.tokens, name="tokens"),
    path("account/tokens/<uuid:token_id>/revoke/", views.revoke, name="token_revoke"),
]
