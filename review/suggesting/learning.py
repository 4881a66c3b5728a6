"""The job in which a model learns a code set from a team's coded sessions."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from counseling.backends import give_way_to_chats, model_errors_shown
from counseling.engine.utterances import Note, Speaker
from counseling.models import Session, Turn
from review.coders import validation
from review.coders.coder import Coder, Reading, learn
from review.coders.indicators import measure_errors
from review.coders.skills import SKILLS, examples, label_of
from review.instruments.catalog import current_instruments
from review.models.instruments import Instrument
from review.models.suggestions import LearnedCoder, Suggestion
from review.suggesting.reads import codes_in
from review.suggesting.storing import read_turns, store_guesses
from sage_web.accounts.models import Membership
from sage_web.jobs.kinds import JobError, Progress, Steps, job_kind
from sage_web.jobs.models import Job, Queue

LEAST_SESSIONS = 3
MOST_TURNS = 15_000  # which take about 1.5 GB to learn from


@job_kind("learn-codes", Queue.LONG)
def learn_code_set(job: Job) -> Steps:
    row = LearnedCoder.objects.filter(job=job).first()
    if row is None or job.started_by is None:
        raise JobError("This model was removed, or was started again.")
    instrument = current_instruments(row.team).get(slug=row.code_set)
    notes = _notes(job.started_by, instrument)
    turns = _newest_sessions(list(notes))
    if len(turns) < LEAST_SESSIONS:
        raise JobError(f"Fewer than {LEAST_SESSIONS} coded sessions are left.")
    readings: list[Reading] = []
    steps = len(turns) + validation.FOLDS + 1
    for session_id, its_turns in turns.items():
        yield Progress(len(readings), steps, "Reading the coded sessions")
        give_way_to_chats()
        with model_errors_shown():
            readings.append(read_turns(its_turns, notes[session_id]))
    with model_errors_shown():
        built_in = _built_in_examples(instrument)
    held_out: dict[int, validation.Guesses] = {}
    for done, fold in enumerate(validation.held_out_guesses(readings, row.code_set, built_in), 1):
        held_out |= fold
        yield Progress(len(turns) + done, steps, "Testing it on sessions that it has not seen")
    readings += built_in
    coder = learn(readings, row.code_set)
    if not coder.heads:
        raise JobError("It takes turns with at least two different codes.")
    _store(row, coder, turns, readings, [held_out.get(n, {}) for n in range(len(readings))])


def _built_in_examples(instrument: Instrument) -> list[Reading]:
    """The built-in examples, which a team's skills model also learns, so corrections only add."""
    if instrument.slug != SKILLS:
        return []
    return list(examples(lambda key: label_of(key) if label_of(key) in instrument.labels else ""))


def _notes(teacher: Membership, instrument: Instrument) -> dict[UUID, dict[int, list[Note]]]:
    """The codes to learn from, by session and turn."""
    codes, code_set = codes_in(teacher, instrument), instrument.slug
    found: dict[UUID, dict[int, list[Note]]] = defaultdict(lambda: defaultdict(list))
    columns = ("turn__session", "turn", "author", "coder", "code", "from_suggestion")
    for session, turn, author, coder, code, accepted in codes.values_list(*columns):
        note = Note("code", str(author or coder), code_set, code, from_suggestion=accepted)
        found[session][turn].append(note)
    return found


def _newest_sessions(ids: Sequence[UUID]) -> dict[UUID, list[Turn]]:
    found: dict[UUID, list[Turn]] = {}
    for session in Session.objects.filter(pk__in=ids):
        if sum(map(len, found.values())) < MOST_TURNS or len(found) < LEAST_SESSIONS:
            found[session.pk] = list(session.turns.current())
    return found


def _store(
    row: LearnedCoder,
    coder: Coder,
    turns: dict[UUID, list[Turn]],
    readings: Sequence[Reading],
    held_out: Sequence[validation.Guesses],
) -> None:
    """Stores a coder's guesses: held-out ones where it learned, so no unreleased code shows."""
    measured = [validation.accuracy(readings, held_out, row.code_set, who) for who in Speaker]
    errors = (
        measure_errors(list(map(_code_pairs, readings, held_out))) if row.code_set == SKILLS else {}
    )
    with transaction.atomic():
        held = Session.objects.select_for_update(no_key=True).filter(pk__in=turns).order_by("pk")
        if len(held) < len(turns):
            raise JobError("A session was deleted while the model was learning. Try again.")
        if not LearnedCoder.objects.filter(pk=row.pk, job=row.job).update(
            weights=coder.to_bytes(),
            session_count=len(turns),
            accuracy=[asdict(each) for each in measured if each],
            errors=errors,
            learned_at=timezone.now(),
            retired_at=None,
        ):
            return
        row.refresh_from_db(fields=["learned_at"])
        row.sessions.set(held)
        Suggestion.objects.filter(turn__session__team=row.team_id, code_set=row.code_set).delete()
        for its_turns, guesses in zip(turns.values(), held_out, strict=False):
            store_guesses(its_turns, guesses, row.code_set, row)


def _code_pairs(session: Reading, guesses: validation.Guesses) -> list[tuple[str, str]]:
    """People's commonest code for each turn, and the model's."""
    pairs = []
    for place, guess in guesses.items():
        given = validation.own_codes(session.turns[place], SKILLS).values()
        votes = Counter(code for codes in given for code in sorted(codes))
        pairs += [(code, guess.code) for code, _ in votes.most_common(1)]
    return pairs
