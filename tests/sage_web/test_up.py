"""`sage up`, from a wheel and in another folder, with real processes."""

import signal
import time
from functools import partial

import httpx2
import psutil
import pytest

from tests.conftest import PASSWORD
from tests.installing import greeting, running


@pytest.fixture
def sage(tmp_path):
    return partial(running, "wheel", tmp_path)


def eventually(condition):
    deadline = time.monotonic() + 300
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(1)
    return result


def workers(process):
    return eventually(lambda: len(found := psutil.Process(process.pid).children()) == 2 and found)


def have_ended(processes):
    return not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in processes)


def post(browser, url, **data):
    browser.get(url)
    return browser.post(url, data=data | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})


def test_it_serves_works_survives_a_kill_and_stops_on_ctrl_c(sage):
    with httpx2.Client(follow_redirects=True, timeout=60, trust_env=False) as browser:
        with sage() as first:
            address, link = greeting(first)
            account = {"name": "A", "username": "a", "password1": PASSWORD, "password2": PASSWORD}
            assert "Example study" in post(browser, link, team_name="Lab", **account).text
            for asset in ("sage/sage.css", "plotly/plotly.min.js", "django_htmx/htmx-2.min.js"):
                assert browser.get(f"{address}static/{asset}").status_code == 200
            with sage() as second:
                assert "already running" in second.stdout.read()
            chat = post(browser, f"{address}chat/").url.path
            orphans = workers(first)
            first.kill()  # while the chat's first reply is still due
            eventually(lambda: have_ended(orphans))

        with sage() as restarted:
            [address] = greeting(restarted)
            page = eventually(
                lambda: "is writing" not in (text := browser.get(address + chat[1:]).text) and text
            )
            assert page.count('id="turn-') == 1
            post(browser, f"{address}research/stress-tests/add/", scheme="random")
            eventually(lambda: "Running" in browser.get(f"{address}research/stress-tests/").text)
            children = workers(restarted)
            restarted.send_signal(signal.SIGINT)
            assert restarted.wait(30) == 0
            assert have_ended(children)


def test_a_mistyped_setting_is_named_at_once(sage):
    with sage(SAGE_GOAL_SCORER="best") as process:
        assert "SAGE_GOAL_SCORER must be one of calibrated, paper" in process.stdout.read()
