"""Ends a login that nobody is using. static/sage/presence.js is the page's side of it."""

import time
from collections.abc import Callable
from contextlib import suppress

from django.contrib.auth.decorators import login_not_required
from django.contrib.sessions.backends.base import UpdateError
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache

RENEWED_KEY = "renewed"
RENEWAL_SECONDS = 60  # so that not every request writes to the database

Handler = Callable[[HttpRequest], HttpResponse]


def renew_login(get_response: Handler) -> Handler:
    """Renews a login when a page is opened or something is saved, but not when a page polls."""

    def middleware(request: HttpRequest) -> HttpResponse:
        is_use = request.method == "POST" or "text/html" in request.headers.get("Accept", "")
        if is_use and request.user.is_authenticated:
            now = int(time.time())
            if now - request.session.get(RENEWED_KEY, 0) >= RENEWAL_SECONDS:
                request.session[RENEWED_KEY] = now
                # Saving moves its expiry on. After a slow view, it would undo another tab's change.
                with suppress(UpdateError):  # it has just ended
                    request.session.save()
                request.session.modified = False
        return get_response(request)

    return middleware


@login_not_required
@never_cache
def presence(request: HttpRequest) -> HttpResponse:
    """The id of whoever is signed in. A page posts here while its reader scrolls or types."""
    return HttpResponse(str(request.user.pk or ""), "text/plain")
