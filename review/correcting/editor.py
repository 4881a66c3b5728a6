"""Changes a session's turns, with all that points into them, and writes the history of that."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from counseling.engine.utterances import Utterance, Word
from counseling.models import Session, Turn
from review.correcting import dependents, rules
from review.correcting.following import STEPS, latest_revision
from review.models.corrections import Correction, Revision, Voice
from review.risks.actions import reopen_false_alarms
from review.transcripts.edits import Edits
from review.transcripts.limits import SESSION_TURNS, TURN_CHARACTERS
from review.transcripts.steps import Join, Reword, Split, Step
from sage_web.accounts.models import Membership
from sage_web.locks import lock

ONE_EDIT = timedelta(minutes=10)  # one person's saves to a turn are one entry until they pause
EMPTY = "A turn cannot be empty. Remove it instead."

_ASIDE = 1_000_000  # past every position
_SPOKEN = ("role", "speaker", "author", "stage", "intention", "transition", "aside", "start", "end")

Snapshot = dict[str, Any]
Kind = Correction.Kind


class Editor:
    """One revision in the making. `editing` gives it out."""

    def __init__(self, actor: Membership, session: Session) -> None:
        self.actor, self.session = actor, session
        self.revision = Revision(session=session, number=latest_revision(session) + 1)
        self.settled = rules.settled_turns(actor, session)
        self.undoes: Correction | None = None  # what its entries take back
        self.steps: list[Step] = []

    def reword(self, turn: Turn, text: str) -> None:
        if text == turn.text:
            return
        self._require_open(turn)
        before, entry = _snapshot(turn), self._entry_to_continue(turn)
        self._rewrite(turn, Edits.between(turn.text, text), quoting=True)
        reopen_false_alarms(self.actor, turn)
        if entry:
            entry.after, entry.revision = [_snapshot(turn)], self.revision.number
            entry.save()
        else:
            self.log(Kind.WORDS, [before], [_snapshot(turn)])

    def erase(self, turn: Turn, edits: Edits) -> None:
        """Changes words, and keeps the old ones neither in the history nor with annotations."""
        self._rewrite(turn, edits, quoting=False)

    def split(self, turn: Turn, offset: int, halves: Sequence[Snapshot] = ()) -> Turn | None:
        """Returns the new turn, or None where one side would have no words.

        `halves` are the turns that it was joined from, whose speakers, times and fields return.
        """
        if (step := Split.at(turn.position, turn.text, offset)) is None:
            return None
        self._require_open(turn)
        if self.session.turns.count() >= SESSION_TURNS:
            raise ValidationError(f"A session has at most {SESSION_TURNS:,} turns.")
        before, whole = _places(turn), _snapshot(turn)
        second = Turn(session=self.session, position=turn.position + 1, **_spoken_columns(whole))
        turn.transition = ""  # which comes after the last of its words
        for half, spoken in zip((turn, second), step.apply(_spoken(turn)), strict=True):
            _put(half, spoken)
        for half, earlier in zip((turn, second), halves, strict=False):
            vars(half).update(_spoken_columns(earlier), fields=earlier.get("fields", half.fields))
        self._shift(after=turn.position, by=1)
        self._save(turn, second)
        self._move_dependents([step], before, [turn, second])
        dependents.share_findings(turn, second)
        self.revision.links.append([turn.pk, second.pk])
        self.log(Kind.SPLIT, [whole], [_snapshot(turn), _snapshot(second)])
        return second

    def join(self, first: Turn, second: Turn) -> None:
        """Joins two turns into one of the first's speaker."""
        self._require_open(first, second)
        before = _before_merging(first, second)
        first.transition = second.transition or first.transition
        self._merge(first, second, keep=first)
        self.log(Kind.JOIN, before, [_snapshot(first)])

    def remove(self, turn: Turn) -> None:
        """Removes a turn. Its notes, flags and marks go to the one before, or else the next."""
        self._require_open(turn)
        beside = self.session.turns.filter(position__in=[turn.position - 1, turn.position + 1])
        if (neighbour := beside.first()) is None:
            raise ValidationError("This is the session’s only turn.")
        first, second = sorted((turn, neighbour), key=lambda each: each.position)
        before = _before_merging(first, second)
        self._merge(first, second, keep=neighbour, removing=True)
        self.log(Kind.REMOVAL, before, [_snapshot(neighbour)])

    def recast(self, voices: Mapping[Turn, Voice]) -> None:
        """Gives each turn its speaker."""
        turns = [turn for turn, voice in voices.items() if voice != voice_of(turn)]
        self._require_open(*turns)
        before = [_voice_snapshot(turn) for turn in turns]
        for turn in turns:
            turn.role, turn.speaker = voices[turn]
            turn.revision = self.revision.number
        Turn.objects.bulk_update(turns, ["role", "speaker", "revision"], batch_size=200)
        if turns:
            kind = Kind.SPEAKER if len(turns) == 1 else Kind.VOICES
            self.log(kind, before, [_voice_snapshot(turn) for turn in turns])

    def log(
        self, kind: str, before: list[Snapshot], after: list[Snapshot], placeholder: str = ""
    ) -> None:
        self.session.corrections.create(
            revision=self.revision.number,
            kind=kind,
            author=self.actor,
            before=before,
            after=after,
            placeholder=placeholder,
            undoes=self.undoes,
        )

    def _entry_to_continue(self, turn: Turn) -> Correction | None:
        """The history's entry to go on with, since typing saves itself every few letters."""
        if self.undoes or turn.revision is None:
            return None
        recent = self.session.corrections.filter(
            revision=turn.revision, author=self.actor, at__gt=timezone.now() - ONE_EDIT
        )
        last = next((entry for entry in recent if turn.pk in entry.turn_ids), None)
        return last if last and last.kind == Kind.WORDS and not last.undoes_id else None

    def _rewrite(self, turn: Turn, edits: Edits, *, quoting: bool) -> None:
        before, step = _places(turn), Reword.by(turn.position, edits)
        turn.text, turn.words = edits.apply(turn.text), list(edits.words(_spoken(turn).words))
        if not turn.text.strip():
            raise ValidationError(EMPTY)
        self._save(turn)
        self.steps.append(step)
        dependents.move_annotations([step], before, [turn], quoting=quoting)

    def _merge(self, first: Turn, second: Turn, *, keep: Turn, removing: bool = False) -> None:
        """Merges two turns into the one to `keep`. With `removing`, the other's words go."""
        gone = second if keep is first else first
        before, last = _places(first, second), second.position
        steps: list[Step] = []
        if removing:
            steps.append(Reword(gone.position, ((0, len(gone.text), 0),)))
            gone.text = ""
        steps.append(join := Join.of(first.position, first.text, second.text))
        _put(keep, join.apply(_spoken(first), _spoken(second)))
        keep.position = join.position
        self._move_dependents(steps, before, [keep])
        dependents.pass_findings(gone, keep)
        self.revision.links.append([keep.pk, gone.pk])
        gone.delete()
        self._save(keep)
        self._shift(after=last, by=-1)

    def _move_dependents(
        self, steps: list[Step], before: dependents.Before, after: list[Turn]
    ) -> None:
        self.steps += steps
        dependents.move_annotations(steps, before, after)
        dependents.move_evidence(self.session, steps[-1])

    def _shift(self, *, after: int, by: int) -> None:
        """Renumbers later turns in two moves, as no two may share a position even for a moment."""
        turns = self.session.turns
        turns.filter(position__gt=after).update(position=F("position") + _ASIDE)
        turns.filter(position__gt=_ASIDE).update(position=F("position") - _ASIDE + by)

    def _save(self, *turns: Turn) -> None:
        for turn in turns:
            within_limit(turn.text)
            turn.revision = self.revision.number
            turn.save()

    def _require_open(self, *turns: Turn) -> None:
        for turn in turns:
            if turn.pk in self.settled:
                raise PermissionDenied(self.settled[turn.pk])


@contextmanager
def editing(actor: Membership, session: Session, save_id: UUID | None = None) -> Iterator[Editor]:
    """A transaction that makes one revision. Read the turns only inside it."""
    with transaction.atomic():
        lock(session)
        if not rules.may_correct(actor, session):
            raise PermissionDenied
        dependents.keep_rated_text(actor, session)
        editor = Editor(actor, session)
        yield editor
        revision = editor.revision
        revision.pk = save_id or revision.pk
        revision.steps = STEPS.dump_python(editor.steps, mode="json")
        revision.save(force_insert=True)
        dependents.flag_evidence(actor, session, revision.number)
        dependents.rescore(session, revision.number)


def within_limit(text: str) -> str:
    """Returns the text, or refuses it as too long for a turn."""
    if len(text) > TURN_CHARACTERS:
        raise ValidationError(f"A turn has at most {TURN_CHARACTERS:,} characters.")
    return text


def voice_of(turn: Turn) -> Voice:
    return Voice(turn.role, turn.speaker)


def _spoken(turn: Turn) -> Utterance:
    words = tuple(Word(*word) for word in turn.words)
    return Utterance(None, turn.text, start=turn.start, end=turn.end, words=words)


def _put(turn: Turn, spoken: Utterance) -> None:
    turn.text, turn.words = spoken.text, list(spoken.words)
    turn.start, turn.end = spoken.start, spoken.end


def _places(*turns: Turn) -> dependents.Before:
    return {turn.pk: (turn.position, turn.text) for turn in turns}


def _voice_snapshot(turn: Turn) -> Snapshot:
    return {"id": turn.pk, "position": turn.position, **voice_of(turn)._asdict()}


def _snapshot(turn: Turn) -> Snapshot:
    return _voice_snapshot(turn) | {name: getattr(turn, name) for name in ("text", *_SPOKEN)}


def _before_merging(*turns: Turn) -> list[Snapshot]:
    """Snapshots with the file's own fields, since the merged turn keeps those of only one."""
    return [_snapshot(turn) | {"fields": turn.fields} for turn in turns]


def _spoken_columns(snapshot: Snapshot) -> dict[str, Any]:
    return {name: snapshot[name] for name in _SPOKEN}
