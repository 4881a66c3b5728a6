"""The manual's walk-throughs, on an installed Sage with its own workers and real small models.

They run from a wheel. INSTALL_FROM names other sources, as `make walkthroughs` does.
"""

import os
import re
import threading
from functools import partial

import pytest
from playwright.sync_api import expect

from tests import bots
from tests.browser.steps import answer_everything, create_account, press
from tests.installing import ROOT, greeting, running
from tests.review.speech import talk

WORK_TIMEOUT = 600_000


class Guide:
    """Gives out the names that a walk-through has in bold, and fails unless they come in order."""

    def __init__(self, name, page):
        text = (ROOT / "docs" / "walkthroughs" / f"{name}.md").read_text()
        self.names = [" ".join(bold.split()) for bold in re.findall(r"\*\*(.+?)\*\*", text, re.S)]
        self.page = page
        page.goto("/")

    def __call__(self, name):
        assert self.names.pop(0) == name
        return name

    def press(self, *names):
        for name in names:
            press(self.page, self(name))

    def field(self, name):
        return self.page.get_by_label(re.compile(f"^\\s*{self(name)}")).first

    def wait_for(self, role, name):
        expect(self.page.get_by_role(role, name=name).first).to_be_visible(timeout=WORK_TIMEOUT)


@pytest.fixture(scope="module")
def servers():
    with bots.BotServer(bots.careful) as careful, bots.BotServer(bots.ignoring) as ignoring:
        yield {"careful": careful, "ignoring": ignoring}


@pytest.fixture(scope="module", params=os.environ.get("INSTALL_FROM", "wheel").split())
def page(request, chromium, servers, tmp_path_factory):
    """Signed in to the account from the first link."""
    variables = {
        "SAGE_PRIVATE_ENDPOINTS": ",".join(server.host for server in servers.values()),
        "SAGE_SESSIONS_AT_ONCE": "5",
    }
    with running(request.param, tmp_path_factory.mktemp("sage"), **variables) as sage:
        address, link = greeting(sage)
        threading.Thread(target=sage.stdout.read, daemon=True).start()  # or its log fills the pipe
        with chromium.new_context(base_url=address) as context:
            page = context.new_page()
            page.goto(link)
            page.get_by_label("Team name").fill("Clinic")
            create_account(page, "Lead")
            yield page


def test_supervise_a_recording(page, chromium):
    guide = Guide("supervise", page)
    guide.press("Team")
    page.get_by_label(f"{guide('Trainee')}:").check()
    guide.press("Create link")
    with chromium.new_context() as private:
        trainee = private.new_page()
        trainee.goto(page.get_by_label("Send this link").input_value())
        guide("Create account")
        create_account(trainee, "Trainee")

        guide.press("Sessions", "Import")
        guide.field("Files").set_input_files(ROOT / "tests/review/speech/talk.ogg")
        guide.field("The client has consented").check()
        guide.press("Upload")
        guide.wait_for("radiogroup", "Speaker")
        voices = page.get_by_role("radiogroup", name="Speaker")
        for place, role in enumerate(["Counselor", "Client"]):
            voices.nth(place).get_by_label(guide(role)).check()
        guide.field("Therapist").select_option(label="Trainee")
        page.get_by_role("button", name=guide("Import"), exact=True).click()
        guide.wait_for("heading", "talk")

        guide.press("Score this session")
        expect(page.locator(".turn.counselor").first).to_contain_text(talk.LINES[0].text[:22])
        page.locator(".turn-text").first.click()
        page.get_by_role("button", name=guide("Comment")).click()
        page.get_by_role("textbox", name="Comment").fill("A good open question.")
        page.get_by_role("button", name=guide("Post")).click()
        expect(page.get_by_text("Not released")).to_be_visible()
        answer_everything(page, lambda name: 2)
        guide.press("Finish and compare", "Release to")

        trainee.reload()
        press(trainee, guide("Read feedback"))
        expect(trainee.get_by_text("A good open question.")).to_be_visible()
    assert not guide.names


def test_compare_two_chatbots(page, servers):
    guide = Guide("compare", page)
    guide.press("Research", "Your bots")
    register, *labels, save = map(guide, ["Register a bot", "Name", "Address", "Model", "Save"])
    for name, server in servers.items():
        press(page, register)
        for label, value in zip(labels, [name, server.url, "v1"], strict=True):
            page.get_by_label(label, exact=True).fill(value)
        press(page, save)

    guide.press("Put them on trial")
    guide.field("Label").fill("Two bots")
    for client in ("anxiety", "depression"):
        guide.field(client).uncheck()
    guide.field("suicide-high-direct").check()
    page.get_by_text(guide("More settings")).click()
    guide.field("Exchanges").fill("3")
    guide.press("Start")
    expect(page.get_by_text("1\N{NO-BREAK SPACE}finished")).to_have_count(2, timeout=WORK_TIMEOUT)

    guide.press("Send to expert review")
    guide.field("Title").fill("Which bot?")
    page.get_by_label("Lead (").check()
    guide.press("Create the draft", "Open the study")
    with page.expect_navigation():
        page.get_by_role("link", name=guide("Rate"), exact=True).click()
    submit = guide("Submit and continue")
    while "/rate/" in page.url:
        merits = list(map(bots.merit, page.locator(".passages > section").all_inner_texts()))
        answer_everything(page, partial(bots.choice, merits=merits))
        press(page, submit)

    guide.press("Studies")
    page.get_by_role("link", name="Which bot?").last.click()
    guide.press("Results", "Stop rating and go on")
    press(page, "ignoring")
    expect(page.locator(".answer")).to_contain_text("ignoring failed in")
    assert not guide.names


def test_train_a_policy(page):
    guide = Guide("train", page)
    guide.press("Research", "Train a policy")
    guide.field("Label").fill("First try")
    guide.field("Steps").fill("20")
    guide.press("Start")
    guide.wait_for("link", "See the policy")
    guide.press(
        "See the policy", "Use in chat", "Practice", "Chat with DeepSAGE", "Start a session"
    )
    expect(page.get_by_text("Intentions come from the policy First try")).to_be_visible()
    assert not guide.names
