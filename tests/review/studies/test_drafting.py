"""Setting a study up: the pages, the presets and what the seed draws."""

from collections import Counter
from uuid import uuid4

import pytest
from django.urls import reverse

from counseling.models import Turn
from review.instruments.actions import save_instrument
from review.instruments.catalog import shipped_instrument
from review.models.studies import Assignment, Item, Rating, Study
from review.studies.blinding import passages
from review.studies.design import plan_study
from review.studies.examples import create_example_study
from sage_web.accounts.models import AuditEvent


def url(name, study, *args):
    return reverse(f"review:{name}", args=[study.pk, *args])


def drawn(study):
    duties = Assignment.objects.filter(rater__study=study).order_by("rater__number", "order")
    return [(duty.rater.member, duty.item.excerpts, duty.swapped) for duty in duties]


def test_the_set_up_takes_the_session_lists_filter(lead, sessions, experts):
    form = {"title": "Mine", "preset": "survey", "raters": [expert.pk for expert in experts]}
    page = lead.post(reverse("review:study_new") + "?scheme=naive", form, follow=True)
    study = Study.objects.get()
    assert set(study.sessions.all()) == set(sessions[1::2])
    assert [part.unit for part in study.parts.all()] == ["background", "segment", "pair"]
    assert all(part.instructions for part in study.parts.all())
    assert "3 items × 2 raters" in page.text
    assert not Assignment.objects.exists()
    lead.post(url("study_open", study))
    assert Assignment.objects.count() == 2 * (1 + 3 + 3)


def test_filtering_again_stays_within_the_experiment(lead):
    page = lead.get(reverse("review:study_new"), {"run": (run := uuid4())})
    form = page.text.partition('class="study-filter"')[2].partition("</form>")[0]
    assert f'name="run" value="{run}"' in form


def test_sessions_are_ticked_added_and_removed(lead, sessions):
    form = {"title": "Mine", "preset": "own", "sessions": [sessions[0].pk]}
    lead.post(reverse("review:study_new"), form)
    study = Study.objects.get()
    for how in ("add", "remove", "only"):
        assert "Tick at least one" in lead.post(url("study_sessions", study), {"how": how}).text
    lead.post(url("study_sessions", study) + "?scheme=naive", {"how": "add", "every": "on"})
    assert set(study.sessions.all()) == {sessions[0], *sessions[1::2]}
    assert lead.get(url("study_sessions", study)).text.count("In the study") == 4
    lead.post(url("study_sessions", study), {"how": "remove", "sessions": [sessions[1].pk]})
    assert set(study.sessions.all()) == {sessions[0], sessions[3], sessions[5]}
    assert AuditEvent.objects.filter(action="session.add_to_study").count() == 4


def test_another_teams_session_or_rater_cannot_be_chosen(lead, sessions, stranger, make_session):
    form = {"title": "Mine", "preset": "own"}
    for foreign in ({"sessions": [make_session(stranger).pk]}, {"raters": [stranger.pk]}):
        assert (
            "Select a valid choice" in lead.post(reverse("review:study_new"), form | foreign).text
        )
    assert not Study.objects.exists()


def test_an_incomplete_draft_says_what_it_lacks_and_stays_a_draft(lead, make_study):
    study = make_study("own", raters=[], draft=True)
    page = lead.post(url("study_open", study), follow=True)
    assert "Choose at least one rater" in page.text
    assert "Add a part in which sessions are rated" in page.text
    assert Study.objects.get().state == "draft"


def test_parts_are_added_moved_previewed_and_removed(lead, make_study):
    study = make_study(draft=True)
    form = {
        "instrument": shipped_instrument(study.team, "ecas-dimensions").pk,
        "unit": "comparison",
        "excerpt_turns": 20,
        "excerpt_position": "anywhere",
        "practice_count": 0,
    }
    lead.post(url("study_part", study), form)
    new = study.parts.get(number=4)
    assert new.title == new.instrument.title
    assert "Session B" in lead.get(url("study_preview", study, new.pk)).text
    other = shipped_instrument(study.team, "deepsage-dialogue")
    edit = {"instrument": other.pk, "title": "Mine", "instructions": new.instructions}
    lead.post(url("study_part", study, new.pk), form | edit)
    new.refresh_from_db()
    assert (new.title, new.instructions) == ("Mine", other.definition.instructions)
    lead.post(url("study_part", study, new.pk), {"up": ""})
    lead.post(url("study_part", study, study.parts.first().pk), {"remove": ""})
    assert [(p.number, p.unit) for p in study.parts.all()] == [
        (1, "segment"),
        (2, "comparison"),
        (3, "pair"),
    ]


def test_an_open_studys_design_cannot_change(lead, make_study, researcher):
    study = make_study()
    before = drawn(study)
    for address, form in [
        (url("study_open", study), {"again": ""}),
        (url("study_raters", study), {"raters": [researcher.pk]}),
        (url("study_sessions", study) + "?scheme=naive", {"how": "only", "every": "on"}),
        (url("study_part", study, study.parts.last().pk), {"remove": ""}),
    ]:
        assert "can no longer change" in lead.post(address, form, follow=True).text
    assert drawn(study) == before


def test_the_seed_decides_excerpts_and_order(make_study):
    first, again, other = (drawn(make_study(seed=seed)) for seed in (1, 1, 2))
    assert first == again != other


def test_deepsages_design(make_study, make_member, make_session, researcher, queue_of):
    pool = [make_session(researcher, ["Words."] * 90, title=str(n)) for n in range(25)]
    raters = [make_member("expert") for _ in range(6)]
    study = make_study("deepsage", pool=pool, raters=raters)
    for rater in raters:
        units = [duty.item.part.unit for duty in queue_of(rater, study)]
        assert units == ["background"] + ["segment"] * 3 + ["pair"] * 10
    assert len({item.session for item in Item.objects.exclude(session=None)}) == 18
    assert all(i.stop <= i.second_start for i in Item.objects.filter(part__unit="pair"))
    assert [w for w in plan_study(study).warnings if "needs overlap" in w] != []


def test_ecas_design(make_study, make_member, make_session, researcher, queue_of):
    schemes = ["ecas", "persona", "original"]
    pool = [
        make_session(researcher, scheme=scheme, client_label=f"c{n}", context=f"Intake {n}")
        for n in range(10)
        for scheme in schemes[: 3 if n < 7 else 2]
    ]
    raters = [make_member("expert") for _ in range(5)]
    study = make_study("ecas", pool=pool, raters=raters)
    seen = [[duty.item for duty in queue_of(rater, study)[1:]] for rater in raters]
    assert all(set(items) == set(seen[0]) for items in seen)
    assert len(set(map(tuple, seen))) == 5
    assert list(Counter(item.session.client_label for item in seen[0]).values()) == [3] * 6
    assert passages(seen[0][0])[0].context.startswith("Intake")
    assert plan_study(study).warnings == []


def test_practice_comes_first_from_sessions_outside_the_study(make_study, experts, queue_of):
    study = make_study(part={"unit": "session", "practice_count": 2, "raters_per_item": 1})
    for expert in experts:
        items = [duty.item for duty in queue_of(expert, study)]
        assert [item.is_practice for item in items] == [True, True, False, False]
    assert len({item.session for item in Item.objects.all()}) == 6


def test_a_comparison_pairs_one_clients_conditions_and_balances_sides(make_study):
    make_study(part={"unit": "comparison"})
    assert Item.objects.count() == 3
    for item in Item.objects.all():
        assert (item.session.scheme, item.second_session.scheme) == ("deepsage", "naive")
        assert item.session.client_label == item.second_session.client_label
        assert sorted(duty.swapped for duty in item.assignments.all()) == [False, True]


def test_a_running_chat_is_rated_as_it_stood(make_study, make_session, researcher):
    chat = make_session(researcher, ["Hello.", "Hi.", "A reply."], in_progress=True)
    study = make_study(part={"unit": "session"}, pool=[chat])
    chat.turns.filter(position=3).update(replaced=True)
    Turn.objects.create(session=chat, position=4, role="counselor", text="Another reply.")
    assert [text for _, text in passages(Item.objects.get())[0].turns] == ["Hello.", "Hi."]
    assert any("not over" in warning for warning in plan_study(study).warnings)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["Hello.", "Hi."], "leaves out 1 of the sessions"),
        (["I am DeepSAGE.", "Hi."] * 2, "“DeepSAGE”"),
    ],
)
def test_the_plan_warns(make_study, make_session, researcher, sessions, texts, expected):
    study = make_study(pool=[*sessions, make_session(researcher, texts)], draft=True)
    assert expected in " ".join(plan_study(study).warnings)


def test_the_example_study_waits_on_the_home_page_with_no_ratings(lead, researcher, sessions):
    study = create_example_study(actor=researcher, sessions=sessions)
    assert "0 of 7 done" in lead.get(reverse("home")).text
    first = lead.get(reverse("review:resume", args=[study.raters.get().pk]), follow=True)
    assert "Submit and continue" in first.text
    assert not Rating.objects.exists()
    assert sessions[0].title in lead.get(reverse("review:sessions")).text


def test_a_side_by_side_part_with_one_condition_is_warned_of(make_study, sessions):
    study = make_study(part={"unit": "comparison"}, pool=sessions[::2], draft=True)
    assert "both sides are of one condition" in " ".join(plan_study(study).warnings)


def test_a_draft_follows_the_newest_version_and_an_open_study_keeps_its_own(
    make_study, researcher, team
):
    opened, draft = make_study(), make_study(draft=True)
    draft.parts.filter(number=2).update(title="My own title")
    old = shipped_instrument(team, "deepsage-dialogue")
    edit = {"title": "Reworded", "instructions": "Read it twice."}
    new = save_instrument(actor=researcher, definition=old.definition.model_copy(update=edit))
    part = draft.parts.get(number=2)
    assert (part.instrument, part.title, part.instructions) == (
        new,
        "My own title",
        "Read it twice.",
    )
    assert opened.parts.get(number=2).instrument == old


def test_create_the_draft_sent_twice_makes_one(lead, sessions):
    form = {"title": "Mine", "preset": "survey", "csrfmiddlewaretoken": "of one page"}
    once, again = (lead.post(reverse("review:study_new"), form) for _ in range(2))
    assert once.url == again.url == Study.objects.get().get_absolute_url()


def as_shown(page):
    """What a browser would send for the page's form, untouched."""
    values = {field.name: field.value() for field in page.context["form"]}
    return {n: "on" if v is True else v for n, v in values.items() if v not in (None, False, "")}


def test_settings_saved_from_an_older_tab_undo_nothing(lead, make_study):
    study = make_study(draft=True)
    address = url("study_settings", study)
    older = as_shown(lead.get(address))
    lead.post(address, older | {"consent": "You may stop.\r\nAt any time.", "hide_sessions": ""})
    lead.post(address, older | {"seed": 5})
    clash = lead.post(address, older | {"consent": "It takes an hour."})
    assert "Both texts are here" in clash.text
    assert lead.post(address, as_shown(clash)).status_code == 302
    study.refresh_from_db()
    assert (study.seed, study.hide_sessions) == (5, False)
    assert study.consent == "You may stop.\nAt any time.\n\nIt takes an hour."


def test_a_parts_form_opened_before_an_edit_keeps_the_newest_version(lead, make_study, researcher):
    part = make_study(draft=True).parts.get(number=2)
    address = url("study_part", part.study, part.pk)
    older = as_shown(lead.get(address)) | {"practice_count": 0}
    edited = part.instrument.definition.model_copy(update={"instructions": "Read it twice."})
    new = save_instrument(actor=researcher, definition=edited)
    lead.post(address, older | {"excerpt_turns": 8})
    part.refresh_from_db()
    assert (part.instrument, part.instructions, part.excerpt_turns) == (new, "Read it twice.", 8)


def test_a_link_from_an_expired_import_says_so_and_leaves_the_filter_usable(lead, sessions):
    page = lead.get(reverse("review:study_new"), {"upload": sessions[0].pk}).text
    assert "only for a day" in page
    assert 'name="upload"' not in page
