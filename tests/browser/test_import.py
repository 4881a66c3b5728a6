"""Importing in Chromium."""

import json

import pytest
from playwright.sync_api import expect

from counseling.models import Session, Turn
from review.models.annotations import Annotation
from review.models.imports import Upload

CALL = """WEBVTT

00:00:01.000 --> 00:00:03.000
<v Dana Whitlock>Good morning, Marisol.

00:00:04.000 --> 00:00:08.000
<v Marisol Okafor>My brother left Denver on March 3rd.
"""
SEGMENTS = ["Take your time.", "Start anywhere.", "I barely slept."]
WHISPER = {"segments": [{"start": n, "end": n + 1, "text": t} for n, t in enumerate(SEGMENTS)]}


def preview(page, files):
    page.goto("/sessions/import/")
    page.get_by_label("Files").set_input_files(files)
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("heading", name="Check the import")).to_be_visible()


def file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def finish(page, run_jobs, button="Import"):
    page.get_by_role("button", name=button, exact=True).click()
    expect(page.get_by_role("heading", name="Importing")).to_be_visible()
    run_jobs("import")


@pytest.mark.parametrize("width", [1280, 390])
def test_several_files_get_their_speakers_and_columns(
    counselor, page_for, run_jobs, assert_accessible, width
):
    page = page_for(counselor, width=width)
    table = "wer,was\ntherapist,Guten Tag\nclient,Hallo\n"
    files = {"call.vtt": CALL, "tape.json": json.dumps(WHISPER), "tabelle.csv": table}
    preview(page, [file(name, text) for name, text in files.items()])
    assert_accessible(page)

    page.get_by_role("link", name="Choose columns").click()
    page.get_by_label("What was said").select_option("was")
    assert_accessible(page)
    page.get_by_role("button", name="Use these columns").click()

    page.get_by_role("radiogroup", name="Dana Whitlock").get_by_label("Counselor").check()
    expect(page.get_by_text("Taken as client")).to_be_visible()
    page.get_by_label("Case label").fill("Case B")
    page.get_by_role("link", name="Set the speakers turn by turn").click()

    page.get_by_role("radiogroup", name="Speaker of turn 1").get_by_label("Counselor").focus()
    for key in ["Space", "Tab", "Tab", "ArrowLeft", "ArrowLeft", "ArrowLeft"]:
        page.keyboard.press(key)
    expect(page.locator("#save-state")).to_have_text("Saved")
    assert_accessible(page)
    page.get_by_role("button", name="Done").click()

    expect(page.get_by_text("3 sessions, 6 turns")).to_be_visible()
    finish(page, run_jobs)
    expect(page.get_by_role("heading", name="Imported 3 sessions")).to_be_visible()
    assert set(Session.objects.values_list("case__label", flat=True)) == {"Case B"}
    assert list(Turn.objects.filter(session__title="tape").values_list("role", "text")) == [
        ("counselor", "Take your time. Start anywhere."),
        ("client", "I barely slept."),
    ]


def test_identifiers_are_confirmed_before_storing(counselor, page_for, run_jobs, assert_accessible):
    page = page_for(counselor)
    preview(page, [file("call.vtt", CALL)])
    page.get_by_role("radiogroup", name="Dana Whitlock").get_by_label("Counselor").check()
    page.get_by_label("De-identify before storing").check()
    page.get_by_role("button", name="Find identifiers").click()
    expect(page.get_by_text("Looking for names")).to_be_visible()
    run_jobs("find-identifiers")

    page.get_by_role("checkbox", name="March 3rd").uncheck()
    page.get_by_label("Placeholder for Denver").fill("[the city]")
    page.keyboard.press("Enter")
    expect(page.locator("#save-state")).to_have_text("Saved")
    assert_accessible(page)
    finish(page, run_jobs, "Replace and import")

    assert [turn.text for turn in Turn.objects.all()] == [
        "Good morning, [Person 2].",
        "My brother left [the city] on March 3rd.",
    ]


def test_too_much_is_refused_before_it_is_sent_and_a_double_click_uploads_once(counselor, page_for):
    page = page_for(counselor)
    page.goto("/sessions/import/")
    files, paste = page.get_by_label("Files"), page.get_by_label("Or paste a transcript")
    paste.fill("T: Come in.\nC: Thanks.")
    files.set_input_files([file(f"{n}.txt", "T: Hi") for n in range(101)])
    page.get_by_role("button", name="Preview").click()
    assert "100 files" in files.evaluate("field => field.validationMessage")

    files.set_input_files([])
    page.get_by_role("button", name="Preview").dblclick(delay=60)

    expect(page.get_by_text("1 session, 2 turns")).to_be_visible()
    assert Upload.objects.count() == 1


@pytest.mark.realdata
def test_annomi_and_then_its_ten_raters(public_folder, researcher, page_for, run_jobs):
    page = page_for(researcher)
    preview(page, public_folder / "annomi/transcripts.csv")
    expect(page.get_by_text("89 sessions, 6,014 turns")).to_be_visible()
    finish(page, run_jobs)
    assert (Session.objects.count(), Turn.objects.count()) == (89, 6014)

    preview(page, public_folder / "annomi/ten-raters.csv")
    finish(page, run_jobs)
    expect(page.get_by_text("329 turns and 3,290 annotations by 10 coders")).to_be_visible()
    assert Session.objects.count() == 89 + 4
    assert Annotation.objects.exclude(coder="").values("coder").distinct().count() == 10
    page.get_by_role("link", name="See the coders’ agreement").click()
    expect(page.get_by_text("Krippendorff").first).to_be_visible()
