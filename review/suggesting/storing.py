"""Has the coders read the sessions that lack their suggestions, and stores what they suggest."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from functools import partial
from itertools import takewhile

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from counseling.engine.utterances import Note, Speaker, Utterance
from counseling.models import Session, Turn
from counseling.tasks import screening_is_under_way, work_for_a_round
from review.coders.coder import NO_CODE, Coder, Guess, Reading
from review.coders.features import encode
from review.coders.skills import SKILLS, guess_skills, label_of
from review.models.suggestions import LearnedCoder, Suggestion

# Uploads, and the chats in which a trainee was the therapist.
CONDUCTED = Q(source=Session.Source.IMPORTED) | Q(therapist__isnull=False)
NOTHING = Guess(NO_CODE, 1)  # stored too, to mark a turn as read
SETTLING = timedelta(minutes=2)  # after a correction, since more tend to follow


def suggest_missing() -> None:
    """Suggests the codes that are missing, newest sessions first, and after any risk screening."""
    batches = (partial(_suggest, session, wanted) for session, wanted in _lacking().items())
    work_for_a_round(takewhile(lambda _: not screening_is_under_way(), batches))


def _lacking() -> dict[Session, dict[str, LearnedCoder | None]]:
    """The coder of each code set that a session lacks. None is the built-in one."""
    settled = Session.objects.filter(in_progress=False).exclude(
        corrections__at__gt=timezone.now() - SETTLING
    )
    found: dict[Session, dict[str, LearnedCoder | None]] = {
        session: {SKILLS: None} for session in _without(SKILLS, settled.filter(CONDUCTED))
    }
    for coder in LearnedCoder.objects.exclude(weights=None):
        alike = CONDUCTED | Q(source__in=coder.sessions.values("source"))
        for session in _without(coder.code_set, settled.filter(alike, team=coder.team_id)):
            found.setdefault(session, {})[coder.code_set] = coder
    return dict(sorted(found.items(), key=lambda each: each[0].created_at, reverse=True))


def _without(code_set: str, sessions: QuerySet[Session]) -> QuerySet[Session]:
    has_one = Exists(Suggestion.objects.filter(turn=OuterRef("pk"), code_set=code_set))
    return sessions.filter(Exists(Turn.objects.current().filter(~has_one, session=OuterRef("pk"))))


def _suggest(session: Session, wanted: Mapping[str, LearnedCoder | None]) -> None:
    if not (turns := list(session.turns.current())):
        return
    reading = read_turns(turns, {})
    for code_set, coder in wanted.items():
        if coder:
            guesses = Coder.from_bytes(bytes(coder.weights or b"")).guess(reading)
        else:
            guesses = {
                n: g._replace(code=label_of(g.code)) for n, g in guess_skills(reading).items()
            }
        store_guesses(turns, guesses, code_set, coder)


def read_turns(turns: Sequence[Turn], notes: Mapping[int, Sequence[Note]]) -> Reading:
    spoken = [
        Utterance(Speaker(turn.role), turn.text, annotations=tuple(notes.get(turn.pk, ())))
        for turn in turns
    ]
    return Reading(spoken, encode(spoken))


@transaction.atomic
def store_guesses(
    turns: Sequence[Turn], guesses: Mapping[int, Guess], code_set: str, coder: LearnedCoder | None
) -> None:
    """Gives each turn a row, unless it or the coder has changed while the model read it."""
    session = Session.objects.select_for_update(no_key=True).filter(pk=turns[0].session_id).first()
    if session is None:
        return
    at_work = session.team.coders.select_for_update().exclude(weights=None)
    learned_at = at_work.filter(code_set=code_set).values_list("learned_at", flat=True).first()
    if learned_at != (coder.learned_at if coder else None):
        return
    present = set(session.turns.values_list("pk", "revision"))
    rows = (
        Suggestion(turn=turn, code_set=code_set, coder=coder, **guesses.get(n, NOTHING)._asdict())
        for n, turn in enumerate(turns)
        if (turn.pk, turn.revision) in present
    )
    Suggestion.objects.bulk_create(rows, ignore_conflicts=True)
