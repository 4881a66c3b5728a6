"""A supervisor checks a model's codes from the keyboard, and reads the skills report."""

from django.urls import reverse
from playwright.sync_api import expect

from review.coders.skills import SKILLS, label_of
from review.models.annotations import Annotation
from tests.browser.steps import press

SUGGESTED = {"open_question": 0.9, "change": 0.5, "advice": 0.3, "sustain": 0.7}


def test_the_least_certain_are_accepted_or_corrected_by_one_key(
    page_for, make_session, counselor, supervisor, assert_accessible
):
    supervisor.trainees.add(counselor)
    texts = ["What brings you?", "I want to stop.", "You have had enough.", "But I like it."]
    session = make_session(counselor, texts, therapist=counselor)
    for turn, (code, sure) in zip(session.turns.all(), SUGGESTED.items(), strict=True):
        turn.suggestions.create(code_set=SKILLS, code=label_of(code), confidence=sure)
    page = page_for(supervisor)
    page.goto(session.get_absolute_url())
    press(page, "Skills")
    assert_accessible(page)
    press(page, "Check the codes")
    expect(page.locator("#turn-3")).to_be_focused()
    assert_accessible(page)

    page.context.set_offline(True)
    for key in "4yyz":
        page.keyboard.press(key)
    page.context.set_offline(False)
    expect(page.locator("#save-state")).to_have_text("Undone on turn 4")
    expect(page.locator("#to-check")).to_have_text("2 left")
    assert set(Annotation.objects.values_list("turn__position", "code", "from_suggestion")) == {
        (3, "Complex reflection", False),
        (2, "Change talk", True),
    }
    press(page, "Skills")
    expect(page.locator("main")).to_contain_text("1 coded by people, 1 by the model")
    page.goto(reverse("review:trainee", args=[counselor.pk]))
    expect(page.locator(".skill-trend .point")).to_have_count(4)
    assert_accessible(page)
