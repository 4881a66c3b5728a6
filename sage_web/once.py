"""Makes a form act once, however often a double click, a reload or a retry sends it.

Django masks the CSRF token afresh for each page that it draws. So the same token, address and
fields are the same form sent again, and no template needs a field of its own for this. A view takes
part by redirecting when it has acted. After any other answer, such as the form with its errors, the
form can be sent again.
"""

import time
from datetime import timedelta

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin

from sage_web.models import SentForm

REMEMBERED = timedelta(days=1)
WAIT_SECONDS = 30  # for the first of two to be answered


class ActOnce(MiddlewareMixin):
    def process_view(self, request: HttpRequest, *view: object) -> HttpResponse | None:
        if not (key := _key(request)):
            return None
        deadline = time.monotonic() + WAIT_SECONDS
        while time.monotonic() < deadline:
            sent, is_first = SentForm.objects.get_or_create(key=key)
            if is_first:
                vars(request)["_sent_form"] = sent
                return None
            if sent.led_to:
                messages.info(request, "That form had been sent already, so it was not repeated.")
                return HttpResponseRedirect(sent.led_to)
            time.sleep(0.1)
        return render(request, "sage/already_sent.html", status=409)

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        if sent := vars(request).get("_sent_form"):
            if isinstance(response, HttpResponseRedirect):
                SentForm.objects.filter(pk=sent.pk).update(led_to=response.url)
            else:
                sent.delete()
        return response


def forget_old_forms() -> None:
    SentForm.objects.filter(sent_at__lt=timezone.now() - REMEMBERED).delete()


def _key(request: HttpRequest) -> str:
    """Identifies a signed-in user's form. Empty for htmx, whose page may send it again."""
    is_form = "csrfmiddlewaretoken" in request.POST and "HX-Request" not in request.headers
    if not (is_form and request.user.is_authenticated):
        return ""
    files = [(f.name, f.size) for _, chosen in request.FILES.lists() for f in chosen]
    sent = (request.user.pk, request.get_full_path(), list(request.POST.lists()), files)
    return salted_hmac(__name__, repr(sent), algorithm="sha256").hexdigest()
