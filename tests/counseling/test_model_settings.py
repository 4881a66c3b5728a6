"""The Models page, against mock servers and a patched resolver: nothing here connects."""

import json
import socket

import httpx2
import pytest
from django.apps import apps
from django.urls import reverse

from counseling import backends
from counseling.backends import model_for
from counseling.chat.actions import retry_reply, start_chat
from counseling.chat.responder import respond
from counseling.language.hub import NotAllowed
from counseling.language.local.hardware import OFFERED
from counseling.model_settings.trial import QUESTION
from counseling.models import Chat
from counseling.models.team_models import Endpoint, ModelRole
from tests.providers import ANSWER, KEY, SERVERS, gpt5

PAGE = reverse("models:overview")


class Network:
    """Every name resolves, and every request goes to `server`."""

    def __init__(self):
        self.server, self.sent = gpt5, []

    def resolve(self, host, *args, **kwargs):
        return [(0, 0, 0, "", (host if host[0].isdigit() else "93.184.216.34", 0))]

    def handle(self, request):
        request.read()
        self.sent.append(request)
        return self.server(request)


@pytest.fixture(autouse=True)
def network(monkeypatch, settings, tmp_path, researcher):
    network, settings.SAGE_HOME = Network(), tmp_path
    monkeypatch.setattr(socket, "getaddrinfo", network.resolve)
    monkeypatch.setattr(httpx2.HTTPTransport, "handle_request", lambda _, r: network.handle(r))
    yield network
    backends._endpoint.cache_clear()


@pytest.fixture
def browser(client_for, researcher):
    return client_for(researcher)


def save(browser, endpoint=None, **fields):
    url = reverse("models:edit", args=[endpoint.pk]) if endpoint else reverse("models:add")
    return browser.post(url, {"provider": "openai", "name": "m", "key": KEY} | fields)


def press_test(browser):
    return browser.post(reverse("models:test", args=[Endpoint.objects.get().pk])).text


@pytest.mark.parametrize(("provider", "server"), SERVERS)
def test_a_preset_works_untouched(browser, network, settings, provider, server):
    network.server, settings.SAGE_PRIVATE_ENDPOINTS = server, ["127.0.0.1"]
    resource = "https://clinic.openai.azure.com/" if provider == "azure" else ""
    save(browser, provider=provider, url=resource)
    assert "It works" in press_test(browser)
    assert network.sent[-1].url.path.endswith(("/v1/chat/completions", "/openai/chat/completions"))


def test_the_test_button_says_what_is_wrong(browser, network):
    save(browser, key="mistyped")
    assert "did not accept the API key" in press_test(browser)
    network.sent.clear()
    save(browser, Endpoint.objects.get(), provider="ollama", key="")
    assert "adding 127.0.0.1:11434 to SAGE_PRIVATE_ENDPOINTS" in press_test(browser)
    assert network.sent == []


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        (" https://GPU.example ", "https://gpu.example/v1"),
        ("https://gpu.example/api/v1/chat/completions/", "https://gpu.example/api/v1"),
        (
            "https://a.example/openai/deployments/d/chat/completions?api-version=1",
            "https://a.example/openai/v1",
        ),
        ("gpu.example:8000", None),
        ("file:///models", None),
        ("https://gpu.example:99999", None),
        ("https://[", None),
        (f"https://me:{KEY}@gpu.example/v1", None),
        (f"https://gpu.example/v1?key={KEY}", None),
    ],
)
def test_an_address_is_taken_as_people_paste_it(browser, typed, stored):
    response = save(browser, provider="vllm", url=typed)
    assert Endpoint.objects.values_list("url", flat=True).first() == stored
    assert stored or "Not saved" in response.text


def test_a_role_uses_the_teams_model_once_its_server_is_allowed(
    scripted, browser, network, counselor, stranger
):
    save(browser)
    browser.post(PAGE, {"counselor": Endpoint.objects.get().pk})
    assert model_for(stranger.team, ModelRole.COUNSELOR) is scripted
    assert model_for(counselor.team, ModelRole.JUDGE) is scripted
    session = start_chat(actor=counselor)
    respond(session.pk)
    assert "has not allowed" in Chat.objects.get().error
    assert network.sent == []
    invented = model_for(counselor.team, ModelRole.COUNSELOR, invented=True)
    assert "".join(invented.stream(QUESTION)) == ANSWER

    network.sent.clear()
    browser.post(reverse("models:consent"), {"host": "api.openai.com", "allow": "yes"})
    retry_reply(actor=counselor, session=session)
    respond(session.pk)
    assert json.loads(network.sent[0].content)["model"] == "m"
    assert network.sent[0].extensions["timeout"]["read"] == backends.PATIENCE
    "".join(model_for(counselor.team, ModelRole.COUNSELOR).stream(QUESTION))  # as a long run does
    assert network.sent[-1].extensions["timeout"]["read"] > backends.PATIENCE


def test_two_tabs_each_keep_their_role(browser, team):
    browser.post(PAGE, {"judge": OFFERED[0], "initial-judge": ""})
    browser.post(PAGE, {"judge": "", "initial-judge": "", "client": OFFERED[1]})
    names = [model_for(team, role).name for role in (ModelRole.JUDGE, ModelRole.CLIENT)]
    assert names == list(OFFERED[:2])


def test_a_form_cannot_name_a_folder_or_another_teams_endpoint(
    browser, client_for, stranger, team, tmp_path
):
    save(client_for(stranger))
    for choice in (str(tmp_path), "someone/model", Endpoint.objects.get().pk):
        assert "Select a valid choice" in browser.post(PAGE, {"judge": choice}).text
    with pytest.raises(NotAllowed):
        next(model_for(team, ModelRole.COUNSELOR, name=str(tmp_path)).stream(QUESTION))


def test_a_key_is_write_only_and_stays_with_its_address(browser, network, team):
    save(browser)
    browser.post(reverse("models:consent"), {"host": "api.openai.com", "allow": "yes"})
    endpoint = Endpoint.objects.get()
    save(browser, endpoint, key="", name="renamed")
    assert "It works" in press_test(browser)
    pages = [browser.get(PAGE), browser.get(reverse("models:edit", args=[endpoint.pk]))]
    pages.append(save(browser, endpoint, url="mistyped"))
    rows = [list(model.objects.values()) for model in apps.get_models()]
    assert KEY not in str([[page.text for page in pages], rows])

    elsewhere = {"url": "https://elsewhere.example/v1", "key": ""}
    assert "never sent to a new address" in save(browser, endpoint, **elsewhere).text
    save(browser, endpoint, provider="other", **elsewhere)
    press_test(browser)
    assert "Authorization" not in network.sent[-1].headers
    assert not team.allowed_hosts.exists()


def test_a_database_restored_elsewhere_asks_for_the_key(browser, network, settings, tmp_path):
    save(browser)
    settings.SAGE_HOME = tmp_path / "another"
    settings.SAGE_HOME.mkdir()
    assert "entered again" in browser.get(PAGE).text
    assert "entered again" in press_test(browser)
    assert network.sent == []
    save(browser, Endpoint.objects.get())
    assert "It works" in press_test(browser)


def test_removing_an_endpoint_gives_its_roles_back(scripted, browser, team):
    save(browser)
    assert "Another of your endpoints" in save(browser).text
    endpoint = Endpoint.objects.get()
    browser.post(PAGE, {"client": endpoint.pk})
    browser.post(reverse("models:remove", args=[endpoint.pk]))
    assert model_for(team, ModelRole.CLIENT) is scripted
