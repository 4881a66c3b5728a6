"""Keeps one tab's late answer from undoing a sign-in in another."""

from django.conf import settings
from django.contrib.sessions.middleware import SessionMiddleware
from django.http import HttpRequest, HttpResponse


class LoginCookieMiddleware(SessionMiddleware):
    """Django's sessions, but a login's two cookies are sent only when they have a new value.

    Django also repeats them, and erases that of a login that has ended. By then the browser may
    hold a newer login's under the same names. Neither is needed: an ended login's key opens
    nothing, and both cookies outlast a login.
    """

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        response = super().process_response(request, response)
        for name in (settings.SESSION_COOKIE_NAME, settings.CSRF_COOKIE_NAME):
            cookie = response.cookies.get(name)
            if cookie is not None and cookie.value in ("", request.COOKIES.get(name)):
                del response.cookies[name]
        return response
