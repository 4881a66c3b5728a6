"""Importing a file through the API."""

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from counseling.models import Session, Turn
from tests.sage_web.test_api import token_for


def send(member, query=""):
    client = Client(headers={"Authorization": f"Bearer {token_for(member)}"})
    file = SimpleUploadedFile("a.txt", b"Ana Ruiz: How are you?\nBen Okafor: Tired.")
    return client.post(f"/api/v1/sessions/files{query}", {"file": file})


def test_a_file_is_stored_only_once_its_speakers_have_roles(counselor, expert):
    assert send(expert, "?counselor=Ana Ruiz").status_code == 403
    assert "Give “Ana Ruiz” a role" in send(counselor).json()["detail"]
    assert not Session.objects.exists()

    assert send(counselor, "?counselor=Ana Ruiz").status_code == 201
    assert list(Turn.objects.values_list("role", flat=True)) == ["counselor", "client"]


def test_a_duplicate_that_one_may_not_read_is_not_revealed(make_member):
    one, other = make_member("counselor"), make_member("counselor")
    answers = [send(member, "?counselor=Ana Ruiz").json()[0] for member in (one, other, one)]
    assert [answer["is_duplicate"] for answer in answers] == [False, False, True]
    assert answers[0]["id"] == answers[2]["id"] != answers[1]["id"]
