"""The API, and its tokens."""

import os
import re
import subprocess
import sys
import time
from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from counseling.models import Session
from sage_web.accounts.actions import remove_member
from sage_web.accounts.models import AuditEvent
from sage_web.api.actions import create_token
from sage_web.api.models import Token
from tests.bots import Judge
from tests.recordings import tone

RECORD = {
    "title": "Sent",
    "fields": {"persona": "nurse"},
    "turns": [{"speaker": "counselor", "text": "Hello 😀"}, {"speaker": "client", "text": "Hi."}],
}


def token_for(member, *, is_read_only=False):
    name = str(Token.objects.count())
    return create_token(actor=member, name=name, days=1, is_read_only=is_read_only)


def api_for(member=None, secret="", **options):
    client = Client(headers={"Authorization": f"Bearer {secret or token_for(member, **options)}"})

    def call(method, path, body=None, kind="application/json"):
        return getattr(client, method)(f"/api/v1/{path}", body, content_type=kind)

    return call


def test_a_token_is_shown_once_and_works_until_it_is_revoked(counselor, client_for):
    client = client_for(counselor)
    page = client.post(reverse("tokens"), {"name": "Notebook", "days": 7, "is_read_only": "on"})
    [secret] = re.findall(r'value="(sage_[^"]+)"', page.text)
    assert secret not in client.get(reverse("tokens")).text + str(list(Token.objects.values()))
    api = api_for(secret=secret)
    assert api("get", "sessions").json() == {"items": [], "count": 0}
    assert api("post", "sessions", RECORD).status_code == 403
    client.post(reverse("token_revoke", args=[Token.objects.get().pk]))
    assert api("get", "sessions").status_code == 401


@pytest.mark.parametrize(("why", "status"), [("expired", 401), ("left", 401), ("factor", 403)])
def test_a_token_ends_with_its_members_right_to_sign_in(counselor, researcher, why, status):
    api = api_for(counselor)
    if why == "expired":
        Token.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    elif why == "left":
        remove_member(actor=researcher, member=counselor)
    else:
        counselor.team.requires_second_factor = True
        counselor.team.save()
    assert api("get", "sessions").status_code == status


def test_a_token_stays_dead_when_its_member_is_invited_back(counselor, researcher):
    api = api_for(counselor)
    remove_member(actor=researcher, member=counselor)
    counselor.is_active = True
    counselor.set_roles(["counselor"])
    counselor.save()
    assert api("get", "sessions").status_code == 401
    assert api_for(counselor)("get", "sessions").status_code == 200


def test_a_session_goes_in_once_is_annotated_and_comes_out_as_an_export(counselor):
    api = api_for(counselor)
    [first], [again] = (api("post", "sessions", RECORD).json() for _ in range(2))
    assert (again["id"], again["is_duplicate"]) == (first["id"], True)
    place = {"session": first["id"], "turn": 1}
    note = api("post", "annotations/notes", place | {"text": "Warm", "span": [6, 7]}).json()
    code = place | {"code_set": "therapist-intentions", "code": "Support"}
    assert api("post", "annotations/codes", code).status_code == 201
    assert api("delete", f"annotations/{note['id']}").status_code == 204
    line = api("get", f"sessions/{first['id']}").json()
    assert line["fields"] == RECORD["fields"]
    assert [each["code"] for each in line["turns"][0]["annotations"]] == ["Support"]
    assert AuditEvent.objects.filter(action="session.view", target_id=first["id"]).exists()
    assert api("delete", f"sessions/{first['id']}").status_code == 204
    assert not Session.objects.exists()


def test_a_recording_is_sent_in_pieces(counselor, make_session, run_jobs, settings, tmp_path):
    settings.SAGE_HOME = tmp_path
    api, sound, session = api_for(counselor), tone(1), make_session(counselor)
    told = {"name": "a.wav", "size": len(sound), "consent": True, "session": session.pk}
    assert api("post", "recordings", told | {"consent": False}).status_code == 422
    path = f"recordings/{api('post', 'recordings', told).json()['id']}"
    for offset, piece in [(0, sound[:999]), (0, sound[:999]), (999, sound[999:])]:
        sent = api("put", f"{path}/bytes?offset={offset}", piece, "application/octet-stream")
        assert sent.status_code == 200
    run_jobs("check-recording")
    assert api("get", path).json()["session"] == str(session.pk)


def test_a_rater_answers_blind_and_the_lead_reads_the_ratings(researcher, expert, make_session):
    for scheme in ("zqbot", "other"):
        make_session(researcher, ["So?", "Bad."] * 3, scheme=scheme, source="simulated")
    lead, rater = api_for(researcher), api_for(expert)
    draft = {"title": "Round", "raters": [expert.user.username]}
    study = lead("post", "studies", draft).json()["id"]
    assert lead("post", f"studies/{study}/open").json()["state"] == "open"
    path = f"ratings/mine/{rater('get', 'ratings/mine').json()['items'][0]['id']}"
    item = rater("get", path)
    assert "zqbot" not in item.text
    answers = {q["key"]: 1 for q in item.json()["questions"] if q["type"] == "likert"}
    assert rater("put", path, {"answers": answers | {"notices": 9}}).status_code == 400
    assert rater("put", path, {"answers": answers}).json()["submissions"] == 1
    [rating] = lead("get", f"ratings?study={study}").json()["items"]
    assert rating["answers"].items() >= answers.items()


@pytest.mark.parametrize("body", ["{", "[" * 5000, '{"title": "\\ud800"}', b"\xff", '{"title": 1}'])
def test_a_bad_body_gets_a_reason(researcher, body):
    for path in ("sessions", "studies", "bots"):
        response = api_for(researcher)("post", path, body)
        assert response.status_code in (400, 422)
        assert response.json()["detail"]


def test_a_list_is_paged_and_a_flood_is_refused(counselor, make_session, monkeypatch):
    for _ in range(3):
        make_session(counselor)
    api = api_for(counselor)
    pages = [api("get", f"sessions?limit=2&offset={offset}").json() for offset in (0, 2)]
    assert len({row["id"] for page in pages for row in page["items"]}) == pages[0]["count"] == 3
    later = timezone.now() + timedelta(minutes=2)
    monkeypatch.setattr(timezone, "now", lambda: later)
    monkeypatch.setattr("sage_web.api.access.RATE", 2)
    assert [api("get", "sessions").status_code for _ in range(3)] == [200, 200, 429]
    assert api_for(counselor)("get", "sessions").status_code == 200


def test_the_documented_script_goes_from_urls_to_a_table(
    server, scripted, install_model, bot_servers, researcher, run_jobs, pytestconfig
):
    install_model(Judge())
    manual = (pytestconfig.rootpath / "docs/api.md").read_text()
    [script] = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    bots = [f"{name},{bot.url},v1" for name, bot in bot_servers.items()]
    told = os.environ | {"SAGE_URL": server, "SAGE_TOKEN": token_for(researcher)}
    command = [sys.executable, "-c", script, *bots]
    with subprocess.Popen(command, env=told, stdout=subprocess.PIPE, text=True) as running:
        while running.poll() is None:
            run_jobs()
            time.sleep(0.1)
        table = running.stdout.read()
    assert running.returncode == 0
    assert [row.split("\t")[0] for row in table.splitlines()[1:4]] == list(bot_servers)
