"""What a study's writes refuse by themselves, and what its report admits."""

import pytest
from django.core.exceptions import PermissionDenied, ValidationError

from review.annotating.actions import set_code
from review.instruments.catalog import current_instruments, shipped_instrument
from review.models.studies import Assignment, Part, Study
from review.studies.actions import drafting, rating
from review.studies.actions.collecting import import_ratings
from review.studies.actions.replacing import reinstate_rater, replace_rater
from review.studies.design import plan_study
from review.studies.methods import describe_methods
from review.studies.pointing import flagged
from review.studies.results import study_results
from sage_web.accounts.actions import remove_member

WHOLE = {"unit": "session"}


def sheet(*rows):
    return "\n".join(["item,rater,question,value", *rows]).encode()


def methods_of(study):
    study.refresh_from_db()
    return describe_methods(study, study_results(study))


def test_nothing_of_another_team_enters_a_study_or_changes_it(
    make_study, sessions, researcher, experts, stranger, make_session, queue_of
):
    draft, opened = make_study(part=WHOLE, draft=True), make_study(part=WHOLE)
    theirs = shipped_instrument(stranger.team, "deepsage-dialogue")
    their_codes = next(each for each in current_instruments(stranger.team) if each.labels)
    coding = {"instrument": their_codes, "label": their_codes.labels[0]}
    leaving = {"rater": opened.raters.first(), "keep_ratings": True}
    another_raters = queue_of(experts[0], opened)[0]
    for write, actor, arguments in [
        (drafting.open_study, stranger, {"study": draft}),
        (
            drafting.choose_sessions,
            researcher,
            {"study": draft, "sessions": [make_session(stranger)]},
        ),
        (drafting.choose_raters, researcher, {"study": draft, "raters": [stranger]}),
        (drafting.save_part, researcher, {"part": Part(study=draft, instrument=theirs)}),
        (import_ratings, researcher, {"title": "Theirs", "data": sheet(), "instrument": theirs}),
        (replace_rater, researcher, leaving | {"successors": [stranger]}),
        (rating.submit_rating, experts[1], {"assignment": another_raters, "answers": {"q1": 1}}),
        (set_code, researcher, coding | {"turn": sessions[0].turns.first()}),
        (set_code, stranger, coding | {"turn": sessions[0].turns.first()}),
    ]:
        with pytest.raises(PermissionDenied):
            write(actor=actor, **arguments)


def test_outside_ratings_need_the_clients_consent_and_one_answer_each(sessions, researcher):
    row, by_its_id = f"{sessions[0].title},Ana,Warmth,4", f"{sessions[0].pk},Ana,Warmth,2"
    with pytest.raises(ValidationError, match="answered this question already"):
        import_ratings(actor=researcher, title="Old", data=sheet(row, by_its_id))
    researcher.cases.create(team=researcher.team, consent="withdrawn").sessions.add(sessions[0])
    with pytest.raises(ValidationError, match="does not consent to research"):
        import_ratings(actor=researcher, title="Old", data=sheet(row))
    assert not Study.objects.exists()


def test_the_report_claims_no_blinding_for_outside_ratings(sessions, researcher):
    rows = [
        f"{each.title},{by},Warmth,{n % 4 + 1}" for n, each in enumerate(sessions) for by in "AB"
    ]
    said = methods_of(import_ratings(actor=researcher, title="Old", data=sheet(*rows)))
    assert "Outside Sage, 2 raters reviewed 6 sessions" in said
    assert "showed no scheme" not in said
    assert "the file held 12 ratings" in said
    assert "planned" not in said


def test_the_report_admits_a_sample_and_ratings_that_were_set_aside(
    make_study, researcher, experts, expert, rate_all
):
    study = make_study(part=WHOLE, sample_size=4)
    rate_all(experts[0], study, count=1)
    rate_all(experts[1], study, count=1)
    leaver = study.raters.get(member=experts[0])
    replace_rater(actor=researcher, rater=leaver, successors=[expert], keep_ratings=False)
    said = methods_of(study)
    assert "sampled at random from a pool of 6 sessions" in said
    assert "The ratings of 1 rater who left the study were set aside." in said
    assert "1 of 8 planned ratings" in said


def test_someone_who_has_left_the_team_rates_no_more(make_study, researcher, experts, expert):
    draft, opened = make_study(part=WHOLE, draft=True), make_study(part=WHOLE)
    leaver = opened.raters.get(member=experts[0])
    replace_rater(actor=researcher, rater=leaver, successors=[expert], keep_ratings=True)
    remove_member(actor=researcher, member=experts[0])
    with pytest.raises(ValidationError, match="cannot come back"):
        reinstate_rater(actor=researcher, rater=leaver)
    with pytest.raises(ValidationError, match="Ana Alder can no longer rate"):
        drafting.open_study(actor=researcher, study=draft)


def test_a_lead_who_still_rates_reads_no_other_raters_flag(make_study, researcher, experts):
    study = make_study(part=WHOLE, raters=[researcher, experts[0]])
    Assignment.objects.filter(order=1).update(flag="The counselor was careless.")
    assert [duty.rater.member for duty in flagged(researcher, study)] == [researcher]
    study.raters.filter(member=researcher).update(unblinded_at=study.opened_at)
    assert flagged(researcher, study).count() == 2


def test_a_plan_past_the_limit_is_refused(make_study, monkeypatch):
    draft = make_study(part=WHOLE, draft=True)
    monkeypatch.setattr("review.studies.design.MAX_ASSIGNMENTS", 12)
    assert plan_study(draft).problems == []
    monkeypatch.setattr("review.studies.design.MAX_ASSIGNMENTS", 11)
    assert plan_study(draft).problems == ["A study holds 11 assignments. Use a sample."]
