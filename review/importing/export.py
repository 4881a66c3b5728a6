"""Stored sessions as the JSON lines that the import reads back."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, cast

from django.db import transaction
from django.db.models import QuerySet

from counseling.dialogues import load_turns, to_dialogue
from counseling.engine.utterances import Note, NoteKind
from counseling.models import Session, Turn
from review.annotating.threads import gather_threads
from review.models.annotations import Annotation
from review.transcripts.lines import to_line
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission

_BATCH = 200


def export_sessions(*, actor: Membership, sessions: QuerySet[Session]) -> str:
    """Exports sessions as JSON lines. The audit rows come last, so that reading holds no lock."""
    actor.require(Permission.EXPORT)
    exported, lines = [], []
    for session, line in session_lines(actor, sessions):
        exported.append(session)
        lines.append(json.dumps(line, ensure_ascii=False) + "\n")
    with transaction.atomic():
        audit.record_each(actor, "session.export", exported)
    return "".join(lines)


def session_lines(
    viewer: Membership, sessions: QuerySet[Session], *, annotations: bool = True
) -> Iterator[tuple[Session, dict[str, Any]]]:
    """Those of the sessions that the viewer may read, with the annotations that they may read."""
    readable = list(
        sessions.filter(pk__in=Session.objects.visible_to(viewer)).select_related("case")
    )
    for start in range(0, len(readable), _BATCH):
        batch = readable[start : start + _BATCH]
        notes = _notes(viewer, batch) if annotations else {}
        spoken = defaultdict(list)
        for turn, said in load_turns(Turn.objects.current().filter(session__in=batch)).items():
            noted = replace(said, annotations=tuple(notes[turn.pk])) if turn.pk in notes else said
            spoken[turn.session_id].append(noted)
        for session in batch:
            yield session, to_line(to_dialogue(session, spoken[session.pk]))


def _notes(viewer: Membership, sessions: list[Session]) -> dict[int, list[Note]]:
    """Annotations by turn. A removed note stays, without its words, while it holds replies."""
    reachable = Annotation.objects.within_reach_of(viewer).filter(turn__session__in=sessions)
    rows = reachable.select_related("author__user").order_by("created_at")
    notes = defaultdict(list)
    threads = {thread.first.pk: thread for thread in gather_threads(rows)}
    for row in rows:
        if row.code:
            notes[row.turn_id].append(_note(row, []))
        elif thread := threads.get(row.pk):
            replies = [_note(reply, []) for reply in thread.replies]
            notes[row.turn_id] += [_note(thread.note, replies)] if thread.note else replies
    return notes


def _note(row: Annotation, replies: list[Note]) -> Note:
    return Note(
        cast(NoteKind, row.kind),
        coder=str(row.author or row.coder),
        code_set=row.code_set,
        code=row.code,
        text=row.text,
        span=row.span,
        written_at=row.created_at,
        replies=tuple(replies),
        from_suggestion=row.from_suggestion,
    )
