"""How whole sessions go, and how varied they are: `python -m benchmarks.replies FILE.jsonl`.

The file is the output of `sage simulate`.
"""

import argparse
import json
from collections import Counter
from pathlib import Path
from statistics import median

from scipy.stats import binomtest

from counseling.engine.dialogue import SCHEMA, Dialogue
from counseling.engine.sentences import sentences, words
from counseling.engine.utterances import Speaker, Transition


def share(count: int, total: int) -> dict[str, object]:
    interval = binomtest(count, total).proportion_ci(method="wilson")
    return {
        "count": count,
        "share": round(count / total, 3),
        "ci95": [round(x, 3) for x in interval],
    }


def questions(record: Dialogue) -> set[str]:
    replies = (turn.text for turn in record.turns if turn.speaker is Speaker.COUNSELOR)
    return {" ".join(words(s)) for reply in replies for s in sentences(reply) if s.endswith("?")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    lines = parser.parse_args().file.read_bytes().splitlines()
    records = [SCHEMA.validate_json(line) for line in lines]
    rewrites = [faults for record in records for faults in record.rewrites]
    turns = [turn for record in records for turn in record.turns]
    replies, answers = (
        [t.text for t in turns if t.speaker is who] for who in (Speaker.COUNSELOR, Speaker.CLIENT)
    )
    said = [sentence for reply in replies for sentence in sentences(reply)]
    openings = Counter(" ".join(words(sentence)[:3]) for sentence in said)
    sessions_asking = Counter(question for record in records for question in questions(record))
    result = {
        "sessions": len(records),
        "finished": sum(bool(record.metrics) for record in records),
        "replies": len(replies),
        "stages_at_their_cap": sum(turn.transition is Transition.CAP for turn in turns),
        "first_attempt": share(sum(not faults for faults in rewrites), len(rewrites)),
        "faults": Counter(fault for faults in rewrites for fault in faults),
        "commonest_openings": {o: round(n / len(said), 3) for o, n in openings.most_common(3)},
        "commonest_questions": dict(sessions_asking.most_common(3)),
        "without_a_question": share(sum("?" not in reply for reply in replies), len(replies)),
        "median_words": median(len(words(reply)) for reply in replies),
        "median_client_words": median(len(words(answer)) for answer in answers),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
