"""Fixtures for every test: people, sessions, jobs and a real server."""

import itertools
import socket
import threading
import time
from contextlib import ExitStack

import pytest
import uvicorn
from django.db import transaction
from django.test import Client
from hypothesis import settings

from benchmarks import public_data
from counseling.engine import retrieval
from counseling.models import Session, Turn
from review.cases.filing import file_new
from sage_web.accounts.models import Membership, Team, User
from sage_web.accounts.roles import Role
from sage_web.jobs.models import Job
from sage_web.jobs.runner import run_job
from sage_web.notifications.models import Delivery
from sage_web.notifications.sending import send_due
from simulation.casebook.actions import import_clients
from tests import bots
from tests.ecas import SchemaModel, WordEmbedder, made_up
from tests.scripted import ScriptedModel, ScriptedScorer, scripted_embeddings, scripted_screen
from tests.smtp import MailServer
from tests.webhook import Receiver

settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")

PASSWORD = "a long test password"


@pytest.fixture
def public_folder():
    if not public_data.is_at_hand():
        pytest.skip(f"{public_data.VARIABLE} does not name a folder of public data sets")
    return public_data.find(".")


@pytest.fixture
def team(db):
    return Team.objects.create(name="Test team")


@pytest.fixture
def make_member(team):
    numbers = itertools.count(1)

    def make(*roles, team=team, name=None):
        username = f"{'-'.join(roles)}-{next(numbers)}"
        user = User.objects.create_user(username, password=PASSWORD, name=name or username.title())
        member = Membership(team=team, user=user)
        member.set_roles(roles)
        member.save()
        return member

    return make


@pytest.fixture
def counselor(make_member):
    return make_member(Role.COUNSELOR)


@pytest.fixture
def expert(make_member):
    return make_member(Role.EXPERT)


@pytest.fixture
def supervisor(make_member):
    return make_member(Role.SUPERVISOR)


@pytest.fixture
def director(make_member):
    return make_member(Role.DIRECTOR)


@pytest.fixture
def researcher(make_member):
    return make_member(Role.RESEARCHER)


@pytest.fixture
def stranger(make_member):
    """Holds every role, in another team."""
    return make_member(*Role, team=Team.objects.create(name="Other team"))


@pytest.fixture
def client_for():
    def sign_in(member):
        client = Client()
        client.force_login(member.user)
        return client

    return sign_in


@pytest.fixture
def make_session(db):
    """A stored session whose turns alternate, the counselor first."""

    def make(owner, texts=("How has the week been?", "Up and down."), **fields):
        fields = {"title": "A session", "source": Session.Source.IMPORTED} | fields
        label = fields.pop("case_label", "")
        session = Session(team=owner.team, owner=owner, **fields)
        with transaction.atomic():
            file_new({session: label})
            session.save()
        roles = itertools.cycle([Turn.Role.COUNSELOR, Turn.Role.CLIENT])
        Turn.objects.bulk_create(
            Turn(session=session, position=position, role=next(roles), text=text)
            for position, text in enumerate(texts, 1)
        )
        return session

    return make


@pytest.fixture
def run_jobs(db):
    """Does the waiting jobs here and now, as a worker would; `kinds` picks some."""

    def run(*kinds):
        waiting = Job.objects.filter(state=Job.State.QUEUED).order_by("created_at")
        while job := (waiting.filter(kind__in=kinds) if kinds else waiting).first():
            run_job(job.pk)

    return run


@pytest.fixture
def smtp(settings):
    """A real mail server, which Sage is configured to use."""
    with MailServer() as mail_server:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", mail_server.port
        settings.EMAIL_USE_TLS = False
        settings.DEFAULT_FROM_EMAIL = "Sage <sage@example.org>"
        yield mail_server


@pytest.fixture
def webhook(settings):
    """A receiver of webhook calls, at a private address that the operator has allowed."""
    with Receiver() as receiver:
        settings.SAGE_PRIVATE_ENDPOINTS = [receiver.host]
        yield receiver


@pytest.fixture
def bot_servers(settings):
    """By name, at private addresses that the operator has allowed."""
    with ExitStack() as stack:
        answers = (bots.careful, bots.bland, bots.ignoring)
        servers = {each.__name__: stack.enter_context(bots.BotServer(each)) for each in answers}
        settings.SAGE_PRIVATE_ENDPOINTS = [server.host for server in servers.values()]
        yield servers


@pytest.fixture
def register_bot(bot_servers, researcher, client_for):
    """Fills in the form for one of those, and gives the response."""

    def register(name, url="/bots/new/", /, **changes):
        form = {"scheme": name, "provider": "other", "name": f"{name}-v1", "key": bots.KEY}
        return client_for(researcher).post(url, form | {"url": bot_servers[name].url} | changes)

    return register


@pytest.fixture
def deliver(db):
    """Sends the mail and calls the webhooks that are due, as a worker would."""

    def send():
        for channel in Delivery.Channel:
            send_due(channel)

    return send


@pytest.fixture
def install_model(monkeypatch):
    """Puts a model in the place of every local chat model, and gives it back."""

    def install(model):
        monkeypatch.setattr("counseling.backends._local", lambda name: model)
        return model

    return install


@pytest.fixture
def scripted(install_model, monkeypatch, settings):
    """Puts stand-ins in the place of every model, uses no policy, and gives the chat model."""
    settings.SAGE_POLICY = "random"
    monkeypatch.setattr("counseling.backends.goal_scorer", lambda *args: ScriptedScorer())
    monkeypatch.setattr("counseling.engine.needs._read", lambda texts: [None] * len(texts))
    monkeypatch.setattr("counseling.engine.screening._screen", scripted_screen)
    return install_model(ScriptedModel())


@pytest.fixture
def embedder(monkeypatch):
    """A stand-in for the sentence embedder too, for policies and retrieval."""
    monkeypatch.setattr("counseling.language.embeddings.Embedder.embed", scripted_embeddings)
    monkeypatch.setattr(retrieval, "_embedded", retrieval._embedded.__wrapped__)  # or it is cached


@pytest.fixture
def server(transactional_db):
    """The address of the real ASGI application, served from a thread of this process."""
    from sage_web.asgi import application

    config = uvicorn.Config(application, lifespan="off", log_config=None, access_log=False)
    running = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=running.run, args=[[listener]])
        thread.start()
        while not running.started and thread.is_alive():
            time.sleep(0.01)
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        running.should_exit = True
        thread.join()
    for responder in threading.enumerate():
        if responder.name == "responder":
            responder.join()


@pytest.fixture
def ecas_model(scripted, install_model, monkeypatch):
    """As `scripted`, with a chat model that can also fill in a schema."""
    monkeypatch.setattr("counseling.language.embeddings.Embedder.embed", WordEmbedder.embed)
    return install_model(SchemaModel())


@pytest.fixture
def ecas_client(ecas_model, researcher):
    [client] = import_clients(actor=researcher, people=[made_up()])
    return client
