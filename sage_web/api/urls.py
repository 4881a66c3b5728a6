"""The pages of the API's tokens."""

from django.urls import path

from sage_web.api import views

urlpatterns = [
    path("account/tokens/", views.tokens, name="tokens"),
    path("account/tokens/<uuid:token_id>/revoke/", views.revoke, name="token_revoke"),
]
