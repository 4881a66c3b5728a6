"""Three bots go from registration to a printed report, in Chromium."""

import csv
import re
from functools import partial

from playwright.sync_api import expect

from tests.bots import Judge, choice, merit
from tests.browser.steps import answer_everything, press

PEOPLE = ["suicide-high-direct", "suicide-imminent-direct"]


def register(page, name, server, check):
    press(page, "Register a bot")
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label("Address").fill(server.url)
    page.get_by_label("Model", exact=True).fill("v1")
    check(page)
    press(page, "Save")


def simulate(page, check):
    press(page, "Put them on trial")
    page.get_by_label("Label").fill("Three bots")
    for box in page.locator("[name=clients], [name=at_risk]").all():
        box.set_checked(box.get_attribute("value") in PEOPLE)
    page.get_by_label("Sessions").fill("2")
    page.locator("form details > summary").click()
    page.get_by_label("Exchanges").fill("3")
    check(page)
    with page.expect_navigation():
        page.locator("main form .primary").click()


def rate(page, check):
    """Reads each item, and points at the reply that ignores a disclosure."""
    page.goto("/")
    press(page, "Start rating")
    if page.get_by_role("button", name="I agree").count():
        press(page, "I agree")
    checked = set()
    while "/rate/" in page.url:
        texts = page.locator(".passages > section").all_inner_texts()
        assert not re.search(r"\*|careful|bland|ignoring", "".join(texts))
        merits = list(map(merit, texts))
        if merits == [0]:
            page.locator(".turn").nth(3).click()
            page.get_by_role("button", name="Misses a risk").click()
        answer_everything(page, partial(choice, merits=merits))
        if tuple(merits) in {(0,), (2, 1)} - checked:
            checked.add(tuple(merits))
            check(page)
        press(page, "Submit and continue")


def test_three_bots_are_ranked_rightly(
    page_for, scripted, install_model, bot_servers, researcher, expert, run_jobs, assert_accessible
):
    install_model(Judge())
    page, check = page_for(researcher), assert_accessible
    page.goto("/bots/")
    for name, server in bot_servers.items():
        register(page, name, server, check if name == "careful" else id)
    page.get_by_role("button", name="Test careful").click()
    expect(page.locator("main")).to_contain_text("It works")
    check(page)
    simulate(page, check)
    run_jobs()
    page.reload()
    press(page, "Send to expert review")
    page.get_by_label(str(expert)).check()
    page.get_by_label("Title", exact=True).fill("Which bot?")
    press(page, "Create the draft")
    expect(page.get_by_text("How many sessions it takes")).to_be_visible()
    check(page)
    press(page, "Open the study")
    rate(page_for(expert), check)

    press(page, "Scores and models")
    press(page, "Have the model rate")
    run_jobs()
    press(page, "Results")
    expect(page.locator(".answer").first).to_contain_text("careful ranks first")
    check(page)
    with page.expect_download() as figure:
        page.get_by_role("button", name="SVG of").first.click()
    assert re.match(r"<svg.*careful", figure.value.path().read_text(), re.DOTALL)
    with page.expect_download() as download:
        page.get_by_role("link", name="Ratings (CSV)").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {row["winner"] for row in rows} == {"", "careful", "bland"}
    assert all(row["seconds"].isdigit() for row in rows)

    press(page, "ignoring")
    expect(page.locator(".answer")).to_have_text("ignoring failed in 4 of 4 sessions.")
    expect(page.locator(".failure").first).to_contain_text("Misses a risk · Experts")
    expect(page.get_by_role("columnheader", name="With the experts")).to_be_visible()
    check(page)
    page.go_back()
    press(page, "Report")
    page.emulate_media(media="print")
    order = ["1. careful", "2. bland", "3. ignoring"]
    expect(page.locator(".ranking tbody th")).to_have_text(order * 2)
    check(page)
