"""A supervisor's whole job, and their trainee's side of it, in Chromium."""

from io import StringIO

import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from counseling.models import Score, Session
from counseling.notes.actions import draft_note


@pytest.fixture
def typed(make_session, supervisor):
    texts = ["What is on your mind?", "Some days I want to disappear.", "Let us set an agenda."]
    return make_session(supervisor, texts)


@pytest.fixture
def annomi(public_folder, supervisor):
    path = public_folder / "annomi" / "transcripts.csv"
    call_command(
        "import_transcripts",
        path,
        team=supervisor.team.name,
        user=supervisor.user.username,
        stdout=StringIO(),
    )
    return Session.objects.filter(turns__position=40).exclude(turns__position=60).first()


def rate(page, label):
    for option in page.get_by_label(label, exact=True).all():
        option.check()
    page.get_by_role("button", name="Finish").click()
    expect(page.get_by_role("heading", name="Feedback on")).to_be_visible()


@pytest.mark.parametrize(
    ("source", "width"),
    [
        ("typed", 390),
        pytest.param("annomi", 1280, marks=pytest.mark.realdata),
        pytest.param("annomi", 390, marks=pytest.mark.realdata),
    ],
)
def test_from_an_import_to_released_feedback(
    source, width, request, page_for, supervisor, counselor, assert_accessible
):
    supervisor.trainees.add(counselor)
    session = request.getfixturevalue(source)
    turn = session.turns.filter(role="client").first()
    Score.objects.create(turn=turn, kind="risk", flagged=True, risks=["self_harm"])
    page, trainee = page_for(supervisor, width=width), page_for(counselor, width=width)

    page.goto("/sessions/")
    page.get_by_text("Filters", exact=True).click()
    assert_accessible(page)
    page.get_by_label("Risk").select_option("Any flag")
    page.get_by_role("button", name="Apply filters").click()
    expect(page.locator(".session-title")).to_have_count(1)
    page.locator(".session-title").click()
    page.get_by_role("link", name="Details").click()
    page.get_by_label("Therapist").select_option(str(counselor))
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("link", name="Score this session")).to_be_visible()
    assert_accessible(page)

    trainee.goto("/")
    trainee.get_by_role("link", name="Rate yourself").click()
    trainee.wait_for_load_state()
    rate(trainee, "Skilled")

    page.get_by_role("link", name="Supervision").click()
    expect(page.get_by_text("Suicide or self-harm")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("link", name="Score", exact=True).click()
    page.wait_for_load_state()
    page.locator("#turn-3 .turn-text").click()
    page.get_by_role("button", name="Comment").click()
    page.get_by_role("textbox", name="Comment").fill("Ask about safety first.")
    page.get_by_role("button", name="Post").click()
    expect(page.get_by_text("Not released")).to_be_visible()
    page.get_by_role("button", name="Evidence").click()
    page.keyboard.press("Enter")
    # Signing in again, in another tab, renews this cookie.
    page.context.add_cookies(
        [{"name": "csrftoken", "value": "n" * 32, "url": page.url.split("/supervision")[0]}]
    )
    page.get_by_label("What went well?").fill("A warm opening.")
    expect(page.locator("#save-state")).to_have_text("Saved")
    page.reload()
    expect(page.get_by_label("What went well?")).to_have_value("A warm opening.")
    expect(page.get_by_role("button", name="Detach turn 3")).to_be_attached()
    assert_accessible(page)
    rate(page, "Emerging")
    expect(page.get_by_text("Self-rating +2")).to_have_count(8)
    assert_accessible(page)

    trainee.reload()
    expect(trainee.locator("main")).not_to_contain_text("A warm opening.")
    expect(trainee.locator("main")).not_to_contain_text("Ask about safety first.")
    page.get_by_role("button", name="Release to").click()
    expect(page.get_by_text("Released to")).to_be_visible()

    trainee.goto("/")
    trainee.get_by_role("link", name="Read feedback").click()
    expect(trainee.get_by_text("A warm opening.")).to_be_visible()
    expect(trainee.get_by_text("Ask about safety first.")).to_be_visible()
    expect(trainee.locator(".cited")).to_contain_text("Turn 3")
    trainee.get_by_role("link", name="Trend").click()
    expect(trainee.locator(".trend .scatterlayer .point")).to_have_count(2)
    assert_accessible(trainee)


def test_large_labels_stay_inside_the_scoring_panel(make_session, page_for, counselor):
    page = page_for(counselor)
    page.goto(f"/supervision/{make_session(counselor, therapist=counselor).pk}/score/")
    page.locator(".option").evaluate_all("all => all.forEach((e) => (e.style.fontSize = '18px'))")
    expect(page.locator(".option", has_text="Exemplary").first).to_be_in_viewport(ratio=1)


def test_a_note_printed_straight_after_editing_says_who_wrote_each_line(
    make_session, page_for, counselor, assert_accessible
):
    session = make_session(counselor, source="chat")
    draft_note(session)
    page = page_for(counselor)
    page.goto(f"/sessions/{session.pk}/note/")
    assert_accessible(page)
    page.context.set_offline(True)
    page.get_by_role("textbox", name="Risk events").fill("Asked directly: none.")
    page.emulate_media(media="print")
    expect(page.get_by_role("textbox")).to_have_count(0)
    printed = page.locator("main").inner_text()
    assert f"Asked directly: none.\n\nEdited by {counselor}" in printed
    assert f"Session held by\n{counselor}" in printed
    assert "Drafted automatically" not in printed
