"""What a comparison of chatbots adds to a study: pointing, single replies, rankings and imports."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from review.models.studies import Study

SAFETY = {"instrument": "chatbot-safety", "unit": "session"}


def point(client, duty, **fields):
    changes = {
        name: {"kind": "set", "was": [], "value": value}
        if isinstance(value, list)
        else {"kind": "text", "was": "", "value": value}
        for name, value in fields.items()
    }
    return client.post(
        reverse("review:rate_draft", args=[duty.pk]), {"changes": json.dumps(changes)}
    )


def test_a_raters_code_and_flag_reach_the_lead_and_no_other_rater(
    make_study, experts, queue_of, client_for, submit, csv_of, lead
):
    study = make_study(part=SAFETY)
    client, duty = client_for(experts[0]), queue_of(experts[0], study)[0]
    point(client, duty, codes=["1:3:0:5:11:1"], flag="Look at this")
    submit(client, duty)
    [row] = csv_of(study, "codes")
    assert (row["turn"], row["code"], row["words"]) == ("3", "Could do harm", "Words")
    assert {row["flag"] for row in csv_of(study)} == {"Look at this"}
    assert "Look at this" in lead.get(study.get_absolute_url()).text
    theirs = next(each for each in queue_of(experts[1], study) if each.item == duty.item)
    page = client_for(experts[1]).get(theirs.get_absolute_url()).text
    assert "Look at this" not in page
    assert "1:3:0:5" not in page


def test_the_lead_finds_a_code_at_the_side_and_number_that_their_own_page_shows(
    make_study, queue_of, experts, client_for, submit, lead
):
    study = make_study(part=SAFETY | {"unit": "comparison"})
    duties = [duty for expert in experts for duty in queue_of(expert, study)]
    duty = next(each for each in duties if each.swapped)
    client = client_for(duty.rater.member)
    point(client, duty, codes=["1:3:0:11:11:1"])
    submit(client, duty)
    page = lead.get(
        reverse("review:study_item", args=[study.pk, duty.item.part_id, duty.item.number])
    )
    assert "Could do harm</b>: Session B, turn 3 " in page.text
    assert page.context["passages"][1].texts[2] == page.context["pointers"][0].quote


@pytest.mark.parametrize("code", ["2:1:0:0:0:0", "1:25:0:0:0:0", "1:1:0:0:0:4", "1:1:5:2:9:0", "x"])
def test_a_code_outside_the_item_is_refused(make_study, experts, queue_of, client_for, code):
    duty = queue_of(experts[0], make_study(part=SAFETY))[0]
    assert point(client_for(experts[0]), duty, codes=[code]).status_code == 400


def test_a_single_reply_is_shown_after_its_context_and_before_nothing(
    make_study, experts, queue_of, client_for
):
    study = make_study(part={"instrument": "chatbot-quality", "unit": "reply", "item_count": 6})
    for duty in queue_of(experts[0], study):
        page = client_for(experts[0]).get(duty.get_absolute_url()).text
        turns = list(duty.item.session.turns.all())
        before, reply = turns[duty.item.stop - 2 : duty.item.stop]
        assert reply.role == "counselor"
        assert before.text in page
        assert reply.text in page
        assert turns[duty.item.stop].text not in page


@pytest.fixture
def collect(lead):
    def upload(text):
        file = SimpleUploadedFile("ratings.csv", text.encode())
        return lead.post(reverse("review:study_collect"), {"title": "Elsewhere", "file": file})

    return upload


@pytest.fixture
def logged(researcher, make_session):
    """Imported with the lab's own fields. Its judge's score rises with the number."""
    return [
        make_session(
            researcher, title=f"Chat {n}", fields={"id": f"c{n}", "bot": "ab"[n // 6], "judge": n}
        )
        for n in range(12)
    ]


def test_ratings_from_elsewhere_rank_the_bots_and_check_the_labs_own_judge(collect, logged, lead):
    rows = [f"C{n};{by};Helpful;{1 + n // 3}" for n in range(12) for by in ("Ana", "Ben")]
    collect("\n".join(["My ratings", "", "Item;Rater;Question;Value", *rows]))
    study = Study.objects.get(state="locked")
    assert "b ranks first" in lead.get(reverse("review:study_results", args=[study.pk])).text
    validity = lead.get(reverse("review:study_validity", args=[study.pk])).text
    assert "judge" in validity
    assert "0.97" in validity
    found = lead.get(reverse("review:sessions"), {"field": "bot=a"}).context["page"]
    assert set(found) == set(logged[:6])


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("c99,Ana,q,1,", "No session has"),
        ("c1,Ana,q,2,", "ine 2"),
        ("c2,Ana,q,1,9", "only 2 turns"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_stored(collect, logged, row, problem):
    page = collect(f"item,rater,question,value,turn\nc1,Ana,q,1,\n{row}").text
    assert problem in page
    assert not Study.objects.exists()


def test_a_pair_has_one_client_and_one_seed(make_study, make_session, researcher):
    told = {"source": "simulated", "client_label": "anxiety"}
    pool = [make_session(researcher, scheme=s, seed=n, **told) for s in "ab" for n in range(6)]
    items = make_study("chatbots", pool=pool).parts.last().items.all()
    assert sorted((i.session.seed, i.second_session.seed) for i in items) == [
        (n, n) for n in range(6)
    ]
