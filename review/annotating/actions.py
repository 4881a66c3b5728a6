"""Writes to annotations."""

from collections.abc import Sequence
from uuid import UUID

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from counseling.models import Session, Turn
from review.annotating.forms import Span, WordsForm
from review.annotating.notices import tell_of_note
from review.models.annotations import Annotation
from review.models.instruments import Instrument
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.drafts import Changes, Merged, merge
from sage_web.locks import lock
from sage_web.saving import checked

EMPTIED = " "  # the draft of a posted note whose box has been cleared, to be written afresh


@transaction.atomic
def revise_note(
    *,
    actor: Membership,
    turn: Turn,
    note_id: UUID,
    kind: str,
    span: Span,
    parent_id: UUID | None,
    changes: Changes,
    action: str = "",
) -> Merged:
    """Merges a change to the `text` in a note's box: its draft, or else its posted words.

    The result stays a draft unless `action` is "post" and nothing clashed. Any action closes the
    box, and so ends an edit that was left empty.
    """
    lock(turn)
    note = turn.annotations.filter(pk=note_id, author=actor).first() or Annotation()
    merged = merge({"text": note.draft or note.text}, changes)
    words = checked(WordsForm(merged.data))["text"]
    posting = action == "post" and not merged.clashes
    draft = "" if posting or words == note.text else words or ("" if action else EMPTIED)
    write_note(
        actor=actor,
        turn=turn,
        note_id=note_id,
        kind=kind,
        span=span,
        parent_id=parent_id,
        text=words if posting else None,
        draft=draft,
    )
    return merged


@transaction.atomic
def write_note(
    *,
    actor: Membership,
    turn: Turn,
    note_id: UUID,
    kind: str = Annotation.Kind.COMMENT,
    span: Span = None,
    parent_id: UUID | None = None,
    text: str | None,
    draft: str = "",
) -> None:
    """Posts, edits or (with an empty `text`) removes a note; None leaves the posted text alone.

    The browser picks `note_id`, so a request that is sent twice makes one note.
    """
    _require_annotator(actor, turn)
    lock(turn)
    note = Annotation.objects.select_for_update().filter(pk=note_id).first()
    if note is None:
        note = _place(Annotation(pk=note_id, turn=turn, author=actor, kind=kind), span)
        note.parent = _thread(actor, turn, parent_id) if parent_id else None
    if note.author != actor or note.turn_id != turn.pk or note.kind == Annotation.Kind.CODE:
        raise PermissionDenied
    verb = ""
    if text is not None and text != note.text:
        verb = _post(note, text) if text else _remove(note)
        audit.record(actor, f"annotation.{verb}", note, session=str(turn.session_id))
    note.draft = draft
    note.save()
    if verb == "create":
        tell_of_note(note)
    if not (note.text or note.draft or note.released_to_id or note.replies.exists()):
        note.delete()


@transaction.atomic
def set_code(
    *,
    actor: Membership,
    turn: Turn,
    instrument: Instrument,
    label: str,
    span: Span = None,
    on: bool = True,
    from_suggestion: bool = False,
) -> None:
    """Gives the code or takes it back. Doing either twice is the same as doing it once."""
    _require_annotator(actor, turn)
    if instrument.team_id != actor.team_id:
        raise PermissionDenied
    roles = {code.label: code.role for code in instrument.definition.codes}
    if label not in roles:
        raise ValidationError(f"{instrument} has no such code.")
    if roles[label] not in ("any", turn.role):
        raise ValidationError(f"“{label}” is for the {roles[label]}'s turns.")
    fields = {"turn": turn, "author": actor, "instrument": instrument, "code": label}
    code = _place(Annotation(kind=Annotation.Kind.CODE, code_set=str(instrument), **fields), span)
    lock(turn)
    given = Annotation.objects.filter(start=code.start, end=code.end, **fields).first()
    if on == bool(given and not given.removed_at):
        return
    code = given or code
    code.removed_at = None if on else timezone.now()
    code.from_suggestion = from_suggestion if on else code.from_suggestion
    code.save()
    verb = "remove" if not on else "restore" if given else "create"
    audit.record(actor, f"annotation.{verb}", code, session=str(turn.session_id))
    if not (on or code.released_to_id):
        code.delete()


@transaction.atomic
def import_annotations(*, actor: Membership, annotations: Sequence[Annotation]) -> None:
    """Stores unsaved annotations that came with the actor's import, under their coders' labels."""
    actor.require(Permission.IMPORT)
    sessions = {annotation.turn.session_id for annotation in annotations}
    if any(annotation.author_id for annotation in annotations) or sessions - set(
        Session.objects.filter(owner=actor).values_list("pk", flat=True)
    ):
        raise PermissionDenied
    Annotation.objects.bulk_create((_place(a, a.span) for a in annotations), batch_size=1000)
    if annotations:
        audit.record(actor, "annotation.import", actor.team, count=len(annotations))


def _require_annotator(actor: Membership, turn: Turn) -> None:
    actor.require(Permission.ANNOTATE)
    if not Session.objects.visible_to(actor).filter(pk=turn.session_id).exists():
        raise PermissionDenied


def _place(annotation: Annotation, span: Span) -> Annotation:
    if span and not 0 <= span[0] < span[1] <= len(annotation.turn.text):
        raise ValidationError(f"The selected words are not in turn {annotation.turn.position}.")
    annotation.start, annotation.end = span or (None, None)
    return annotation


def _post(note: Annotation, text: str) -> str:
    """Puts the words in place, and says whether that creates, edits or restores the note."""
    verb = "restore" if note.removed_at else "edit" if note.text else "create"
    if verb == "create":
        note.created_at, note.released_to_id = timezone.now(), _listener(note)
    elif verb == "edit" or note.draft:
        note.edited_at = timezone.now()
    note.text, note.removed_at = text, None
    return verb


def _remove(note: Annotation) -> str:
    note.text, note.removed_at = "", timezone.now()
    return "remove"


def _listener(reply: Annotation) -> UUID | None:
    """Who is already in the conversation that a reply continues, and so needs no release."""
    if reply.parent is None:
        return None
    earlier = [reply.parent, *reply.parent.replies.filter(author=reply.author)]
    return next((note.released_to_id for note in earlier if note.is_released), None)


def _thread(actor: Membership, turn: Turn, parent_id: UUID) -> Annotation:
    """The note to reply to. Whoever reads it, or one of the replies to it, can reply."""
    notes = Annotation.objects.within_reach_of(actor).filter(turn=turn, code="")
    if notes.filter(Q(pk=parent_id, parent=None) | Q(parent=parent_id)).exists():
        return turn.annotations.get(pk=parent_id)
    raise ValidationError("The note that you are replying to has been removed.")
