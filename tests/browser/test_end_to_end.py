"""From the set-up link to a study's results, with real models: chat, import, rate, download."""

import csv
from collections import Counter

import pytest
from django.conf import settings
from playwright.sync_api import expect

from counseling.models import Score, Session
from sage_web.accounts.actions import invite_founder
from tests.browser.steps import create_account, invite, press, rate

MODEL_TIMEOUT = 240_000

ANSWERS = [
    "Hello, nice to meet you too.",
    "That plan sounds good. I have nothing to add.",
    "I have felt anxious and low all week, about four out of ten.",
    "My manager moved my review forward, and I missed my sister's birthday. That is all.",
    "That makes sense. The worry keeps me awake, and being tired makes the worry worse.",
    "Yes, I agree with that goal.",
    "I see: what I think about a situation changes how I feel and what I do.",
    "When my manager emailed, I thought I would be fired, so I felt sick and stayed late.",
    "Yes, that summary is right.",
    "Yes, I will do that every day this week.",
    "It was helpful, especially the part about thoughts. Nothing else, thank you.",
]
TABLE = "session,speaker,text\n" + "".join(
    f'{name},therapist,And then? ({n})\n{name},client,"Then I went home, alone ({n})."\n'
    for name in ("Monday", "Friday")
    for n in range(12)
)


def wait_for_reply(page):
    """The smallest model sometimes writes nothing fit to show, and a user would ask again."""
    for _ in range(5):
        expect(page.locator(".unsent, .writing")).to_have_count(0, timeout=MODEL_TIMEOUT)
        if not (again := page.get_by_role("button", name="Try again")).count():
            return
        again.click()
        expect(again).to_have_count(0)
    pytest.fail("The model wrote no reply in five requests.")


def chat_through_every_stage(page):
    page.goto("/chat/")
    page.get_by_label("Title").fill("First chat")
    press(page, "Start a session")
    wait_for_reply(page)
    while (stage := page.locator(".rail [aria-current] .rail-mark")).count():
        page.get_by_label("Your message").fill(ANSWERS[int(stage.inner_text()) - 1])
        page.keyboard.press("Enter")
        wait_for_reply(page)
    expect(page.get_by_text("The session has ended")).to_be_visible()


def test_chat_import_rate_and_read_the_results(page_for, run_jobs, monkeypatch):
    monkeypatch.setattr("counseling.chat.actions.secrets.randbits", lambda bits: 1)
    lead = page_for()
    lead.goto(f"/join/{invite_founder()}/")
    lead.get_by_label("Team name").fill("Mood lab")
    create_account(lead, "Lead")
    raters = [page_for(), page_for(width=390)]
    for page, name in zip(raters, ["First", "Second"], strict=True):
        page.goto(invite(lead, "Expert"))
        create_account(page, name)

    chat_through_every_stage(lead)
    chat = Session.objects.get(title="First chat")
    assert set(chat.turns.values_list("stage", flat=True)) == set(range(1, 12))
    assert Score.objects.filter(turn__session=chat, kind="goal", flagged=True).count() >= 6
    assert chat.model == settings.SAGE_CHAT_MODEL

    lead.goto("/sessions/import/")
    upload = {"name": "clinic.csv", "mimeType": "text/csv", "buffer": TABLE.encode()}
    lead.get_by_label("Files").set_input_files(upload)
    press(lead, "Preview")
    with lead.expect_navigation():
        lead.get_by_role("button", name="Import", exact=True).click()
    run_jobs("import")
    expect(lead.get_by_role("heading", name="Imported 2 sessions")).to_be_visible()
    lead.goto("/sessions/")
    expect(lead.get_by_role("link", name="First chat")).to_be_visible()

    lead.goto("/studies/")
    press(lead, "New study")
    for label in ("First chat", "Monday", "First (expert)", "Second (expert)"):
        lead.get_by_label(label).check()
    lead.get_by_label("Title", exact=True).fill("Mixed study")
    press(lead, "Create the draft")
    press(lead, "Open the study")
    given = []
    for shift, page in enumerate(raters):
        page.goto("/")
        press(page, "Start rating")
        given.append(Counter(rate(page, shift, lambda page: None)))

    lead.reload()
    press(lead, "Results")
    with lead.expect_download() as download:
        lead.get_by_role("link", name="Ratings (CSV)").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    exported = {
        rater: Counter((row["question"], row["label"]) for row in rows if row["rater"] == rater)
        for rater in {row["rater"] for row in rows}
    }
    assert given in (list(exported.values()), list(exported.values())[::-1])
    shown = lead.locator(".ratings td:not(:has(a))").all_inner_texts()
    assert Counter(shown) == Counter(row["label"] for row in rows)
