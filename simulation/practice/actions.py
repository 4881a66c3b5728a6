"""Setting exercises, practising, and handing in a formulation."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils import timezone

from counseling.backends import model_for
from counseling.models import Chat, Session
from counseling.models.team_models import ModelRole
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.drafts import Changes, Merged, merge
from sage_web.locks import lock
from sage_web.notifications.telling import notify
from sage_web.saving import checked
from simulation.models import ClientVersion, Exercise, Practice, Reveal
from simulation.practice import notices, partner
from simulation.practice.forms import FormulationForm
from simulation.practice.reads import exercises_not_begun, supervisors_of


@transaction.atomic
def set_exercise(
    *,
    actor: Membership,
    version: ClientVersion,
    trainees: Sequence[Membership],
    manner: str,
    instructions: str,
) -> Exercise:
    actor.require(Permission.SUPERVISE)
    if version.client.team_id != actor.team_id or set(trainees) - set(actor.trainees.all()):
        raise PermissionDenied
    exercise = Exercise.objects.create(
        supervisor=actor, version=version, manner=manner, instructions=instructions
    )
    exercise.trainees.set(trainees)
    notify(notices.exercises, to=trainees, about=exercise, sender=actor)
    audit.record(actor, "exercise.create", exercise, trainees=len(trainees))
    return exercise


@transaction.atomic
def withdraw_exercise(*, actor: Membership, exercise: Exercise) -> None:
    """Withdraws an exercise. Sessions that were begun for it stay, as their trainees' practice."""
    actor.require(Permission.SUPERVISE)
    if exercise.supervisor != actor:
        raise PermissionDenied
    audit.record(actor, "exercise.withdraw", exercise)
    exercise.delete()


@transaction.atomic
def begin_exercise(*, actor: Membership, exercise: Exercise) -> Practice:
    """Gives the trainee's one practice for it, which is started if need be."""
    if not exercise.trainees.contains(actor):
        raise PermissionDenied
    lock(actor)
    begun = exercise.practices.filter(session__owner=actor).first()
    return begun or _start(actor, exercise.version, exercise.manner, exercise)


@transaction.atomic
def start_practice(*, actor: Membership, version: ClientVersion, manner: str) -> Practice:
    """Starts a practice, or the waiting exercise with that client, which a debrief would spoil."""
    if exercise := exercises_not_begun(actor).filter(version__client=version.client).last():
        return begin_exercise(actor=actor, exercise=exercise)
    return _start(actor, version, manner, None)


def _start(
    actor: Membership, version: ClientVersion, manner: str, exercise: Exercise | None
) -> Practice:
    actor.require(Permission.CHAT)
    if version.client.team_id != actor.team_id:
        raise PermissionDenied
    session = Session.objects.create(
        team=actor.team,
        owner=actor,
        therapist=actor,
        source=Session.Source.CHAT,
        title=f"Practice with {version.client}",
        context=version.referral,
        scheme="practice",
        model=model_for(actor.team, ModelRole.CLIENT).name,
        client_label=version.client.label,
        client_key=f"{version.pk}:{manner}",
        seed=secrets.randbits(31),
        in_progress=True,
    )
    Chat.objects.create(session=session, partner=partner.NAME)
    audit.record(actor, "practice.start", session)
    return Practice.objects.create(session=session, version=version, exercise=exercise)


def save_formulation(*, actor: Membership, practice: Practice, changes: Changes) -> Merged:
    with _as_trainee(actor, practice) as locked:
        merged = merge(locked.formulation, changes)
        if merged.fields != locked.formulation:
            _require_open(locked)
            locked.formulation = checked(FormulationForm(merged.data))
            audit.record(actor, "practice.formulate", practice.session)
    return merged


def hand_in(*, actor: Membership, practice: Practice) -> None:
    """Hands in a formulation for good, since the trainee then sees the client's beliefs."""
    with _as_trainee(actor, practice) as locked:
        if locked.formulated_at:
            return
        _require_open(locked)
        if not any(locked.formulation.values()):
            raise ValidationError("Write something under at least one heading.")
        locked.formulated_at = timezone.now()
        first = {"at": locked.formulated_at}
        Reveal.objects.get_or_create(first, trainee=actor, client=locked.version.client)
        audit.record(actor, "practice.hand_in", practice.session)


def _require_open(practice: Practice) -> None:
    if practice.session.in_progress:
        raise ValidationError("End the session first.")
    if practice.formulated_at:
        raise ValidationError("This formulation has been handed in.")


def send_to_supervisor(*, actor: Membership, practice: Practice) -> None:
    with _as_trainee(actor, practice) as locked:
        if not locked.formulated_at:
            raise ValidationError("Hand in your formulation first.")
        if not supervisors_of(actor):
            raise ValidationError("You have no supervisor yet. A researcher can give you one.")
        if not locked.sent_at:
            locked.sent_at = timezone.now()
            notify(notices.sent_debriefs, to=supervisors_of(actor), about=practice, sender=actor)
            audit.record(actor, "practice.send", practice.session)


@transaction.atomic
def mark_read(*, actor: Membership, practice: Practice) -> None:
    theirs = Practice.objects.filter(pk=practice.pk, session__owner__in=actor.trainees.all())
    if theirs.filter(sent_at__isnull=False, read_at=None).update(read_at=timezone.now()):
        audit.record(actor, "practice.read", practice.session)


@contextmanager
def _as_trainee(actor: Membership, practice: Practice) -> Iterator[Practice]:
    if practice.session.owner_id != actor.pk:
        raise PermissionDenied
    with transaction.atomic():
        locked = Practice.objects.select_for_update().get(pk=practice.pk)
        yield locked
        locked.save()
