"""Drives Chromium against the real server."""

import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from playwright.sync_api import expect, sync_playwright

FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
FLAGS += ["--use-fake-device-for-media-stream", "--host-resolver-rules=MAP sage.test 127.0.0.1"]
CSP = "Content Security Policy"

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("Chromium is not on PATH")
    # Playwright runs an event loop in this thread, which Django takes for async code.
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        browser = playwright.chromium.launch(executable_path=path, args=FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def page_for(chromium, server, client_for):
    """Opens a browser signed in as a member. A script error or a broken CSP fails the test."""
    contexts, errors = [], []

    def open_page(member=None, *, width=1280, height=900, **options):
        context = chromium.new_context(
            base_url=server, viewport={"width": width, "height": height}, **options
        )
        contexts.append(context)
        context.on("weberror", lambda failure: errors.append(str(failure.error)))
        context.on("console", lambda said: CSP in said.text and errors.append(said.text))
        if member:
            name = settings.SESSION_COOKIE_NAME
            value = client_for(member).cookies[name].value
            context.add_cookies([{"name": name, "value": value, "url": server}])
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def assert_accessible():
    def check(page):
        serious = [
            (violation["id"], [node["target"] for node in violation["nodes"]][:5])
            for violation in Axe().run(page).response["violations"]
            if violation["impact"] in ("serious", "critical")
        ]
        assert serious == []
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    return check


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The longest start first, so that no core sits idle through one at the end."""
    items.sort(key=lambda item: "chromium" not in item.fixturenames)
    items.sort(key=lambda item: item.path.name != "test_walkthroughs.py")
