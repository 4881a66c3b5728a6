"""De-identification, with the real named-entity model."""

import json

import pytest
from django.apps import apps
from django.core import serializers
from django.urls import reverse

from counseling.models import Session, Turn
from review.models.imports import uploads_folder

TRANSCRIPT = """Dana Whitlock  0:01
Good morning, Marisol. Is 555-010-2233 still your number?

Marisol Okafor  0:06
Yes. My brother Tobias left Denver on March 3rd, and Biscuit misses him.
"""


@pytest.fixture
def searched(counselor, upload, submit, run_jobs):
    client, sent = upload(counselor, {"Okafor intake.txt": TRANSCRIPT})
    choices = {"role-0-0": "counselor", "deidentify": True}
    assert "Looking for names" in submit(client, sent.get_absolute_url(), choices, press=True).text
    run_jobs("find-identifiers")
    return client, sent, reverse("review:import_identifiers", args=[sent.pk])


def field_for(client, url, text):
    shown = [proposal.text for proposal in client.get(url).context["form"].proposals]
    return shown.index(text)


def test_confirmed_identifiers_are_replaced_and_kept_nowhere(searched, submit, run_jobs):
    client, _, url = searched
    client.post(url, {"words": "Biscuit", "kind": "Person"})
    run_jobs("find-identifiers")
    changes = {
        f"accept-{field_for(client, url, 'Denver')}": False,
        f"placeholder-{field_for(client, url, 'Biscuit')}": "[the dog]",
    }

    submit(client, url, changes, press=True)
    run_jobs("import")

    assert Session.objects.get().title == "[Person 2] intake"
    assert list(Turn.objects.values_list("speaker", "text")) == [
        ("[Person 1]", "Good morning, [Person 2]. Is [Phone 1] still your number?"),
        (
            "[Person 2]",
            "Yes. My brother [Person 3] left Denver on [Date 1], and [the dog] misses him.",
        ),
    ]
    rows = [row for model in apps.get_models() for row in model.objects.all()]
    database = serializers.serialize("json", rows)
    assert "Denver" in database
    assert not [name for name in ("Marisol", "Okafor", "Tobias", "010-2233") if name in database]
    assert not list(uploads_folder().iterdir())


def test_a_name_that_only_names_a_field_and_a_number_saved_as_a_float_are_replaced(
    counselor, upload, submit, run_jobs
):
    harmless = {"persona": "anxious student", "epoch": 1, "empathy": 4.0, "latency": 123456.78}
    turns = [{"speaker": "client", "text": "Hello.", "caller": 5551234567.0}]
    line = {"turns": turns, "notes on Marisol Vega": "seen weekly", **harmless}
    client, sent = upload(counselor, {"chats.jsonl": json.dumps(line)})
    submit(client, sent.get_absolute_url(), {"deidentify": True}, press=True)
    run_jobs("find-identifiers")

    submit(client, reverse("review:import_identifiers", args=[sent.pk]), {}, press=True)
    run_jobs("import")

    assert Session.objects.get().fields == {"notes on [Person 1]": "seen weekly", **harmless}
    assert Turn.objects.get().fields == {"caller": "[Phone 1]"}


def test_text_that_changed_after_the_search_is_searched_again(
    searched, submit, draft_url, run_jobs
):
    client, sent, url = searched
    stale = draft_url(client, url)
    submit(client, sent.get_absolute_url(), {"case_label": "Seen by Gerald Huang"})

    client.post(stale, {"action": "submit"})
    run_jobs("import")
    assert not Session.objects.exists()

    submit(client, sent.get_absolute_url(), press=True)
    run_jobs("find-identifiers")
    assert "The proposals have changed" in client.post(stale, {"action": "submit"}).text
    assert field_for(client, url, "Gerald Huang") > 0


def test_a_name_and_the_word_spelled_like_it_are_chosen_apart(counselor, upload, submit, run_jobs):
    text = "Therapist: Will you ask Will?\nClient: I will."
    client, sent = upload(counselor, {"week one.txt": text})
    submit(client, sent.get_absolute_url(), {"deidentify": True}, press=True)
    run_jobs("find-identifiers")
    url = reverse("review:import_identifiers", args=[sent.pk])
    assert client.get(url).text.count("its ordinary sense") == 2

    submit(client, url, {f"placeholder-{field_for(client, url, 'Will')}": "[son]"}, press=True)
    run_jobs("import")

    assert [turn.text for turn in Turn.objects.all()] == ["Will you ask [son]?", "I will."]


def test_words_that_are_not_there_cannot_be_added(searched):
    client, _, url = searched
    assert "not in the upload" in client.post(url, {"words": "Zed", "kind": "Person"}).text
