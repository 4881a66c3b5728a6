"""The automatic scores and a model's ratings, beside the experts'."""

import json
import re

import pytest
from django.urls import reverse
from scipy import stats

from counseling.language.hub import ModelError
from counseling.models import Score
from review.models.judging import ModelRating
from sage_web.jobs.actions import retry_job
from sage_web.jobs.models import Job
from tests.review.correcting.conftest import Tab

QUALITY = [1, 2, 2, 3, 3, 4, 4, 5, 5, 5]
SSR = [0.1, 0.3, 0.2, 0.5, 0.4, 0.9, 0.6, 0.7, 0.95, 0.8]


@pytest.fixture
def sessions(researcher, make_session):
    """Each names its quality in its words. The later ones are longer."""
    return [
        make_session(
            researcher,
            [f"Quality {quality}{'.' * n}"] * 8,
            title="A secret title",
            scheme=["deepsage", "naive"][n % 2],
            seed=n,
            metrics={"ssr": SSR[n], "ul": 0.5, "sdc": None},
        )
        for n, quality in enumerate(QUALITY)
    ]


class Judge:
    """Answers each key with the quality that it read, where that is one of the options."""

    name = "scripted judge"

    def __init__(self):
        self.prompts, self.faults = [], {}

    def stream(self, request):
        self.prompts.append(request.prompt)
        first, *_, last = re.findall(r"Quality (\d)", request.prompt)
        fault = self.faults.get(int(first))
        if isinstance(fault, Exception):
            raise fault
        better = "Neither" if first == last else f"Session {'AB'[last > first]}"
        keys = json.loads(request.schema)["properties"]
        said = {key: int(last if key.startswith("b_") else first) for key in keys}
        said |= {key: "=Fine." for key in keys if key.endswith("comment")}
        said |= {"q6": "Unable to judge", "preferred": better}
        yield fault or json.dumps(said)


@pytest.fixture
def judge(install_model):
    return install_model(Judge())


@pytest.fixture
def page(lead, judge):
    return lambda study: lead.get(reverse("review:study_validity", args=[study.pk]))


@pytest.fixture
def run_judge(lead, judge, run_jobs):
    def run(study, limit=12_000):
        lead.post(reverse("review:study_judge", args=[study.pk]), {"max_characters": limit})
        run_jobs()

    return run


def rows(page):
    [(part, _)] = page.context["parts"]
    return {row.variable.key: row for row in part.rows}


def by_quality(assignment):
    return {"q1": QUALITY[assignment.item.session.seed]}


def test_session_metrics_are_set_beside_the_experts_mean(make_study, experts, rate_all, page):
    study = make_study(part={"unit": "session"})
    other = [2, 1, 3, 2, 4, 3, 5, 4, 5, 4]
    rate_all(experts[0], study, by_quality, count=7)
    assert rows(page(study))["q1"].cells[0].figure.note == "not enough data"
    assert "not enough data" in page(study).text

    rate_all(experts[0], study, by_quality)
    assert rows(page(study))["q1"].ceiling.note == "not enough data"
    rate_all(experts[1], study, lambda a: {"q1": other[a.item.session.seed], "q2": "__na__"})
    row = rows(page(study))["q1"]
    ssr, length = row.cells
    expected = stats.spearmanr(SSR, [a + b for a, b in zip(QUALITY, other, strict=True)]).statistic
    assert (ssr.figure.estimate.value, ssr.figure.n) == (pytest.approx(expected), 10)
    assert row.ceiling.estimate.value == pytest.approx(stats.spearmanr(QUALITY, other).statistic)
    assert length.figure.note == "no variation"
    assert f"<div>{expected:.2f}</div>" in page(study).text


def test_distress_is_that_of_the_excerpts_that_were_rated(
    make_study, sessions, experts, rate_all, page
):
    for session in sessions:
        levels = [session.seed / 10, 0.99, 0.99, 0.5 - session.seed / 20]
        for turn, level in zip(session.turns.filter(role="client"), levels, strict=True):
            scorer = "new" if session.seed else "old"
            Score.objects.create(turn=turn, kind="distress", value=level, scorer=scorer)
    Score.objects.filter(turn__session=sessions[9], turn__position=8).delete()
    part = {"unit": "pair", "instrument": "deepsage-intensity", "excerpt_turns": 2}
    study = make_study(part=part | {"excerpt_position": "ends"})
    rate_all(experts[0], study, lambda a: {"earlier": by_quality(a)["q1"], "later": 3})
    found = rows(page(study))
    assert list(found) == ["earlier", "later", "later − earlier"]
    earlier, _, change = (row.cells[0] for row in found.values())
    assert sorted(point[1:] for point in earlier.points.values()) == [
        (n / 10, quality) for n, quality in enumerate(QUALITY)
    ]
    expected = stats.spearmanr(range(9), QUALITY[:9]).statistic
    assert (change.figure.estimate.value, change.figure.n) == (pytest.approx(expected), 9)
    assert "mixes versions whose scales differ: new, old" in page(study).text


def test_a_models_ratings_are_labelled_compared_and_kept_out_of_everything_else(
    make_study, experts, rate_all, run_judge, judge, page, lead, csv_of, client_for, queue_of
):
    study = make_study(part={"unit": "session"})
    rate_all(experts[0], study, by_quality)

    def peoples():
        report = lead.get(reverse("review:study_report", args=[study.pk])).text
        rating = client_for(experts[1]).get(queue_of(experts[1], study)[0].get_absolute_url()).text
        return csv_of(study), [re.sub(r"\w{64}", "", text) for text in (report, rating)]

    before = peoples()
    run_judge(study)
    assert peoples() == before
    assert not any("secret" in prompt or "naive" in prompt for prompt in judge.prompts)
    found = rows(page(study))
    cell = found["q1"].cells[-1]
    assert cell.column.name == "Model: scripted judge"
    assert (cell.figure.estimate.value, cell.offset) == (pytest.approx(1), 0)
    assert found["q2"].cells[-1].offset == pytest.approx(2.4)
    assert found["q6"].cells[-1].figure.n == 0
    exported = csv_of(study, "models")
    assert {row["rater"] for row in exported} == {"Model: scripted judge"}
    assert {row["text"] for row in exported} == {"", "'=Fine."}


def test_what_the_model_could_not_rate_is_missing_counted_and_asked_again(
    make_study, sessions, run_judge, judge, page, csv_of
):
    sessions[0].turns.update(text="Quality 1" + " and so on" * 200)
    study = make_study(part={"unit": "session"})
    judge.faults = {2: '{"q1": 9}', 4: ModelError("Refused.")}
    run_judge(study)
    tally = "5 rated; 2 with an unreadable answer; 1 too long to send; 2 refused or unanswered."
    assert tally in page(study).text
    assert not any("and so on" in prompt for prompt in judge.prompts)
    assert sum(bool(row["problem"]) for row in csv_of(study, "models")) == 5

    judge.faults, judge.prompts = {}, []
    run_judge(study, limit=50_000)
    assert len(judge.prompts) == 5
    assert max(prompt.count("and so on") for prompt in judge.prompts) == 8 * 200
    assert "10 rated." in page(study).text


def test_a_model_that_is_down_stops_the_job_and_a_retry_goes_on(
    make_study, run_judge, run_jobs, judge, page, researcher
):
    study = make_study(part={"unit": "session"})
    judge.faults = dict.fromkeys([3, 4, 5], ModelError("The server is down."))
    run_judge(study)
    assert "6 of 10 items are not rated. The server is down." in page(study).text
    judge.name = "another"
    retry_job(actor=researcher, job=Job.objects.get())
    run_jobs()
    assert "judge model has changed" in Job.objects.get().error
    judge.faults, judge.name = {}, Judge.name
    retry_job(actor=researcher, job=Job.objects.get())
    run_jobs()
    assert ModelRating.objects.count() == 10


def test_a_comparisons_sides_are_drawn_for_the_model_and_put_back(
    make_study, experts, rate_all, run_judge, page, monkeypatch
):
    def truthfully(assignment):
        shown = [QUALITY[excerpt.session.seed] for excerpt in assignment.item.excerpts]
        a, b = shown[::-1] if assignment.swapped else shown
        better = "Neither" if a == b else f"Session {'AB'[b > a]}"
        return {"a_q1": a, "b_q1": b, "preferred": better}

    study = make_study(part={"unit": "comparison"})
    rate_all(experts[0], study, truthfully)
    run_judge(study)
    assert {rating.swapped for rating in ModelRating.objects.all()} == {True, False}
    points = rows(page(study))["q1"].cells[-1].points.values()
    assert len(points) == 10
    assert all(point.x == point.y for point in points)

    assert rows(page(study))["preferred"].cells[-1].figure.note == "not enough data"
    monkeypatch.setattr("review.studies.validity.MIN_SESSIONS", 3)
    rate_all(experts[1], study, truthfully)
    preferred = rows(page(study))["preferred"]
    assert preferred.cells[-1].figure.estimate.value == preferred.ceiling.estimate.value == 1


def test_only_a_lead_who_is_not_still_rating_sees_it(
    make_study, researcher, experts, stranger, judge, client_for
):
    study = make_study(raters=[researcher, *experts])
    for member, status in ((researcher, 403), (experts[0], 404), (stranger, 404)):
        client = client_for(member)
        assert client.get(reverse("review:study_validity", args=[study.pk])).status_code == status
        export = reverse("review:study_export", args=[study.pk, "models"])
        assert client.get(export).status_code == status
    start = reverse("review:study_judge", args=[study.pk])
    assert client_for(stranger).post(start, {"max_characters": 5000}).status_code == 404
    assert not Job.objects.exists()


@pytest.fixture
def scored_turns(sessions):
    """Each turn has an imported score: its session's seed in tens, and its position."""
    for session in sessions:
        for turn in session.turns.all():
            turn.text += f" Turn {turn.position}."
            turn.fields = {"warmth": 10 * session.seed + turn.position}
            turn.save()


def warmth(page, key):
    [cell] = [cell for cell in rows(page)[key].cells if cell.column.name == "warmth, of turns"]
    return sorted(point.x for point in cell.points.values())


@pytest.mark.usefixtures("scored_turns")
def test_imported_scores_stay_with_the_rated_turns_through_a_correction(
    make_study, sessions, experts, rate_all, page, lead
):
    study = make_study(part={"unit": "segment", "excerpt_turns": 2, "excerpt_position": "end"})
    rate_all(experts[0], study, by_quality)
    assert Tab(lead, sessions[0]).split(1, "Turn").status_code == 200
    assert Tab(lead, sessions[0]).retype(9, "Turn", "Reply").status_code == 200
    assert warmth(page(study), "q1") == [10 * seed + 7.5 for seed in range(10)]
    exported = lead.get(reverse("review:study_export", args=[study.pk, "jsonl"])).text
    [line] = (
        json.loads(each) for each in exported.splitlines() if f'"id": "{sessions[0].pk}' in each
    )
    assert [turn["fields"]["warmth"] for turn in line["turns"]] == list(range(1, 9))


@pytest.mark.usefixtures("scored_turns")
def test_a_pairs_imported_score_takes_in_both_excerpts(make_study, experts, rate_all, page):
    study = make_study(part={"unit": "pair", "excerpt_turns": 2, "excerpt_position": "ends"})
    rate_all(experts[0], study, by_quality)
    assert warmth(page(study), "q1") == [10 * seed + 4.5 for seed in range(10)]
