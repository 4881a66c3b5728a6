"""Fills a Sage install with a team, sessions and a study, through Sage's own actions."""

from collections.abc import Sequence
from functools import cache
from random import Random

from django.contrib.auth.hashers import make_password
from django.core.management import call_command
from django.db import transaction
from django.utils import timezone

from benchmarks.review.corpus import INSTRUMENT
from benchmarks.review.load import draw_answers
from benchmarks.review.tools import PASSWORD
from counseling.dialogues import screening_scores
from counseling.engine.scoring.risk import Risk
from counseling.engine.screening import Screening, screen_versions
from counseling.models import Score, Session, Turn
from review.coders.skills import SKILLS
from review.instruments.actions import save_instrument
from review.models.studies import Assignment, Part, Rating, Study
from review.models.suggestions import Suggestion
from review.studies.actions import drafting
from sage_web.accounts.models import Membership, Team, User
from sage_web.accounts.roles import Role
from sage_web.jobs.actions import cancel_job
from sage_web.jobs.models import Job

_password_hash = cache(make_password)


def add_member(team: Team, name: str, *roles: Role) -> Membership:
    user = User.objects.create(username=name, name=name, password=_password_hash(PASSWORD))
    member = Membership(team=team, user=user)
    member.set_roles(roles)
    member.save()
    return member


def install(names: Sequence[str]) -> list[Membership]:
    """A new database with one team: a researcher, and then experts."""
    call_command("migrate", verbosity=0)
    team = Team.objects.create(name="Benchmark")
    lead = add_member(team, names[0], Role.RESEARCHER)
    return [lead, *(add_member(team, name, Role.EXPERT) for name in names[1:])]


@transaction.atomic
def stand_in_for_models(lead: Membership) -> None:
    """Stores as many scores and suggestions as the models would, so that none runs meanwhile."""
    for job in Job.objects.all().unfinished():
        cancel_job(actor=lead, job=job)
    calm, flagged = (Screening(risks, 0.3, *screen_versions()) for risks in [(), (Risk.MEDICAL,)])
    turns = Turn.objects.screenable().filter(scores=None).only("pk")
    Score.objects.bulk_create(
        score
        for number, turn in enumerate(turns, start=1)
        for score in screening_scores(turn, calm if number % 500 else flagged)
    )
    codes = {"counselor": "Open question", "client": "Neutral talk"}
    Suggestion.objects.bulk_create(
        Suggestion(turn_id=pk, code_set=SKILLS, code=codes.get(role, ""), confidence=0.5)
        for pk, role in Turn.objects.filter(suggestions=None).values_list("pk", "role")
    )


def open_study(
    lead: Membership,
    sessions: Sequence[Session],
    raters: Sequence[Membership],
    raters_per_item: int | None = None,
) -> Study:
    """Whole sessions, rated on the benchmark's questions: by default each by everyone."""
    study = drafting.create_study(
        actor=lead, title="Benchmark", preset="own", sessions=sessions, raters=raters
    )
    instrument = save_instrument(actor=lead, definition=INSTRUMENT)
    part = Part(study=study, instrument=instrument, raters_per_item=raters_per_item)
    drafting.save_part(actor=lead, part=part)
    drafting.open_study(actor=lead, study=study)
    return study


@transaction.atomic
def rate_everything(study: Study, members: Sequence[Membership]) -> None:
    """In bulk, with random answers."""
    rng, now = Random(1), timezone.now()
    duties = Assignment.objects.filter(rater__study=study, rater__member__in=members)
    Rating.objects.bulk_create(
        Rating(assignment_id=pk, answers=draw_answers(rng), submitted_at=now)
        for pk in duties.values_list("pk", flat=True)
    )
    duties.update(submissions=1)
    study.raters.recount()
