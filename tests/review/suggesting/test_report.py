"""The skills report."""

import pytest
from django.urls import reverse

from review.annotating.actions import set_code
from review.coders.indicators import BUILT_IN_ERRORS, measure_errors
from review.coders.skills import SKILLS, label_of
from review.instruments.catalog import shipped_instrument

CODES = """closed_question neutral closed_question neutral open_question sustain advice neutral
    complex_reflection change simple_reflection change information neutral
    simple_reflection neutral""".split()


@pytest.fixture
def session(make_session, counselor, supervisor):
    supervisor.trainees.add(counselor)
    session = make_session(counselor, ["One two three.", "Four."] * 8, therapist=counselor)
    for turn, code in zip(session.turns.all(), CODES, strict=True):
        turn.suggestions.create(code_set=SKILLS, code=label_of(code), confidence=0.8)
    return session


@pytest.fixture
def report_for(client_for, session):
    return lambda member: client_for(member).get(reverse("review:skills", args=[session.pk]))


def test_each_figure_has_its_turns_its_source_and_its_error(report_for, session, counselor):
    page = report_for(counselor)
    report = page.context["report"]
    assert [(f.shown, f.level) for f in report.figures.values()] == [
        ("1.0", "Fair"),
        ("33%", ""),
        ("33%", "Too few to judge"),
        ("67%", ""),
    ]
    assert report.talk == (0.75, "words")
    margin, ratio = BUILT_IN_ERRORS["reflections"].margin, report.figures["reflections"]
    odds = (0.5 + margin) / (0.5 - margin)
    assert (ratio.likely, ratio.is_close) == (f"{1 / odds:.1f} to {odds:.1f}", True)
    figure = report.figures["open"]
    assert (figure.source, figure.likely) == ("Coded by the model", "")
    assert [each.turn.position for each in figure.turns] == [1, 3, 5]
    assert f"{session.get_absolute_url()}#turn-5" in page.text
    assert {
        what.split()[0]: [c.turn.position for c in turns] for what, turns in report.moments
    } == {
        "The": [1, 3, 5],
        "Reluctance": [6, 7],
        "Listening": [11, 12],
        "Change": [12, 13],
    }


def test_a_persons_code_replaces_the_models_for_whoever_may_read_it(
    report_for, session, supervisor, counselor
):
    skills = shipped_instrument(session.team, SKILLS)
    for turn in session.turns.filter(position__in=[1, 3, 5]):
        set_code(actor=supervisor, turn=turn, instrument=skills, label="Open question")
    theirs, unreleased = (report_for(m).context["report"].figures for m in (supervisor, counselor))
    assert (theirs["open"].shown, theirs["open"].source) == ("100%", "Coded by people")
    assert theirs["open"].likely == ""
    assert theirs["reflections"].source == "3 coded by people, 3 by the model"
    assert unreleased["open"].shown == "33%"


def test_a_trainees_page_follows_the_figures(session, supervisor, counselor, client_for):
    page = client_for(supervisor).get(reverse("review:trainee", args=[counselor.pk]))
    assert [plot["values"] for plot in page.context["skill_plots"]] == [
        [1],
        [33.33],
        [33.33],
        [66.67],
    ]


def test_an_error_is_the_gap_that_most_sessions_stay_within():
    right, wrong = ("Change talk", "Change talk"), ("Sustain talk", "Change talk")
    sessions = [[wrong] * n + [right] * (10 - n) for n in (0, 1, 2, 3, 4, 9)] + [[wrong]]
    assert measure_errors(sessions) == {"change": (0.4, 6)}
