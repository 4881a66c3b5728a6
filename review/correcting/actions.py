"""Writes to a transcript: what the editor saves, a change of speakers, and taking one back."""

from collections.abc import Mapping
from dataclasses import dataclass
from uuid import UUID

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import BigIntegerField

from counseling.models import Session, Turn
from review.correcting import rules
from review.correcting.editor import Editor, editing, voice_of, within_limit
from review.correcting.following import REDACTED_SINCE, Since
from review.models.corrections import Correction, Revision, Voice
from review.transcripts.merging import carry_over, locate
from review.transcripts.steps import gap_between
from review.transcripts.words import normalize, tidy
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.locks import lock

CHANGED_SINCE = "Someone has just changed this turn. Look at it again."
SPEAKERS_CHANGED = "The speakers have been changed since this page was opened. Look at them again."
NO_WAY_BACK = "Those turns have been changed again since. Put them right in the editor."

Kind = Correction.Kind


@dataclass(frozen=True)
class Save:
    """What a page at one revision did to a turn: any typing, then at most one step.

    `turn` is its id or, until the page knows that, the id of the save that split it off.
    """

    id: UUID
    revision: int
    turn: int | UUID
    typed: tuple[str, str] | None = None  # its text before and after
    step: str = ""  # "split", "join" (to the turn before), "remove" or "speaker"
    before: str = ""  # its text on each side of a split, or all that is removed
    after: str = ""
    voice: Voice | None = None


@dataclass(frozen=True)
class Outcome:
    made: int | None = None  # the id of the turn that follows a split
    theirs: str = ""  # what someone else had made of the words that were typed over


@transaction.atomic
def correct_turn(*, actor: Membership, session: Session, save: Save) -> Outcome:
    """Applies a save. One that arrived before changes nothing, nor does a step already taken."""
    lock(session)
    if not rules.may_correct(actor, session):
        raise PermissionDenied
    if earlier := Revision.objects.filter(pk=save.id).first():
        return Outcome(earlier.made if earlier.session_id == session.pk else None)
    since, turn_id = Since.revision(session, save.revision), _turn_id(session, save.turn)
    with editing(actor, session, save.id) as editor:
        typed = None if save.step == "remove" else save.typed  # it goes whole, not letter by letter
        theirs = _reword(editor, since, turn_id, *typed) if typed else ""
        if theirs and since.has_redaction:  # keeping both wordings could bring the name back
            raise ValidationError(REDACTED_SINCE)
        _take_step(editor, since, turn_id, save)
    # One row for a sitting. The history has each change.
    audit.record_reading(actor, "session.correct", [session])
    return Outcome(editor.revision.made, theirs)


def change_voices(
    *, actor: Membership, session: Session, revision: int, voices: Mapping[Voice, Voice]
) -> int:
    """Changes all turns of each voice at once, so two can swap. Returns how many were settled."""
    with editing(actor, session) as editor:
        if have_voices_changed(session, revision):
            raise ValidationError(SPEAKERS_CHANGED)
        chosen = {turn: voices.get(voice_of(turn), voice_of(turn)) for turn in session.turns.all()}
        changed = {turn: voice for turn, voice in chosen.items() if voice != voice_of(turn)}
        settled = [turn for turn in changed if turn.pk in editor.settled]
        editor.recast({turn: voice for turn, voice in changed.items() if turn not in settled})
        audit.record(actor, "session.correct", session)
    return len(settled)


def have_voices_changed(session: Session, revision: int) -> bool:
    return session.corrections.filter(revision__gt=revision).exclude(kind=Kind.WORDS).exists()


def put_back(*, actor: Membership, correction: Correction) -> None:
    """Takes back one correction by making another. Those made since then stay."""
    session = correction.session
    with editing(actor, session) as editor:
        correction.refresh_from_db()
        if correction.kind == Kind.REDACTION or correction.undone_by.exists():
            raise ValidationError("That cannot be taken back, or has been already.")
        editor.undoes = correction
        if correction.kind in (Kind.SPEAKER, Kind.VOICES):
            _put_back_voices(editor, correction)
        else:
            _put_back_turns(editor, Since.revision(session, correction.revision), correction)
        if not correction.undone_by.exists():
            raise ValidationError(NO_WAY_BACK)
        audit.record(actor, "session.put_back", session)


def _turn_id(session: Session, key: int | UUID) -> int:
    if isinstance(key, int):
        return min(key, BigIntegerField.MAX_BIGINT)
    if made := session.revisions.filter(pk=key).values_list("made", flat=True).first():
        return made
    raise ValidationError("The split that was to make this turn could not be saved.")


def _turns_for(editor: Editor, since: Since, turn_id: int, seen: str) -> list[Turn]:
    """The turn itself if it reads as the page saw it, or else all that now hold its words."""
    turns = list(editor.session.turns.filter(pk__in=since.kin(turn_id)))
    if not turns:
        raise ValidationError("The session has no such turn.")
    return [turn for turn in turns if (turn.pk, turn.text) == (turn_id, seen)] or turns


def _reword(editor: Editor, since: Since, turn_id: int, seen: str, typed: str) -> str:
    """Stores typing. Returns what someone else had made of the same words, if anything."""
    seen, typed = within_limit(tidy(seen)), within_limit(tidy(typed))
    turns = _turns_for(editor, since, turn_id, seen)
    texts = [turn.text for turn in turns]
    carried = carry_over(seen, typed, texts)
    for turn, text in zip(turns, carried.texts, strict=True):
        editor.reword(turn, text)
    return " ".join(texts) if carried.clashed else ""


def _take_step(editor: Editor, since: Since, turn_id: int, save: Save) -> None:
    turns = editor.session.turns
    turn = turns.filter(pk=turn_id).first()  # None once it is joined to another
    match save.step:
        case "split":
            before, after = normalize(save.before).lstrip(), normalize(save.after).rstrip()
            whole, offset = _split_point(editor, since, turn_id, before + after, len(before))
            second = editor.split(whole, offset)
            if second is None:  # someone has split it there already
                second = turns.filter(position=whole.position + (offset > 0)).first()
            editor.revision.made = second.pk if second else None
        case "join" if turn and turn.position > 1:
            editor.join(turns.get(position=turn.position - 1), turn)
        case "remove" if turn:
            if tidy(turn.text) != tidy(save.typed[0] if save.typed else save.before):
                raise ValidationError(CHANGED_SINCE)
            editor.remove(turn)
        case "speaker" if save.voice:
            if turn is None:
                raise ValidationError(CHANGED_SINCE)
            label = save.voice.speaker
            if label and since.has_redaction and not turns.filter(speaker=label).exists():
                raise ValidationError(REDACTED_SINCE)
            editor.recast({turn: save.voice})


def _split_point(
    editor: Editor, since: Since, turn_id: int, seen: str, offset: int
) -> tuple[Turn, int]:
    if not 0 < offset < len(within_limit(seen)):
        raise ValidationError("A split needs words on both sides.")
    turns = _turns_for(editor, since, turn_id, seen)
    index, offset = locate(seen, offset, [turn.text for turn in turns])
    return turns[index], offset


def _put_back_voices(editor: Editor, correction: Correction) -> None:
    """Undoes a change of voices. A turn whose speaker has been changed again keeps that one."""
    turns = editor.session.turns.in_bulk()
    editor.recast(
        {
            turn: Voice(old["role"], old["speaker"])
            for old, new in zip(correction.before, correction.after, strict=True)
            if (turn := turns.get(old["id"])) and voice_of(turn) == (new["role"], new["speaker"])
        }
    )


def _put_back_turns(editor: Editor, since: Since, correction: Correction) -> None:
    """Joins what was split, restores the words, and then splits what was joined."""
    before, after = correction.before, correction.after
    turn_id = after[0]["id"]
    if len(after) == 2:
        halves = list(editor.session.turns.filter(pk__in=[half["id"] for half in after]))
        if len(halves) != 2 or halves[1].position != halves[0].position + 1:
            raise ValidationError(NO_WAY_BACK)
        editor.join(*halves)
    earlier, later = (_joined([turn["text"] for turn in turns]) for turns in (before, after))
    if _reword(editor, since, turn_id, later, earlier):
        raise ValidationError(NO_WAY_BACK)
    if len(before) == 2:
        editor.split(*_split_point(editor, since, turn_id, earlier, len(before[0]["text"])), before)


def _joined(texts: list[str]) -> str:
    return gap_between(texts[0], texts[-1]).join(texts)
