"""Teaching a coder, and ending one."""

import secrets
from collections import defaultdict

import pydantic
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Count, F, QuerySet
from django.urls import reverse
from django.utils import timezone

from counseling.models import Session, Turn
from review.instruments.catalog import current_instruments
from review.instruments.schema import Definition
from review.models.instruments import Instrument
from review.models.suggestions import LearnedCoder, Suggestion
from review.suggesting.learning import LEAST_SESSIONS, learn_code_set
from review.suggesting.reads import count_coded_sessions, imported_codes
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.jobs.actions import start_job
from sage_web.locks import lock


@transaction.atomic
def teach_coder(*, actor: Membership, instrument: Instrument) -> None:
    """Starts learning from the codes that the actor can read. An earlier model works meanwhile."""
    actor.require(Permission.TEACH_CODERS)
    if instrument.team_id != actor.team_id:
        raise PermissionDenied
    lock(actor.team)
    if count_coded_sessions(actor, instrument) < LEAST_SESSIONS:
        raise ValidationError(f"Code at least {LEAST_SESSIONS} sessions with {instrument} first.")
    coder, _ = actor.team.coders.get_or_create(code_set=instrument.slug)
    if coder.job and coder.job.is_unfinished:
        return
    label, page = f"Learning {instrument.title}", reverse("review:coders")
    coder.job = start_job(learn_code_set, actor=actor, label=label, result_url=page)
    coder.save(update_fields=["job"])
    audit.record(actor, "coder.teach", coder, code_set=instrument.title)


@transaction.atomic
def teach_imported_set(*, actor: Membership, name: str) -> None:
    """Teaches a file's column of codes, first making it an instrument that people can code with."""
    actor.require(Permission.TEACH_CODERS)
    lock(actor.team)
    instrument = current_instruments(actor.team).filter(title=name).first()
    teach_coder(actor=actor, instrument=instrument or _instrument_of(actor, name))


def _instrument_of(actor: Membership, name: str) -> Instrument:
    roles = defaultdict(set)
    for code, role in imported_codes(actor).filter(code_set=name).values_list("code", "turn__role"):
        roles[code].add(role)
    seats = ({Turn.Role.COUNSELOR}, {Turn.Role.CLIENT})
    codes = [
        {"label": code, "role": min(roles[code]) if roles[code] in seats else "any"}
        for code in sorted(roles)
    ]
    slug = f"codes-{secrets.token_hex(4)}"
    try:
        content = Definition.model_validate({"slug": slug, "title": name, "codes": codes})
    except pydantic.ValidationError:
        raise ValidationError(
            "A code set can have up to 100 codes. Their names and its own can have 100 characters."
        ) from None
    instrument = actor.team.instruments.create(
        slug=slug, title=content.title, content=content.model_dump(), author=actor
    )
    audit.record(actor, "instrument.save", instrument, version=1)
    return instrument


@transaction.atomic
def remove_coder(*, actor: Membership, coder: LearnedCoder) -> None:
    """Removes a coder and its suggestions. Those that people accepted are their codes, and stay."""
    actor.require(Permission.TEACH_CODERS)
    if coder.team_id != actor.team_id:
        raise PermissionDenied
    audit.record(actor, "coder.stop", coder, code_set=coder.code_set)
    coder.delete()


def retire_coders(deleted: Session) -> None:
    """Erases whatever was learned from a session that has just been deleted."""
    taught = LearnedCoder.objects.filter(team=deleted.team_id, retired_at=None)
    short = taught.alias(left=Count("sessions")).filter(left__lt=F("session_count"))
    retired: QuerySet[LearnedCoder] = taught.filter(pk__in=list(short.values_list("pk", flat=True)))
    Suggestion.objects.filter(coder__in=retired).delete()
    retired.update(weights=None, accuracy=[], errors={}, retired_at=timezone.now())
