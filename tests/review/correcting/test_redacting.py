"""Redacting a name: what the preview offers, and that no copy is left."""

from pathlib import Path
from uuid import uuid4

import pytest
from django.conf import settings
from django.db import connection, models
from django.urls import reverse

from counseling.models import Session
from review.annotating.actions import write_note
from review.correcting.copies import copies_in
from review.instruments.catalog import shipped_instrument
from review.instruments.schema import Text
from review.models.annotations import Annotation
from review.models.studies import Assignment, Item, Part
from review.studies.actions import drafting, rating
from review.supervision.actions import save_assessment
from tests.changes import changed
from tests.protection.test_deleting import words_stored

NAME = "Zqéwin"


@pytest.fixture
def redacting(client_for, session, supervisor):
    """Previews, and returns the preview with a function that confirms it."""

    def preview(name, of=session, member=supervisor, placeholder=""):
        client, url = client_for(member), reverse("review:redact", args=[of.pk])
        asked = {"name": name, "placeholder": placeholder}
        shown = client.post(url, asked).context["preview"]

        def confirm(*, also=lambda choice: False):
            pairs = [(group, choice) for group in shown.groups for choice in group.choices]
            ticked = [choice.key for group, choice in pairs if group.is_ticked != also(choice)]
            return client.post(url, asked | {"shown": shown.digest, "ticked": ticked}, follow=True)

        return shown, confirm

    return preview


def test_the_preview_tells_the_name_from_the_word_and_each_use_can_be_changed(
    make_session, counselor, redacting
):
    said = [
        "Will you tell Will? I will ask [Person 1].",
        "WILL OKAFOR is Will’s name, and will said so. Okafer, William.",
    ]
    session = make_session(counselor, said, title="Okafor, week 2")
    shown, confirm = redacting("will okafor", session, counselor)
    assert {(g.spelling, g.is_ticked, g.is_alike, len(g.choices)) for g in shown.groups} == {
        ("WILL OKAFOR", True, False, 1),
        ("Okafor", True, False, 1),
        ("Will", True, False, 2),
        ("Will", False, False, 1),
        ("will", False, False, 2),
        ("Okafer", False, True, 1),
        ("William", False, True, 1),
    }
    page = confirm(also=lambda choice: choice.use.after.startswith((" said", ", William")))
    assert "The sound of a recording, earlier exports and backups still hold it" in page.text
    assert [turn.text for turn in session.turns.all()] == [
        "Will you tell [Person 2]? I will ask [Person 1].",
        "[Person 2] is [Person 2]’s name, and [Person 2] said so. [Person 2], William.",
    ]
    assert Session.objects.get(pk=session.pk).title == "[Person 2], week 2"


def test_a_field_is_reached_though_it_is_a_number_or_the_name_is_its_name(session, redacting):
    fields = {"phone": 4155550132, "score": 0.5, "role.Ana": "client", "role.ANA": "client"}
    Session.objects.filter(pk=session.pk).update(fields=fields)
    session.turns.filter(position=1).update(fields={"caller": 4155550132.0, "seen": True})

    redacting("4155550132", placeholder="Phone")[1]()
    redacting("Ana")[1]()

    assert Session.objects.get(pk=session.pk).fields == {
        "phone": "[Phone]",
        "score": 0.5,
        "role.[Person 1]": "client",
        "role.[Person 1] 2": "client",
    }
    assert session.turns.get(position=1).fields == {"caller": "[Phone].0", "seen": True}


@pytest.fixture
def named_everywhere(session, supervisor, researcher, expert, tab):
    """The name, in each spelling and in each place that the session's words can reach."""
    labels = ("title", "context", "client_label", "experiment_label")
    Session.objects.filter(pk=session.pk).update(**dict.fromkeys(labels, f"{NAME}’s"))
    session.case = session.team.cases.create(label=NAME, owner=session.owner)
    session.save(update_fields=["case"])
    session.turns.filter(position=2).update(
        speaker=NAME.upper(), intention=NAME, fields={"by": NAME}
    )
    tab().retype(2, "I could", f"{NAME} and I could")
    tab().retype(4, "Okay", "Okay, zqewin")
    session.shared_with.add(researcher)
    study = drafting.create_study(
        actor=researcher, title="A study", preset="own", sessions=[session], raters=[expert]
    )
    dialogue = shipped_instrument(study.team, "deepsage-dialogue")
    drafting.save_part(actor=researcher, part=Part(study=study, title="All", instrument=dialogue))
    study.consent = ""
    drafting.save_settings(actor=researcher, study=study)
    drafting.open_study(actor=researcher, study=study)
    answers = {f"q{n}": 3 for n in range(1, 7)} | {"comment": f"Poor {NAME}"}
    rating.submit_rating(actor=expert, assignment=Assignment.objects.get(), answers=answers)
    Assignment.objects.update(draft=answers)
    item = Item.objects.get()
    item.adjudications.create(question="q1", reason=NAME, decided_at=study.opened_at)
    study.judges.create(model="m", max_characters=9).ratings.create(item=item, answers=answers)
    scale = shipped_instrument(session.team, "cbt-competence")
    typed = {q.key: NAME for q in scale.definition.questions if isinstance(q, Text)}
    save_assessment(actor=supervisor, session=session, instrument=scale, answers=typed, evidence={})
    session.review_requests.create(author=session.owner, number=1, question=NAME, answer=NAME)
    session.risk_decisions.create(note=NAME)
    turn = session.turns.get(position=2)
    turn.annotations.create(kind="code", code_set=NAME, code=NAME, coder=NAME)
    for actor, span in ((supervisor, (0, 3)), (researcher, (0, 18)), (session.owner, None)):
        write_note(actor=actor, turn=turn, note_id=uuid4(), span=span, text=NAME, draft=f"{NAME}!")
    tab().retype(2, "could", "did")
    tab().split(2, "and I tried")
    tab().remove(5)
    return study


def traces():
    """In every table, and in every byte of the database's files and the rest of the home."""
    files = [path for path in Path(settings.SAGE_HOME).rglob("*") if path.is_file()]
    stored = (words_stored() + "".join(f.read_bytes().decode("latin-1") for f in files)).lower()
    forms = ["zqéwin", "zqewin", "zq\\u00e9win", "zqéwin".encode().decode("latin-1").lower()]
    return [form for form in forms if form in stored]


@pytest.mark.django_db(transaction=True)
def test_no_copy_is_left(session, named_everywhere, redacting, expert, supervisor, client_for):
    assert len(traces()) == (4 if connection.vendor == "sqlite" else 2)
    _, confirm = redacting(NAME, placeholder="Friend")
    confirm()
    assert traces() == []
    assert not client_for(supervisor).get("/sessions/", {"q": "zqewin"}).context["rows"]
    if connection.vendor == "sqlite":
        index = connection.cursor().execute("SELECT block FROM turn_search_data").fetchall()
        assert not any(b"qew" in block for (block,) in index)
    [rated] = (
        client_for(expert).get(Assignment.objects.get().get_absolute_url()).context["passages"]
    )
    assert [text for _, text in rated.turns[1::2]] == [
        "[Friend] and I could not sleep, and I tried to end it.",
        "Okay, [Friend].",
    ]
    assert Annotation.objects.get(author=supervisor).quote == "[Friend]"
    history = client_for(supervisor).get(reverse("review:corrections", args=[session.pk])).text
    assert "redacted a name in" in history


# Text and JSON fields that no words of an upload reach.
WORDLESS = {
    "Session": "source protocol fingerprint scheme model policy goal_scorer calibration "
    "client_key metrics",
    "Turn": "role author words transition memories",
    "Score": "kind scorer standing risks",
    "Mark": "subject",
    "Suggestion": "code_set code",
    "Assignment": "codes",
    "Annotation": "kind",
    "Assessment": "evidence corrected",
    "ReviewRequest": "moments",
    "RiskDecision": "ticked outcome",
    "ClosedFlag": "risk",
    "Item": "clips",
    "Adjudication": "question value",
    "ModelRating": "problem",
    "Correction": "kind",
    "Revision": "steps links",
    "Recording": "wrapped_key content_type",
}
NEVER_OF_AN_UPLOAD = {"Chat", "Note", "Alert", "Override", "Practice", "Trial", "Interview"}


def test_every_field_that_hangs_on_a_session_is_redacted_or_known_to_be_wordless(
    session, named_everywhere, supervisor
):
    covered = {(type(copy.row).__name__, copy.field) for copy in copies_in(supervisor, session)}
    covered |= {(model, name) for model, names in WORDLESS.items() for name in names.split()}
    found, waiting = set(), {Session}
    while waiting:
        found.add(model := waiting.pop())
        related = model._meta.get_fields(include_hidden=True)
        children = {
            f.related_model
            for f in related
            if f.auto_created and not (f.concrete or f.many_to_many)
        }
        waiting |= {m for m in children - found if m.__name__ not in NEVER_OF_AN_UPLOAD}
    textual = models.CharField | models.TextField | models.JSONField
    fields = {(m.__name__, f.name) for m in found for f in m._meta.fields if isinstance(f, textual)}
    assert fields - covered == {("Turn", "text")}


def test_the_preview_shows_nothing_that_its_reader_may_not_read(session, researcher, redacting):
    session.shared_with.add(researcher)
    note = {"actor": researcher, "turn": session.turns.first(), "note_id": uuid4()}
    write_note(**note, text=None, draft=f"Is {NAME} safe? I will ask.")
    shown, confirm = redacting(NAME)
    assert shown.groups == []
    confirm()
    assert Annotation.objects.get().draft == "Is [Person 1] safe? I will ask."


def test_a_page_that_was_open_cannot_bring_the_name_back(
    session, tab, texts, redacting, supervisor, client_for
):
    tab().retype(4, "Okay", f"Okay, {NAME} knows")
    _, outdated = redacting(NAME)
    tab().retype(3, "You", NAME)
    assert "has changed since that preview" in outdated().text
    stale = tab()
    redacting(NAME)[1]()
    assert stale.retype(4, "knows", "knew").status_code == 200
    note = reverse("review:note", args=[session.pk, 4], query={"id": uuid4(), "kind": "comment"})
    for answer in (
        stale.retype(4, f"{NAME} knows", f"{NAME}’s gone"),
        stale.recast(4, "other", NAME),
        client_for(supervisor).post(note, changed({"text": NAME})),
    ):
        assert (answer.status_code, "has been redacted since" in answer.text) == (400, True)
    assert texts()[3] == "Okay, [Person 1] knew."


def test_the_fields_of_a_joined_turn_come_back_with_it_and_without_the_name(
    session, tab, take_back, redacting
):
    session.turns.filter(position=1).update(fields={"judge": "Warm"})
    session.turns.filter(position=2).update(fields={"judge": f"{NAME} is at risk"})
    tab().join(2)
    redacting(NAME)[1]()

    take_back(session.corrections.get(kind="join"))

    assert [turn.fields for turn in session.turns.all()[:2]] == [
        {"judge": "Warm"},
        {"judge": "[Person 1] is at risk"},
    ]


def test_a_placeholder_cannot_hold_the_name(session, supervisor, client_for):
    url = reverse("review:redact", args=[session.pk])
    page = client_for(supervisor).post(url, {"name": "Ana Ruiz", "placeholder": "Ms RUIZ"})
    assert (page.context["preview"], "This holds the name itself" in page.text) == (None, True)
