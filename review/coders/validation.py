"""Measures a coder on sessions that it did not learn from, beside the people who coded them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from counseling.engine.utterances import Speaker, Utterance
from review.analysis.agreement import Coefficient, Judgment, Level, measure_agreement
from review.coders.coder import NO_CODE, Guess, Reading, is_exhaustive, learn

FOLDS = 5

Guesses = dict[int, Guess]


@dataclass(frozen=True)
class Accuracy:
    """How well one speaker's turns are coded. Both coefficients are Krippendorff's alpha."""

    speaker: Speaker
    turns: int
    macro_f1: float
    with_people: Coefficient
    shared_turns: int  # that several people coded
    between_people: Coefficient


def held_out_guesses(
    sessions: Sequence[Reading], code_set: str, also: Sequence[Reading] = ()
) -> Iterator[dict[int, Guesses]]:
    """For each fold: by a session's index, the guesses of a coder that learned from the others."""
    for fold in range(min(FOLDS, len(sessions))):
        coder = learn([*also, *(s for n, s in enumerate(sessions) if n % FOLDS != fold)], code_set)
        yield {n: coder.guess(sessions[n]) for n in range(fold, len(sessions), FOLDS)}


def own_codes(turn: Utterance, code_set: str) -> dict[str, set[str]]:
    """A turn's codes by coder, less accepted suggestions, which are no evidence for the model."""
    found = defaultdict(set)
    for note in turn.annotations:
        if note.code and note.code_set == code_set and not note.from_suggestion:
            found[note.coder].add(note.code)
    return dict(found)


def accuracy(
    sessions: Sequence[Reading], guesses: Sequence[Guesses], code_set: str, speaker: Speaker
) -> Accuracy | None:
    """Measures the guesses. One agrees with a person if it is among their codes for the turn."""
    from sklearn.metrics import f1_score

    uncoded = {} if is_exhaustive(sessions, speaker, code_set) else {"": {NO_CODE}}
    pairs, people = [], []
    for n, (session, guessed) in enumerate(zip(sessions, guesses, strict=True)):
        for place in (place for place in session.places_of(speaker) if place in guessed):
            turn, guess = session.turns[place], guessed[place].code
            given = own_codes(turn, code_set)
            people += [Judgment((n, place), by, str(sorted(c)), n) for by, c in given.items()]
            is_accepted = any(note.from_suggestion for note in turn.annotations)
            for codes in (given or ({} if is_accepted else uncoded)).values():
                pairs.append((n, place, guess if guess in codes else min(codes), guess))
    if not pairs:
        return None
    both = (
        Judgment(item, side, f"code {code}", n)
        for item, (n, _, *codes) in enumerate(pairs)
        for side, code in enumerate(codes)
    )
    *_, truth, said = zip(*pairs, strict=True)
    between = measure_agreement(people, Level.NOMINAL)
    return Accuracy(
        speaker,
        turns=len({pair[:2] for pair in pairs}),
        macro_f1=float(f1_score(truth, said, average="macro", zero_division=0)),
        with_people=measure_agreement(both, Level.NOMINAL).alpha,
        shared_turns=between.shared_items,
        between_people=between.alpha,
    )
