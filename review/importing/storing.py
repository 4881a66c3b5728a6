"""Turns transcripts into sessions. The upload's job, the command and a study's import use it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from counseling.dialogues import store_turns, to_session
from counseling.engine.dialogue import Dialogue
from counseling.engine.utterances import Note, Utterance
from counseling.models import Session, Turn
from counseling.tasks import queue_screening
from review.annotating.actions import import_annotations
from review.cases.filing import file_new
from review.importing.duplicates import fingerprint
from review.models.annotations import Annotation
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission

LABEL = 200  # characters that the database keeps of a name or a code


@dataclass(frozen=True)
class IncomingSession:
    """A session to store, with the fingerprint of its text before any de-identification."""

    transcript: Dialogue
    fingerprint: str
    therapist: UUID | None = None


def possible_therapists(member: Membership) -> QuerySet[Membership]:
    """Who can be named as therapist, which shows them the session and adds it to their trend."""
    team = Membership.objects.who_can(Permission.VIEW_SESSIONS).filter(team_id=member.team_id)
    if member.can(Permission.VIEW_TEAM_SESSIONS):
        return team
    return team.filter(Q(pk=member.pk) | Q(pk__in=member.trainees.all()))


def store_transcripts(*, actor: Membership, transcripts: Sequence[Dialogue]) -> list[Session]:
    return store(actor=actor, incoming=[IncomingSession(t, fingerprint(t)) for t in transcripts])


@transaction.atomic
def store(*, actor: Membership, incoming: Sequence[IncomingSession]) -> list[Session]:
    """Stores the sessions, in this order, and queues their screening for risk."""
    actor.require(Permission.IMPORT)
    allowed = {None, *possible_therapists(actor).values_list("pk", flat=True)}
    if any(arriving.therapist not in allowed for arriving in incoming):
        raise PermissionDenied
    labels = {_session(actor, each): each.transcript.case_label[:LABEL] for each in incoming}
    file_new(labels)
    sessions = Session.objects.bulk_create(list(labels))
    spoken = [list(map(_to_screen_again, arriving.transcript.turns)) for arriving in incoming]
    turns = store_turns((session, 0, said) for session, said in zip(sessions, spoken, strict=True))
    annotations = [
        row
        for turn, utterance in zip(turns, chain(*spoken), strict=True)
        for row in _annotations(turn, utterance.annotations)
    ]
    import_annotations(actor=actor, annotations=annotations)
    audit.record_each(actor, "session.import", sessions)
    if sessions:
        queue_screening(actor=actor, sessions=sessions)
    return sessions


def _session(actor: Membership, arriving: IncomingSession) -> Session:
    return to_session(
        arriving.transcript,
        team_id=actor.team_id,
        owner=actor,
        therapist_id=arriving.therapist,
        source=Session.Source.IMPORTED,
        fingerprint=arriving.fingerprint,
        client_key="",  # with one it would be no upload, and open to the whole team
    )


def _to_screen_again(turn: Utterance) -> Utterance:
    """Drops a file's "nothing found", which would never be screened again and could hide a risk."""
    if turn.screening and not turn.screening.risks:
        return replace(turn, screening=replace(turn.screening, risk_scorer=""))
    return turn


def _annotations(
    turn: Turn, notes: Sequence[Note], parent: Annotation | None = None
) -> Iterator[Annotation]:
    for note in notes:
        start, end = note.span or (None, None)
        annotation = Annotation(
            turn=turn,
            parent=parent,
            kind=note.kind,
            start=start,
            end=end,
            text=note.text,
            code_set=note.code_set[:LABEL],
            code=note.code[:LABEL],
            coder=note.coder[:LABEL],
            from_suggestion=note.from_suggestion,
            created_at=note.written_at or timezone.now(),
        )
        yield annotation
        yield from _annotations(turn, note.replies, annotation)
