"""Annotating a transcript in Chromium."""

import pytest
from django.contrib.sessions.models import Session as Login
from django.urls import reverse
from playwright.sync_api import expect

from counseling.models import Score
from review.models.annotations import Annotation
from tests.browser.steps import sign_in_beside

AWKWARD = "👩‍👩‍👧 We argued.\r\n😀 我很焦虑 and I cannot sleep."
TEXTS = [
    "What brings you here?",
    AWKWARD,
    "Why not just relax?",
    "I tried.",
    "Shall we look at it?",
]


@pytest.fixture
def session(make_session, researcher):
    return make_session(researcher, TEXTS)


@pytest.fixture
def page(page_for, researcher, session):
    page = page_for(researcher)
    page.goto(session.get_absolute_url())
    return page


def select(page, position, words):
    page.locator(f"#turn-{position}").focus()
    page.evaluate("getSelection().removeAllRanges()")
    assert page.evaluate("words => window.find(words)", words)


def post(page, text):
    page.keyboard.insert_text(text)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".note-text", has_text=text)).to_be_visible()


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def test_overlapping_spans_after_emoji_keep_their_words(page, assert_accessible):
    for words in ("焦虑 and I", "I cannot sleep"):
        select(page, 2, words)
        page.get_by_role("button", name="Comment").click()
        post(page, f"About {words}")
    assert {AWKWARD[a.start : a.end] for a in Annotation.objects.all()} == {
        "焦虑 and I",
        "I cannot sleep",
    }
    page.reload()
    expect(page.locator("mark.overlap")).to_have_text("I")
    assert page.locator("#turn-2 .turn-text").text_content() == AWKWARD
    assert_accessible(page)


def test_a_better_reply_is_answered_edited_removed_and_restored(page):
    page.locator("#turn-3 .turn-text").dblclick(position={"x": 10, "y": 10})
    page.get_by_role("button", name="Better reply").click()
    post(page, "What have you tried?")
    page.get_by_role("button", name="Reply", exact=True).click()
    post(page, "More open")
    page.get_by_role("button", name="Edit").first.click()
    press(page, "Control+a")
    post(page, "What has helped?")
    page.get_by_role("button", name="Remove").first.click()
    expect(page.get_by_text("This note was removed")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("What has helped?")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("What have you tried?")).to_be_visible()
    note = Annotation.objects.get(kind="rewording")
    assert note.quote == "Why"
    assert (note.text, note.replies.get().text) == ("What have you tried?", "More open")


def test_a_whole_session_is_coded_from_the_keyboard(page, assert_accessible):
    press(page, "j m")
    expect(page.get_by_role("link", name="Cognitive distortions")).to_be_focused()
    with page.expect_navigation():
        press(page, "Tab Tab Tab Tab Enter")
    expect(page.locator("#turn-1")).to_be_focused()
    # No waiting between keys: a code given twice is taken back, and the last one is undone.
    press(page, "2 4 4 j 1 j ArrowRight ArrowRight Shift+ArrowRight u j j 5 7 z")
    expect(page.locator("#save-state")).to_have_text("Undone on turn 5")
    assert {(a.turn.position, a.code, a.quote) for a in Annotation.objects.all()} == {
        (1, "Get information", ""),
        (3, "Challenge", "not just"),
        (5, "Focus", ""),
    }
    expect(page.locator("#code-counts tbody tr")).to_have_count(3)
    press(page, "Control+Shift+Z")
    expect(page.locator("#save-state")).to_have_text("Redone on turn 5")
    expect(page.locator("#turn-5 .chip")).to_have_count(2)
    page.locator("#turn-1").focus()
    page.get_by_label("Move on after each code").check()
    press(page, "1")
    expect(page.locator("#turn-3")).to_be_focused()
    expect(page.locator("#turn-1 .chip")).to_have_count(2)
    assert_accessible(page)


def test_codes_given_offline_arrive_after_the_tab_is_closed(page, session):
    page.goto(f"{session.get_absolute_url()}?codes=therapist-intentions#turn-1")
    page.context.set_offline(True)
    press(page, "2 4 4 j j 5")
    expect(page.get_by_role("button", name="Focus")).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#save-state")).to_contain_text("no connection")
    browser, url = page.context, page.url
    page.close()
    browser.set_offline(False)
    page = browser.new_page()
    page.goto(url)
    expect(page.locator(".chip b")).to_have_text(["Get information", "Focus"])


def test_typing_survives_a_reload_a_lost_connection_and_an_expired_login(
    page, researcher, make_member
):
    state = page.locator("#save-state")
    press(page, "j c")
    page.keyboard.insert_text("Begun")
    expect(state).to_have_text("Draft saved")
    page.reload()
    page.get_by_role("button", name="Continue").click()

    page.context.set_offline(True)
    page.keyboard.insert_text(", and finished")
    press(page, "Control+Enter")
    expect(state).to_contain_text("no connection")
    Login.objects.all().delete()
    page.context.set_offline(False)
    expect(state).to_contain_text("Sign in again")

    sign_in_beside(page, make_member("researcher"))
    expect(state).to_contain_text("another account")
    assert list(Annotation.objects.values_list("text", "draft")) == [("", "Begun")]

    sign_in_beside(page, researcher)
    expect(state).to_have_text("Saved")
    assert list(Annotation.objects.values_list("text", "draft")) == [("Begun, and finished", "")]


def test_the_timeline_and_the_risk_filter_lead_to_a_flagged_turn(
    page_for, make_session, researcher
):
    session = make_session(researcher, ["Some words."] * 200)
    turn = session.turns.get(position=150)
    Score.objects.create(turn=turn, kind="risk", flagged=True, risks=["self_harm"])
    page = page_for(researcher)
    page.goto(session.get_absolute_url())
    mark = page.locator(".lane .risk").bounding_box()
    page.mouse.click(mark["x"] + mark["width"] / 2, mark["y"] + mark["height"] / 2)
    expect(page.locator("#turn-150")).to_be_in_viewport()
    page.get_by_label("Risk flags").check()
    expect(page.locator(".turn:visible")).to_have_count(1)


def test_a_researcher_writes_an_instrument_and_codes_with_it(page, session, assert_accessible):
    page.goto(reverse("review:instruments"))
    assert_accessible(page)
    page.get_by_role("link", name="New instrument").click()
    page.get_by_label("Title").fill("Alliance")
    page.get_by_role("button", name="Add a question").click()
    page.get_by_label("Question or statement").fill("They work well together.")
    page.get_by_role("button", name="Add a code").click()
    page.get_by_label("Label").fill("Rupture")
    assert_accessible(page)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved as version 1")).to_be_visible()
    expect(page.get_by_label("Strongly agree")).to_be_visible()
    assert_accessible(page)

    page.goto(session.get_absolute_url())
    page.get_by_text("Code with…").click()
    page.get_by_role("link", name="Alliance").click()
    page.get_by_role("button", name="Rupture").click()
    expect(page.locator("#turn-1 .chip")).to_contain_text("Rupture")
