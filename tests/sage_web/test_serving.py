"""The web process: static files, and requests that take turns."""

import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from sage_web.serving import PageHandler


@pytest.mark.parametrize("name", ["sage/sage.css", "admin/css/base.css", "plotly/plotly.min.js"])
def test_static_files_are_served_where_they_are_installed(server, name):
    response = httpx2.head(f"{server}/static/{name}", trust_env=False)
    assert (response.status_code, response.headers["X-Content-Type-Options"]) == (200, "nosniff")


def test_a_slow_page_does_not_hold_up_the_others(server, monkeypatch):
    began, other_was_served = threading.Event(), threading.Event()
    get_response = PageHandler.get_response

    def slowly(self, request):
        if "slow" in request.GET:
            began.set()
            assert other_was_served.wait(30)
        return get_response(self, request)

    monkeypatch.setattr(PageHandler, "get_response", slowly)
    with httpx2.Client(base_url=server, trust_env=False, timeout=60) as http:
        with ThreadPoolExecutor() as threads:
            slow = threads.submit(http.get, "/login/?slow")
            assert began.wait(30)
            assert http.get("/login/").status_code == 200
            other_was_served.set()
        assert slow.result().status_code == 200
