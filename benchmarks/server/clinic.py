"""Fills a deployment's database with a team, and reads back what was stored."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from django.conf import settings
from django.test import Client

from benchmarks.server.people import Chatter, Rater
from counseling.backends import host_for
from counseling.model_settings.actions import set_consent
from counseling.models import Alert, Chat, Session, Turn
from counseling.models.team_models import ModelRole
from review.instruments.catalog import shipped_instrument
from review.models.studies import Assignment, Part
from review.studies.actions import drafting
from sage_web.accounts import actions as accounts
from sage_web.accounts.models import Invitation, Membership, User
from sage_web.jobs.models import Job
from simulation.models import Trial


def found_team() -> Membership:
    lead = _join("lead", accounts.invite_founder())
    set_consent(actor=lead, host=host_for(None, ModelRole.COUNSELOR), allowed=True)
    return lead


def add_members(lead: Membership, role: str, count: int) -> list[Membership]:
    return [_join(f"{role}-{n}", accounts.invite(actor=lead, roles=[role])) for n in range(count)]


def _join(name: str, token: str) -> Membership:
    user, invitation = User(username=name, name=name), Invitation.objects.for_token(token).get()
    return accounts.accept_invitation(user=user, invitation=invitation, team_name="Benchmark")


def login(member: Membership) -> str:
    """The value of the member's session cookie."""
    client = Client()
    client.force_login(member.user, settings.AUTHENTICATION_BACKENDS[-1])
    return client.cookies[settings.SESSION_COOKIE_NAME].value


def open_study(lead: Membership, raters: list[Membership], items: int) -> list[str]:
    """Everyone rates every item. Returns each rater's link to their next one."""
    sessions = Session.objects.bulk_create(
        Session(team=lead.team, owner=lead, source=Session.Source.IMPORTED, title=f"Session {n}")
        for n in range(items)
    )
    Turn.objects.bulk_create(
        Turn(session=session, position=position, role=role, text="Some invented words.")
        for session in sessions
        for position, role in enumerate([Turn.Role.COUNSELOR, Turn.Role.CLIENT] * 5, start=1)
    )
    study = drafting.create_study(
        actor=lead, title="Under load", preset="own", sessions=sessions, raters=raters
    )
    instrument = shipped_instrument(lead.team, "deepsage-dialogue")
    drafting.save_part(actor=lead, part=Part(study=study, instrument=instrument))
    drafting.open_study(actor=lead, study=study)
    return [f"/studies/mine/{study.raters.get(member=rater).pk}/next/" for rater in raters]


def job_states() -> dict[str, str]:
    return dict(Job.objects.filter(main_job=None).values_list("kind", "state"))


def simulated_turns() -> int:
    return Turn.objects.filter(session__source=Session.Source.SIMULATED).count()


def problems(raters: Iterable[Rater], chatters: Iterable[Chatter], exchanges: int) -> Iterator[str]:
    """Each way in which the database differs from what people were told."""
    for rater in raters:
        for pk, answers in rater.acknowledged.items():
            stored = Assignment.objects.filter(pk=pk).values_list("submissions", "rating__answers")
            if list(stored) != [(1, answers)]:
                yield f"The rating of {pk} is lost, changed or doubled."
    for chatter in chatters:
        for message_id, text in chatter.acknowledged.items():
            if list(Turn.objects.filter(message_id=message_id).values_list("text")) != [(text,)]:
                yield f"Message {message_id} is lost, changed or doubled."
    for chat in Chat.objects.all():
        roles = chat.session.turns.filter(aside=False).values_list("role", flat=True)
        if chat.pending or chat.error or any(one == other for one, other in pairwise(roles)):
            yield f"{chat} has a missing or doubled reply."
        if chat.session.turns.filter(role=Turn.Role.CLIENT).exclude(scores__kind="risk").exists():
            yield f"{chat} has a message that was never screened."
    for trial in Trial.objects.all():
        roles = trial.session.turns.values_list("role", flat=True)
        if trial.session.in_progress or list(roles) != ["counselor", "client"] * exchanges:
            yield f"{trial} is unfinished, or has a missing or doubled turn."
    yield from (
        f"The {kind} job is {state}." for kind, state in job_states().items() if state != "done"
    )


def alert_delays() -> list[float]:
    """In seconds, from each message's storing to its alert's."""
    times = Alert.objects.values_list("created_at", "turn__created_at")
    return [(raised - stored).total_seconds() for raised, stored in times]
