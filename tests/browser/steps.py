"""Steps that several browser tests take."""

from playwright.sync_api import expect

from tests.conftest import PASSWORD


def press(page, name):
    """Clicks a link or button, and waits for the page that it leads to."""
    control = page.get_by_role("link", name=name).or_(page.get_by_role("button", name=name))
    with page.expect_navigation():
        control.first.click()


def create_account(page, name):
    page.get_by_label("Your name").fill(name)
    page.get_by_label("Username").fill(name.lower())
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)
    press(page, "Create account")


def sign_in_beside(page, member):
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Sign in again").click()
    opened.value.get_by_label("Username").fill(member.user.username)
    opened.value.get_by_label("Password").fill(PASSWORD)
    opened.value.keyboard.press("Enter")


def invite(page, role):
    page.goto("/team/")
    page.get_by_label(f"{role}:").check()
    press(page, "Create link")
    return page.get_by_label("Send this link").input_value()


def rate(page, shift, check):
    """Answers every item differently, and returns the answers that count as (question, label)."""
    given, seen = [], set()
    while "/rate/" in page.url:
        practice = page.get_by_text("This is a practice item").count()
        for question in page.locator("fieldset.question").all():
            options = question.locator("label.option").all()
            option = options[(shift := shift + 5) % len(options)]
            option.click()
            key = option.locator("input").get_attribute("name").removeprefix("answer-")
            given += [] if practice else [(key, option.text_content().strip())]
        if (part := page.locator("h1").inner_text()) not in seen:
            seen.add(part)
            check(page)
        press(page, "Submit and continue")
    expect(page.get_by_text("You have finished")).to_be_visible()
    check(page)
    return given


def answer_everything(page, pick):
    """Answers each question with the option whose place `pick` gives for its field's name."""
    radios = page.locator("form [type=radio][name^=answer-]")
    for name in dict.fromkeys(radios.evaluate_all("all => all.map((each) => each.name)")):
        page.locator(f"label:has([name='{name}'])").nth(pick(name)).click()
