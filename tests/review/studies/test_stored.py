"""Studies, instruments and files as the first release stored them."""

import json
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.urls import reverse

from counseling.models import Session
from review.instruments.catalog import shipped_instrument
from review.instruments.files import dump, validate
from review.models.studies import Adjudication, Assignment, Part
from review.studies.actions.replacing import reinstate_rater, replace_rater
from review.studies.methods import changes_since_opening

MIGRATION = import_module("review.migrations.0005_correct_stored_studies")
LABELS = ["0 - Not at all", *map(str, range(1, 10)), "10 - Extremely"]
SCALE = [{"value": value, "label": label} for value, label in enumerate(LABELS, start=1)]
MISCOUNTED = validate(
    {
        "slug": "distress",
        "title": "Distress",
        "questions": [
            {"key": "q1", "type": "likert", "text": "How much?", "scale": SCALE},
            {"key": "q2", "type": "choice", "text": "How many?", "options": ["0", "1", "2"]},
        ],
    }
)


def migrate(step):
    step(apps, SimpleNamespace(connection=connection))


def values(rows):
    return {(r["label"], r["value"], r["adjudicated"]) for r in rows if r["question"] == "q1"}


@pytest.fixture(params=["session", "comparison"])
def miscounted(request, team, make_study, sessions, experts, rate_all, decide):
    """Everyone has picked "8", which is stored as 9, and the decision is "7"."""
    team.instruments.create(slug="distress", title="Distress", content=MISCOUNTED.model_dump())
    study = make_study(part={"unit": request.param, "instrument": "distress"}, pool=sessions[:2])
    rate_all(experts[0], study, lambda _: dict.fromkeys(["q1", "a_q1", "b_q1"], 9))
    for item in study.parts.get().items.all():
        decide(study, item.number, {f"{side}-q1-value": 8 for side in "012"})
    return study


def test_stored_answers_move_with_their_points(miscounted, csv_of, experts, researcher, sessions):
    instrument, item = Part.objects.get().instrument, Part.objects.get().items.first()
    key = "a_q1" if item.second_session else "q1"
    Assignment.objects.filter(rater__member=experts[1]).update(draft={key: 1})
    judge = miscounted.judges.create(model="judge", max_characters=1000)
    judge.ratings.create(item=item, answers={key: 11})
    score = sessions[0].assessments.create(
        author=researcher, instrument=instrument, answers={"q1": 9, "q2": "1"}
    )
    assert values(csv_of(miscounted)) == {("8", "9", "8")}
    migrate(MIGRATION.correct_scales)
    assert values(csv_of(miscounted)) == {("8", "8", "7")}
    assert Assignment.objects.filter(rater__member=experts[1]).first().draft == {key: 0}
    assert judge.ratings.get().answers == {key: 10}
    score.refresh_from_db()
    assert score.answers == {"q1": 8, "q2": "1"}
    question = Part.objects.get().instrument.definition.questions[0]
    assert [(point.value, point.label) for point in question.scale] == list(enumerate(LABELS))


def imported(client, data):
    form = {"file": SimpleUploadedFile("study.jsonl", data)}
    return client.post(reverse("review:study_import"), form, follow=True).context["study"]


def test_an_export_of_such_a_scale_is_read_rightly(miscounted, lead, csv_of):
    data = lead.get(reverse("review:study_export", args=[miscounted.pk, "jsonl"])).content
    rows = csv_of(imported(lead, data))
    assert values(rows) == {("8", "8", "7")}
    assert {(r["label"], r["value"]) for r in rows if r["question"] == "q2"} == {("0", "0")}
    assert set(Adjudication.objects.values_list("value", flat=True)) == {7, 8}


def test_an_instrument_file_of_such_a_scale_is_read_rightly(lead, team):
    form = {"file": SimpleUploadedFile("distress.yaml", dump(MISCOUNTED).encode())}
    page = lead.post(reverse("review:instruments"), form, follow=True)
    assert "The points of q1 count as the numbers in their labels" in page.text
    assert shipped_instrument(team, "distress").definition.likerts[0].values == tuple(range(11))


def test_an_export_that_names_a_successor_keeps_the_design(
    make_study, researcher, experts, expert, lead
):
    study = make_study(part={"unit": "session"})
    leaver = study.raters.get(member=experts[0])
    replace_rater(actor=researcher, rater=leaver, successors=[expert], keep_ratings=True)
    leaver.assignments.all().delete()
    text = lead.get(reverse("review:study_export", args=[study.pk, "jsonl"])).text
    newer = {"joined_later", "taken_from", "items_drawn", "sessions_at_opening"}

    def as_released(record):
        if record.get("type") == "rater":
            record["successor"] = 3 if record["number"] == leaver.number else None
        return {key: value for key, value in record.items() if key not in newer}

    lines = [json.dumps(json.loads(line, object_hook=as_released)) for line in text.splitlines()]
    copy = imported(lead, "\n".join(lines).encode())
    assert (copy.parts.get().planned_ratings, copy.unassigned) == (12, 0)
    assert copy.sessions_at_opening is None
    assert list(changes_since_opening(copy)) == [
        "The ratings of 1 rater who left the study were kept.",
        "6 assignments passed to replacement raters, 1 of whom joined later.",
    ]

    reinstate_rater(actor=researcher, rater=leaver)
    assert [rater.assignments.count() for rater in study.raters.all()] == [6, 6]


def test_stored_drafts_catch_up_and_open_studies_stop_showing_a_telling_context(
    make_study, team, sessions
):
    part = {"unit": "session", "show_context": True}
    draft, opened = make_study(part=part, draft=True), make_study(part=part)
    old = draft.parts.get().instrument
    content = old.content | {"title": "Reworded"}
    new = team.instruments.create(slug=old.slug, version=2, title="Reworded", content=content)
    Session.objects.filter(scheme="naive").update(context="The simulated client was told: …")
    Part.objects.update(items_drawn=0)
    opened.parts.get().items.get(number=2).delete()
    opened.raters.recount()
    for step in ("follow_newest_instruments", "hide_telling_contexts", "count_items"):
        migrate(getattr(MIGRATION, step))
    assert (draft.parts.get().instrument, draft.parts.get().title) == (new, "Reworded")
    assert (opened.parts.get().instrument, opened.parts.get().show_context) == (old, False)
    [told] = changes_since_opening(opened)
    assert "removed 1 item," in told
