"""The CSV, the codebook and the JSONL, through the pages and the commands."""

import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.urls import reverse

from counseling.models import Session, Turn
from review.instruments.catalog import shipped_instrument
from review.models.studies import Study
from review.studies.actions.collecting import import_ratings
from review.studies.actions.replacing import replace_rater
from review.transcripts import files

WHOLE = {"unit": "session"}


def export_url(study, kind):
    return reverse("review:study_export", args=[study.pk, kind])


def run(*args):
    out = io.StringIO()
    call_command(*args, stdout=out)
    return out.getvalue()


def upload(client, data):
    form = {"file": SimpleUploadedFile("study.jsonl", data)}
    return client.post(reverse("review:study_import"), form, follow=True)


@pytest.fixture
def rated(make_study, experts, rate_all):
    study = make_study()
    for shift, expert in enumerate(experts):
        values = [1, 2, 4, 4, 2, "__na__", 4]
        rate_all(
            expert,
            study,
            lambda d, v=values[shift:]: {"q1": v[d.item.number - 1], "comment": "很好\u2028😀"},
        )
    return study


def test_the_csv_holds_exactly_the_answers_under_pseudonyms(rated, experts, csv_of, lead):
    rows, ana = csv_of(rated), str(rated.raters.get(member=experts[0]))
    assert len(rows) == 2 * (4 + 6 * 7 + 6 * 4)
    q1 = [
        (r["value"], r["label"], r["unable"])
        for r in rows
        if (r["rater"], r["question"]) == (ana, "q1")
    ]
    assert [value for value, *_ in q1] == ["1", "2", "4", "4", "2", ""]
    assert q1[-2:] == [("2", "Disagree", "0"), ("", "Unable to judge", "1")]
    for kind in ("csv", "jsonl", "codebook"):
        text = lead.get(export_url(rated, kind)).text
        assert not any(
            str(e) in text or str(e.pk) in text or e.user.username in text for e in experts
        )


def test_chinese_opens_right_in_excel(rated, lead):
    data = lead.get(export_url(rated, "csv")).content
    assert data.startswith(b"\xef\xbb\xbfpart,")
    assert "很好".encode() in data


@pytest.mark.parametrize("text", ['=HYPERLINK("x")', "+1", "-2+3", "@SUM(A1)"])
def test_formulas_stay_text(make_study, experts, rate_all, csv_of, text):
    Session.objects.update(title=text, scheme=text, client_label=text)
    study = make_study(part=WHOLE)
    rate_all(experts[0], study, lambda _: {"comment": text}, count=1)
    row = csv_of(study)[-1]
    assert [row[name] for name in ("text", "session_title", "condition", "client")] == [
        f"'{text}"
    ] * 4


def test_the_codebook_explains_every_column_and_value(rated, csv_of):
    rows, book = csv_of(rated), csv_of(rated, "codebook")
    assert [line["name"] for line in book if line["kind"] == "column"] == list(rows[0])
    explained = {(line["part"], line["name"], line["value"], line["label"]) for line in book}
    assert {(r["part"], r["question"], r["value"], r["label"]) for r in rows} <= explained


def test_the_agreement_command_gives_the_results_pages_figures(rated, lead, tmp_path):
    path = tmp_path / "ratings.csv"
    path.write_text(run("export", "spring review", "--team", "Test team"), newline="")
    printed = json.loads(
        run("agreement", path, "--level=ordinal", "--where=question=q1", "--scale=1,2,3,4,5")
    )
    page = lead.get(reverse("review:study_results", args=[rated.pk]))
    for coefficient in page.context["parts"][1].findings[0].agreement.coefficients:
        assert coefficient.value is not None
        assert printed[coefficient.key] == pytest.approx(coefficient.value)
        assert printed["intervals"].get(coefficient.key) == pytest.approx(coefficient.interval)


def test_the_export_command_names_what_is_wrong(make_study):
    make_study(draft=True)
    for study, message in [
        ("Other", "no study called 'Other'"),
        ("Spring review", "not been opened"),
    ]:
        with pytest.raises(CommandError, match=message):
            run("export", study, "--team", "Test team")


def without_ids(text):
    lines = [json.loads(line) for line in text.split("\n") if line]
    sessions = [line for line in lines if line["type"] == "session"]
    for line in sessions:
        text = text.replace(line["id"], line["title"])
    return sorted(text.split("\n"))


@pytest.mark.parametrize("unit", ["pair", "comparison"])
def test_the_jsonl_imports_back_whole(
    make_study, lead, experts, expert, rate_all, stranger, client_for, decide, unit
):
    Turn.objects.filter(position=3).update(replaced=True)
    study = make_study(part={"unit": unit, "practice_count": 1})
    rate_all(
        experts[0], study, lambda _: {"q1": 5, "a_q1": 5, "comment": "很好\u2028😀", "q2": "__na__"}
    )
    rate_all(experts[1], study, count=2)
    leaver = study.raters.get(member=experts[1])
    replace_rater(actor=study.owner, rater=leaver, successors=[expert], keep_ratings=True)
    decide(study, 1, {f"{side}-q1-value": 3 for side in "012"})
    exported = lead.get(export_url(study, "jsonl"))

    elsewhere = client_for(stranger)
    copy = upload(elsewhere, exported.content).context["study"]
    assert (copy.team, copy.state) == (stranger.team, "locked")
    assert without_ids(elsewhere.get(export_url(copy, "jsonl")).text) == without_ids(exported.text)
    pages = [
        client.get(reverse("review:study_item", args=[s.pk, s.parts.get().pk, 1])).context[
            "passages"
        ]
        for client, s in [(lead, study), (elsewhere, copy)]
    ]
    assert pages[0] == pages[1]
    assert len(files.read("study.jsonl", exported.content)) == 6


def test_an_import_does_not_supersede_the_teams_instrument(rated, lead, team):
    data = lead.get(export_url(rated, "jsonl")).content.replace(b"real counseling", b"practice")
    copy = upload(lead, data).context["study"]
    assert copy.parts.get(number=2).instrument.slug == "deepsage-dialogue-imported"
    assert shipped_instrument(team, "deepsage-dialogue").version == 1


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-20], "line 25"),
        (lambda data: data[: data.rindex(b"\n", 0, -1)], "12 of the study&#x27;s 13 items"),
        (lambda data: data.replace(b'"q1":4', b'"q1":9'), "do not fit the instrument"),
        (lambda data: data.replace(b'"rater":2', b'"rater":5'), "line 13: The file has no rater 5"),
        (lambda data: data.replace(b'"rater":2', b'"rater":1'), "twice"),
        (lambda data: data.split(b"\n", 1)[1], "that the file lacks"),
        (lambda data: b'{"title": "x", "turns": []}', "not a line of a study"),
    ],
)
def test_a_damaged_file_is_refused_and_stores_nothing(rated, lead, damage, message):
    assert message in upload(lead, damage(lead.get(export_url(rated, "jsonl")).content)).text
    assert (Study.objects.count(), Session.objects.count()) == (1, 6)


def test_outside_ratings_that_skip_a_question_import_back(sessions, researcher, lead, csv_of):
    study = import_ratings(
        actor=researcher,
        title="Old",
        data=f"item,rater,question,value\n{sessions[0].pk},Ana,q1,4".encode(),
        instrument=shipped_instrument(researcher.team, "deepsage-dialogue"),
    )
    data = lead.get(reverse("review:study_export", args=[study.pk, "jsonl"])).content
    lead.post(reverse("review:study_import"), {"file": SimpleUploadedFile("study.jsonl", data)})
    [row] = csv_of(Study.objects.exclude(pk=study.pk).get())
    assert (row["question"], row["value"]) == ("q1", "4")
