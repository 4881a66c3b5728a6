"""Studies to test with, and a rater who fills in the real pages."""

import csv
import io
import json

import pytest
from django.urls import reverse

from review.instruments.answers import as_fields
from review.instruments.catalog import shipped_instrument
from review.instruments.schema import Text
from review.models.studies import Assignment, Part, Rater
from review.studies.actions import drafting
from review.studies.questions import asked


@pytest.fixture
def sessions(researcher, make_session):
    """Three clients, each under two schemes. A turn's text is unique to its session and place."""
    return [
        make_session(
            researcher,
            [f"Words {client}{side}.{turn}." for turn in range(24)],
            title=f"Title of {client} under {scheme}",
            source="simulated",
            scheme=scheme,
            model="lab/secret-model",
            client_label=f"client-{client}",
        )
        for client in "xyz"
        for side, scheme in enumerate(["deepsage", "naive"])
    ]


@pytest.fixture(autouse=True)
def counts_stay_true(db):
    """Whatever a test has done to a study, each rater's stored counts are the real ones."""
    yield
    for rater in Rater.objects.all():
        duties = rater.assignments
        assert (rater.total, rater.waiting) == (
            duties.count(),
            duties.filter(submissions=0).count(),
        )


@pytest.fixture
def experts(make_member):
    return [make_member("expert", name=name) for name in ("Ana Alder", "Ben Birch")]


@pytest.fixture
def make_study(researcher, sessions, experts):
    """A preset, or one part with the fields in `part`. Other keywords are the study's settings."""

    def make(preset="survey", *, part=None, raters=experts, pool=sessions, draft=False, **settings):
        study = drafting.create_study(
            actor=researcher,
            title="Spring review",
            preset="own" if part else preset,
            sessions=pool,
            raters=raters,
        )
        if part:
            instrument = shipped_instrument(study.team, part.get("instrument", "deepsage-dialogue"))
            fields = part | {"instrument": instrument}
            drafting.save_part(actor=researcher, part=Part(study=study, **fields))
        vars(study).update({"seed": 7} | settings)
        drafting.save_settings(actor=researcher, study=study)
        if not draft:
            drafting.open_study(actor=researcher, study=study)
        return study

    return make


@pytest.fixture
def queue_of():
    def queue(member, study):
        mine = Assignment.objects.filter(rater__member=member, rater__study=study)
        return list(mine.order_by("order"))

    return queue


def changed(fields, was=None):
    """What a page sends for fields that have been given these values."""
    changes = {
        name: {
            "kind": "text" if name.endswith(("comment", "reason")) else "choice",
            "was": str((was or {}).get(name, "")),
            "value": str(value),
        }
        for name, value in fields.items()
    }
    return {"changes": json.dumps(changes)}


@pytest.fixture
def answer():
    """Saves some answers from a page that shows the stored ones, or those that it `saw`."""

    def post(client, assignment, *, submit=False, saw=None, **given):
        stored = Assignment.objects.get(pk=assignment.pk).answers if saw is None else saw
        sent = changed(as_fields(given), as_fields(stored))
        address = reverse("review:rate_draft", args=[assignment.pk])
        return client.post(address, sent | ({"action": "submit"} if submit else {}))

    return post


@pytest.fixture
def submit(answer):
    """Submits a complete form: each question's first option, unless given."""

    def post(client, assignment, **given):
        first = {
            question.key: question.values[0] if question.type == "likert" else question.options[0]
            for question in asked(assignment.item.part).questions
            if not isinstance(question, Text)
        }
        return answer(client, assignment, submit=True, **first | given)

    return post


@pytest.fixture
def rate_all(client_for, queue_of, submit):
    def rate(member, study, choose=lambda assignment: {}, count=None):
        client = client_for(member)
        for assignment in queue_of(member, study)[:count]:
            assert "url" in submit(client, assignment, **choose(assignment)).json()

    return rate


@pytest.fixture
def decide(lead):
    """Saves fields such as `0-q1-value` of an item in a study's last part."""

    def post(study, number, fields, was=None):
        address = reverse("review:study_decide", args=[study.pk, study.parts.last().pk, number])
        return lead.post(address, changed(fields, was))

    return post


@pytest.fixture
def lead(client_for, researcher):
    return client_for(researcher)


@pytest.fixture
def csv_of(lead):
    def download(study, kind="csv"):
        response = lead.get(reverse("review:study_export", args=[study.pk, kind]))
        return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"), newline="")))

    return download
