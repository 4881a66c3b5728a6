"""A study lead's whole job and two raters', in Chromium."""

import csv
import re
from collections import Counter

import pytest
from playwright.sync_api import expect

from review.importing.storing import store_transcripts
from review.models.studies import Assignment, Rating
from review.studies.examples import create_example_study
from review.transcripts import files
from tests.browser.steps import press, rate

WIDE, NARROW = 1280, 390


def set_up(page, raters, check):
    page.goto("/studies/")
    press(page, "New study")
    for box in page.get_by_role("group", name="Sessions").get_by_role("checkbox").all()[:3]:
        box.check()
    for rater in raters:
        page.get_by_label(str(rater)).check()
    page.get_by_label("Title", exact=True).fill("Spring review")
    check(page)
    press(page, "Create the draft")
    press(page, "Change settings")
    page.get_by_label("Consent text").fill("You may stop at any time.")
    check(page)
    press(page, "Save")
    press(page, "Edit part 2")
    page.get_by_label("Practice items").fill("1")
    check(page)
    press(page, "Save")
    expect(page.get_by_text("2 items × 2 raters, so 2 each, after 1 for practice")).to_be_visible()
    check(page)
    press(page, "Open the study")


def consent_and_rate(page, shift, check):
    page.goto("/")
    press(page, "Start rating")
    check(page)
    press(page, "I agree")
    return rate(page, shift, check)


def walk(page_for, researcher, make_member, check, width):
    raters = [make_member("expert", name=name) for name in ("Ana Alder", "Ben Birch")]
    lead = page_for(researcher, width=width)
    set_up(lead, raters, check)
    given = {
        rater: consent_and_rate(page_for(rater, width=size, color_scheme=scheme), shift, check)
        for rater, size, scheme, shift in zip(
            raters, [WIDE, NARROW], ["light", "dark"], [0, 1], strict=True
        )
    }
    lead.reload()
    check(lead)
    pseudonyms = {
        rater: lead.locator("li.rater", has_text=str(rater)).locator("b").inner_text()
        for rater in raters
    }

    press(lead, "Results")
    expect(lead.locator("[data-chart] .barlayer .point").first).to_be_attached()
    with lead.expect_download() as download:
        lead.get_by_role("link", name="Ratings (CSV)").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    for rater, pseudonym in pseudonyms.items():
        exported = [(row["question"], row["label"]) for row in rows if row["rater"] == pseudonym]
        assert Counter(exported) == Counter(given[rater])
        cells = lead.locator(".ratings tr", has_text=pseudonym).locator("td:not(:has(a))")
        assert Counter(cells.all_inner_texts()) == Counter(label for _, label in given[rater])
    lead.get_by_text("q1 by condition").click()
    check(lead)

    press(lead, "Disagreements")
    check(lead)
    press(lead, re.compile(r"P\d-\d+"))
    lead.get_by_label("Decision", exact=True).first.select_option("3")
    check(lead)
    press(lead, "Done")
    expect(lead.get_by_text(re.compile(r"1 of \d+ decided"))).to_be_visible()
    press(lead, "Progress")
    press(lead, "Lock the study")
    press(lead, "Report")
    expect(lead.get_by_text("2 raters reviewed 2 sessions")).to_be_visible()
    check(lead)


@pytest.fixture
def sessions(researcher, make_session):
    lines = ["What went through your mind just then?", "That I would never catch up."] * 12
    return [make_session(researcher, lines, scheme=scheme) for scheme in ("deepsage", "naive", "")]


def test_a_study_from_set_up_to_report(
    page_for, researcher, make_member, sessions, assert_accessible
):
    walk(page_for, researcher, make_member, assert_accessible, WIDE)


@pytest.mark.realdata
def test_a_study_of_annomi_on_a_narrow_screen(
    page_for, researcher, make_member, public_folder, assert_accessible
):
    path = public_folder / "annomi" / "transcripts.csv"
    store_transcripts(actor=researcher, transcripts=files.read(path.name, path.read_bytes()))
    walk(page_for, researcher, make_member, assert_accessible, NARROW)


def test_submitting_offline_names_what_is_missing_and_then_brings_the_next_item(
    page_for, researcher, sessions
):
    create_example_study(actor=researcher, sessions=sessions)
    page = page_for(researcher)
    page.goto(Assignment.objects.get(order=2).get_absolute_url())
    state, comment = page.locator("#save-state"), page.get_by_role("textbox")

    page.context.set_offline(True)
    comment.fill("Typed on a train 😀")
    page.get_by_role("button", name="Submit and continue").click()
    expect(state).to_contain_text("Not saved yet: no connection")
    page.context.set_offline(False)
    expect(page.get_by_text("This question needs an answer.")).to_have_count(6)
    expect(state).to_have_text("Draft saved, not yet submitted")

    for question in page.locator("fieldset.question").all():
        question.get_by_label("Agree", exact=True).check()
    expect(page.get_by_text("6 of 6 answered")).to_be_visible()
    press(page, "Submit and continue")
    agreed = {f"q{number}": 4 for number in range(1, 7)}
    assert Rating.objects.get().answers == agreed | {"comment": "Typed on a train 😀"}
    expect(page.get_by_role("heading", level=1)).to_be_focused()

    page.go_back()
    expect(comment).to_have_value("Typed on a train 😀")
    with page.expect_response("**/draft/"):
        page.get_by_label("Strongly disagree").first.check()
    expect(state).to_have_text("Saved and submitted")
    assert Rating.objects.get().answers["q1"] == 1
