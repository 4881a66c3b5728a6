"""The results page and the report show what the raters answered."""

import io
import json
import re
from random import Random

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from counseling.records.deleting import delete_sessions
from review.instruments.catalog import shipped_instrument
from review.studies.actions.replacing import replace_rater
from review.studies.charts import charts

WHOLE = {"unit": "session"}


@pytest.fixture
def results_of(lead):
    return lambda study, page="results": lead.get(reverse(f"review:study_{page}", args=[study.pk]))


def finding(page, key, part=-1):
    return next(f for f in page.context["parts"][part].findings if f.variable.key == key)


def by_number(key, values):
    return lambda duty: {key: values[duty.item.number - 1]}


def test_the_papers_percentages_have_their_denominators(make_study, experts, rate_all, results_of):
    study = make_study(compare_by="model")  # one condition, as in the paper
    answers = {"q1": [5, 4, 4, 3, 1, "__na__"], "confidence": [7, 5, 4, 4, 3, 1]}
    answers |= {"earlier": [5] * 6, "later": [1, 2, 3, 5, 5, 6]}
    rate_all(experts[0], study, lambda d: {k: v[d.item.number - 1] for k, v in answers.items()})
    page = results_of(study)
    assert "<b>60.0%</b> (3 of 5) Agree or higher" in page.text
    assert "<b>66.7%</b> (4 of 6) Moderate or higher" in page.text
    q1 = finding(page, "q1", part=1).overall
    assert (q1.counts, q1.unable, q1.mean.value) == ([1, 0, 1, 2, 1], 1, 3.4)
    condition, change = page.context["parts"][2].change[-1]
    assert (condition, [share.count for share in change]) == ("lab/secret-model", [3, 2, 1])


def test_drafts_and_practice_do_not_count(
    make_study, experts, rate_all, queue_of, client_for, answer, results_of, csv_of
):
    study = make_study(part=WHOLE | {"practice_count": 1})
    rate_all(experts[0], study, count=1)
    assert answer(client_for(experts[0]), queue_of(experts[0], study)[1], q1=5).status_code == 200
    assert "Nobody has submitted" in results_of(study).text
    assert "0 raters reviewed" in results_of(study, "report").text
    assert csv_of(study) == []


def test_raters_with_no_item_in_common_get_no_agreement(make_study, experts, rate_all, results_of):
    study = make_study(part=WHOLE | {"raters_per_item": 1})
    for expert in experts:
        rate_all(expert, study)
    page = results_of(study)
    assert {c.value for c in finding(page, "q1").agreement.coefficients} == {None}
    assert "not enough overlap" in page.text


def test_a_question_that_nobody_could_judge_has_no_figures(
    make_study, experts, rate_all, results_of
):
    study = make_study(part=WHOLE)
    for expert in experts:
        rate_all(expert, study, lambda _: {"q1": "__na__"})
    q1 = finding(results_of(study), "q1")
    assert (q1.overall.unable, q1.overall.mean, q1.agreement.alpha.value) == (12, None, None)


def test_ecas_results_compare_conditions_and_count_comments(
    make_study, experts, rate_all, results_of
):
    study = make_study("ecas")

    def choose(duty):
        session = duty.item.session
        if session and session.scheme == "deepsage":
            return {
                "fidelity": 5 if session.client_label == "client-x" else 4,
                "fidelity_positive": "Vivid",
            }
        return {"fidelity": 2, "fidelity_negative": "Flat" * (duty.rater.member == experts[0])}

    for expert in experts:
        rate_all(expert, study, choose)
    page = results_of(study)
    anova = finding(page, "fidelity").papers.anova
    # The six differences are 3, 3, 2, 2, 2 and 2, so t squared is 122.5.
    assert (anova.df, anova.f) == ((1, 5), pytest.approx(122.5))
    assert re.search(r"The ECAs paper’s ANOVA</h3>\s*<p>\s*F\(1, 5\) = 122.50", page.text)
    assert finding(page, "fidelity").comparisons[""].df[1] < 5
    results = page.context["parts"][1]
    counts = [
        (c.condition, c.positive, c.negative)
        for c in results.comment_counts
        if c.about == "fidelity"
    ]
    assert counts == [("deepsage", 6, 0), ("naive", 0, 3)]
    boxes = next(chart for chart in charts(results) if "quartiles" in chart.title).figure["data"]
    assert [(box["name"], box["median"][2]) for box in boxes] == [("deepsage", 4), ("naive", 2)]


def clear_gap(duty):
    """deepsage at about 4.6 and naive at about 1.4 on q1; the other questions are all alike."""
    step = (duty.item.number + duty.rater.number) % 5 < 2
    return {"q1": 5 - step if duty.item.session.scheme == "deepsage" else 1 + step}


def test_results_open_with_the_answer_and_say_whom_it_is_about(
    make_study, experts, rate_all, results_of
):
    study = make_study(part=WHOLE)
    for expert in experts:
        rate_all(expert, study, clear_gap)
    page = results_of(study)
    higher, lower = (summary.mean.value for summary in finding(page, "q1").conditions)
    opening = page.text[: page.text.index("data-chart")]
    assert "Raters put deepsage above naive on 1 of the " in opening
    assert f"deepsage was rated {higher - lower:.2f} points higher than naive (95% " in opening
    assert "The finding is about these 2 raters." in opening
    assert "ANOVA" not in page.text


def test_with_enough_raters_the_finding_is_about_raters_in_general(
    make_study, make_member, rate_all, results_of
):
    raters = [make_member("expert") for _ in range(4)]
    study = make_study(part=WHOLE, raters=raters)
    for rater in raters:
        rate_all(rater, study, lambda d: {"q1": 1 + d.rater.number})
    text = results_of(study).text
    assert "no clear difference between deepsage and naive on any of the" in text
    assert "chance in the choice of both sessions and raters" in text


def test_one_condition_opens_with_its_shares(make_study, sessions, experts, rate_all, results_of):
    study = make_study(part=WHOLE, pool=sessions[::2])
    rate_all(experts[0], study, lambda _: {"q2": 5})
    text = results_of(study).text
    assert "highest share was on q2, where 100% of answers were “Agree or higher”" in text
    assert "Nothing is compared, since there is only one condition." in text


@pytest.mark.parametrize("unit", ["session", "comparison"])
def test_the_command_gives_the_pages_p_from_the_export(
    unit, make_study, experts, rate_all, results_of, lead, tmp_path
):
    study, rng = make_study(part={"unit": unit}), Random(0)

    def choose(duty):
        sides = ("a_q1", "b_q1", "q1")
        preferred = rng.choice(["Session A", "Session B", "Neither"])
        return {side: rng.randint(1, 5) for side in sides} | {"preferred": preferred}

    for expert in experts:
        rate_all(expert, study, choose)
    path, out = tmp_path / "ratings.csv", io.StringIO()
    path.write_bytes(lead.get(reverse("review:study_export", args=[study.pk, "csv"])).content)
    call_command("compare", path, stdout=out)
    printed = {line["question"]: line["p"] for line in map(json.loads, out.getvalue().splitlines())}
    shown = {f.variable.key: f.p for f in results_of(study).context["parts"][0].findings}
    assert 0 < shown["q1"] < 1
    assert printed == pytest.approx(shown)


def test_a_comparison_is_read_back_through_each_raters_sides(
    make_study, experts, rate_all, results_of, csv_of
):
    study = make_study(part={"unit": "comparison"})

    def favour_deepsage(duty):
        good, poor = "ba" if duty.swapped else "ab"
        return {f"{good}_q1": 5, f"{poor}_q1": 2, "preferred": f"Session {good.upper()}"}

    for expert in experts:
        rate_all(expert, study, favour_deepsage)
    page = results_of(study)
    means = [(s.condition, s.mean.value) for s in finding(page, "q1").conditions]
    assert means == [("deepsage", 5), ("naive", 2)]
    (preference,) = finding(page, "preferred").conditions
    assert (preference.condition, preference.counts) == ("deepsage vs naive", [6, 0, 0])
    assert "<b>100.0%</b> (6 of 6) deepsage preferred" in page.text
    assert not re.search(r"\) (First|Second)<", results_of(study, "report").text)
    legend = charts(page.context["parts"][0])[0].legend
    assert [name for name, _ in legend] == ["deepsage preferred", "Neither", "naive preferred"]
    rows = {
        (r["condition"], r["value"], r["shown_as"]) for r in csv_of(study) if r["question"] == "q1"
    }
    assert rows == {(*pair, side) for pair in [("deepsage", "5"), ("naive", "2")] for side in "AB"}


def test_totals_are_reported_like_questions(
    make_study, experts, rate_all, results_of, csv_of, team
):
    study = make_study(part=WHOLE | {"instrument": "cbt-competence"})
    definition = shipped_instrument(team, "cbt-competence").definition
    total, lowest = definition.totals[0], {q.key: q.values[0] for q in definition.likerts}
    rate_all(experts[0], study)
    assert finding(results_of(study), total.key).overall.mean.value == total.compute(lowest)
    assert {float(r["value"]) for r in csv_of(study) if r["question"] == total.key} == {
        total.compute(lowest)
    }


def test_markup_stays_text_in_tables_and_charts(
    make_study, sessions, experts, rate_all, results_of
):
    sessions[0].scheme = "<a href='x'>y</a>"
    sessions[0].save()
    study = make_study(part=WHOLE)
    rate_all(experts[0], study, lambda _: {"comment": "<img src=x> {{ 7|add:7 }}"})
    html = results_of(study).text
    assert "&lt;img src=x&gt; {{ 7|add:7 }}" in html
    figures = [json.loads(text) for text in re.findall(r'application/json">(.*?)</script>', html)]
    assert figures[0]["data"][0]["y"][0] == "q1 · &lt;a href='x'&gt;y&lt;/a&gt;"


def test_the_report_has_methods_and_backgrounds_but_no_names(
    make_study, experts, rate_all, results_of
):
    study = make_study()
    for expert in experts:
        rate_all(
            expert,
            study,
            lambda duty: {"role": "Social worker", "q1": 1 + duty.item.number % 5},
            count=9,
        )
    text = results_of(study, "report").text
    for expected in [
        "2 raters reviewed 6 sessions (by scheme: deepsage, 3; naive, 3)",
        "seed 7",
        "6 segments (20 turns); 12 of 12 planned ratings",
        "6 earlier/later pairs (6 turns in each excerpt); 4 of 12 planned ratings",
        "<dt>2 of 2</dt><dd>Social worker</dd>",
    ]:
        assert expected in text
    assert not any(str(expert) in text for expert in experts)


def test_the_report_tells_of_adjudication_replacement_and_deletion(
    make_study, researcher, experts, make_member, rate_all, decide, results_of
):
    study, successor = make_study(part=WHOLE), make_member("expert")
    rate_all(experts[0], study)
    rate_all(experts[1], study, lambda _: {"q1": 5}, count=4)
    assert not re.search("Adjudication|replacement|deleting", results_of(study, "report").text)

    left = study.raters.get(member=experts[1])
    disputed = left.assignments.filter(submissions=1).first().item
    decide(study, disputed.number, {"0-q1-value": 4})
    replace_rater(actor=researcher, rater=left, successors=[successor], keep_ratings=True)
    gone = left.assignments.filter(submissions=1).exclude(item=disputed).first().item.session
    delete_sessions(actor=researcher, sessions=[gone])
    methods = results_of(study, "report").context["methods"]
    for expected in [
        "8 of 10 planned ratings",
        "The ratings of 1 rater who left the study were kept.",
        "2 assignments passed to replacement raters, 1 of whom joined later.",
        "deleting 1 session removed 1 item",
        "Adjudication settled 1 disagreement; all figures use the raters' own answers.",
    ]:
        assert expected in methods


def test_query_counts_do_not_grow_with_the_ratings(make_study, lead, experts, rate_all):
    study = make_study()
    pages = [
        reverse(f"review:{name}", args=[study.pk])
        for name in ("study", "study_results", "study_report", "study_disagreements")
    ]
    pages += [reverse("review:study_export", args=[study.pk, kind]) for kind in ("csv", "jsonl")]

    def counts():
        for page in pages:
            with CaptureQueriesContext(connection) as captured:
                assert lead.get(page).status_code == 200
            yield len(captured)

    rate_all(experts[0], study, count=8)
    few = list(counts())
    for answer, expert in enumerate(experts, start=2):
        rate_all(expert, study, lambda _, answer=answer: {"q1": answer})
    assert list(counts()) == few


def test_a_sum_that_nobody_completed_ranks_nothing(make_study, team, experts, rate_all, lead):
    summed = {"slug": "summed", "totals": [{"key": "all", "label": "All", "method": "sum"}]}
    content = shipped_instrument(team, "deepsage-dialogue").content | summed
    team.instruments.create(slug="summed", title="Summed", content=content)
    study = make_study(part={"unit": "session", "instrument": "summed"})
    rate_all(experts[0], study, lambda _: {"q3": "__na__"})
    page = lead.get(reverse("review:study_results", args=[study.pk])).text
    assert "Ranking in part 1" in page
    assert "Clearly above" not in page
