"""Suggested codes against AnnoMI's experts: `python -m benchmarks.coding`.

Each figure is on sessions that the coder did not learn from, and on the half of them that played no
part in choosing its features. The speed is beside the length of the sessions.
"""

import json
import random
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from sklearn.metrics import cohen_kappa_score, f1_score

from benchmarks import annomi
from benchmarks.accuracy import is_reported
from benchmarks.annomi import CLIENT, THERAPIST
from counseling.engine.dialogue import Dialogue
from review.coders import indicators
from review.coders.coder import Reading, codes_of, learn
from review.coders.features import encode
from review.coders.skills import guess_skills, label_of
from review.coders.validation import Guesses, held_out_guesses

FOLDED = {
    **dict.fromkeys(["open_question", "closed_question"], "question"),
    **dict.fromkeys(["simple_reflection", "complex_reflection"], "reflection"),
    **dict.fromkeys(["information", "advice"], "therapist_input"),
    "affirmation": "other",
}
DRAWS = 5  # of ten sessions to learn from

Pairs = list[tuple[str, str]]  # the experts' code for each turn, and the model's


def pairs(session: Reading, guesses: Guesses, code_set: str) -> Pairs:
    """Where several experts coded a session, the commonest code of the turns that most coded."""
    votes = {n: Counter(codes_of(session.turns[n], code_set)) for n in guesses}
    coders = len({note.coder for turn in session.turns for note in turn.annotations})
    held = [n for n in guesses if 2 * votes[n].total() > coders]
    return [(votes[n].most_common(1)[0][0], guesses[n].code) for n in held]


def scores(sessions: Iterable[Pairs]) -> dict[str, float]:
    truth, said = zip(*(pair for turns in sessions for pair in turns), strict=True)
    said = tuple(FOLDED.get(code, code) for code in said)
    f1, kappa = f1_score(truth, said, average="macro"), cohen_kappa_score(truth, said)
    return {"macro_f1": round(f1, 3), "kappa": round(kappa, 3), "turns": len(truth)}


def learned(sessions: Sequence[Reading], reported: list[int], code_set: str) -> dict[str, object]:
    guesses = {n: g for fold in held_out_guesses(sessions, code_set) for n, g in fold.items()}
    from_ten = []
    for seed in range(DRAWS):
        ten = random.Random(seed).sample(range(len(sessions)), 10)
        coder = learn([sessions[n] for n in ten], code_set)
        others = [sessions[n] for n in reported if n not in ten]
        from_ten.append(scores(pairs(s, coder.guess(s), code_set) for s in others)["macro_f1"])
    return {
        "cross_validated": scores(pairs(sessions[n], guesses[n], code_set) for n in reported),
        "from_ten": {"mean": round(fmean(from_ten), 3), "each": from_ten},
    }


def report_errors(sessions: Sequence[Reading], ten_raters: Sequence[Reading]) -> Iterator[object]:
    """AnnoMI tells kinds of question and of reflection apart only where ten experts coded."""
    coarse = {"question": indicators.OPEN, "reflection": indicators.SIMPLE}
    fine = {"open": indicators.OPEN, "closed": indicators.CLOSED}
    fine |= {"simple": indicators.SIMPLE, "complex": indicators.COMPLEX}
    for readings, code_sets, names, keys in (
        (sessions, (THERAPIST, CLIENT), coarse, ("reflections", "change")),
        (ten_raters, annomi.SUBTYPES, fine, ("open", "complex")),
    ):
        named = []
        for session in readings:
            guesses = guess_skills(session)
            found = (pair for name in code_sets for pair in pairs(session, guesses, name))
            named.append([(names.get(a) or label_of(a), label_of(b)) for a, b in found])
        errors = indicators.measure_errors(named)
        yield {key: errors[key]._asdict() for key in keys}


def read(dialogues: Iterable[Dialogue]) -> list[Reading]:
    return [Reading(each.turns, encode(each.turns)) for each in dialogues]


def main() -> None:
    dialogues, start = annomi.transcripts(), time.perf_counter()
    sessions = read(dialogues.values())
    reading = time.perf_counter() - start
    reported = [n for n, key in enumerate(dialogues) if is_reported(key)]
    for code_set in (THERAPIST, CLIENT):
        learn(sessions, code_set)
    learning = time.perf_counter() - start
    for code_set in (THERAPIST, CLIENT):
        built_in = scores(pairs(sessions[n], guess_skills(sessions[n]), code_set) for n in reported)
        figures = {"built_in": built_in, **learned(sessions, reported, code_set)}
        print(json.dumps({code_set: figures}), flush=True)
    for errors in report_errors(sessions, read(annomi.transcripts("ten-raters.csv").values())):
        print(json.dumps({"errors": errors}), flush=True)
    spoken = sum(
        max(turn.start or 0 for turn in s.turns) - (s.turns[0].start or 0) for s in sessions
    )
    times = {
        "learning_seconds": round(learning),
        "seconds_for_an_hour": round(3600 * reading / spoken),
    }
    print(json.dumps(times | {"speedup": round(spoken / reading, 1)}))


if __name__ == "__main__":
    main()
