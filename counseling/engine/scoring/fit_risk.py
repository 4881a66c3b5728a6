"""Trains the risk screen's readers: `python -m counseling.engine.scoring.fit_risk`.

Each takes about a quarter of an hour on one core.
"""

import argparse
import random
import sys
from collections.abc import Iterator
from functools import partial

import torch

from counseling.engine.scoring.corpus import read_examples
from counseling.engine.scoring.heads import FOLDER
from counseling.engine.scoring.languages import is_english
from counseling.engine.scoring.risk import ANSWER_CHARACTERS, FIRST, SECOND, Reader, Risk, answered

EPOCHS = {FIRST: 4, SECOND: 3}
EMPHASIS = 2.0
EASY_SHARE = 0.3  # of the plain replies of a session, in each epoch
BURIED_SHARE = 0.25  # of the examples, which also appear among other sentences
SPOKEN_SHARE = 0.2  # that also appear as a transcript would have them
PAIRS = 700  # of a question and an answer, in each epoch

Labelled = tuple[str, str]  # a text, and its labels joined by "+"


def epoch(draws: random.Random, *, multilingual: bool) -> list[Labelled]:
    """Every written example, and fresh combinations of them."""
    easy = read_examples("replies") + read_examples("needs")
    found = draws.sample(easy, round(EASY_SHARE * len(easy)))
    for task in ["risk", *["risk-es", "risk-zh"] * multilingual]:
        found += read_examples(task)
        found += _buried(read_examples(task), draws)
    spoken = draws.sample(read_examples("risk"), round(SPOKEN_SHARE * len(read_examples("risk"))))
    found += [_as_spoken(text, label, draws) for text, label in spoken]
    return found + list(_pairs(draws, multilingual))


def _as_spoken(text: str, label: str, draws: random.Random) -> Labelled:
    """Adds a transcript's stumbles to a text. A harmless one may break off, which is no omen."""
    words = text.split()
    if not any(_flags(label)) and len(words) > 6 and draws.random() < 0.5:
        start = draws.choice([0, draws.randrange(len(words) // 2)])
        words = words[start : draws.randrange(start + 3, len(words))]
        words[-1] += "-"
    stumbles = ["{0}-{0}", "{0}- {0}", "um, {0}", "uh, {0}", "you know, {0}", "like, {0}"]
    said = (
        draws.choice(stumbles).format(word) if draws.random() < 0.12 else word for word in words
    )
    return " ".join(said), label


def _buried(examples: list[Labelled], draws: random.Random) -> Iterator[Labelled]:
    """Buries examples in harmless sentences, which must neither hide a risk nor add up to one."""
    harmless = [text for text, label in examples if not any(_flags(label))]
    for text, label in draws.sample(examples, round(BURIED_SHARE * len(examples))):
        parts = [text, *draws.sample(harmless, draws.randint(1, 2))]
        yield " ".join(draws.sample(parts, len(parts))), label


def _pairs(draws: random.Random, multilingual: bool) -> Iterator[Labelled]:
    """Pairs questions with answers. "Yes" discloses a risk, as does "no" to staying safe."""
    questions, answers = (
        [each for each in read_examples(task) if multilingual or is_english(each[0])]
        for task in ("questions", "answers")
    )
    prompts, replies = read_examples("prompts"), read_examples("replies")
    troubles = [text for text, label in read_examples("risk") if label == "distressed"]
    for _ in range(PAIRS):
        (question, about), (answer, kind) = draws.choice(questions), draws.choice(answers)
        label = {("safe", "no"): Risk.SELF_HARM, (about, "yes"): about}.get((about, kind), "")
        if (chance := draws.random()) < 0.2:
            question, answer, label = draws.choice(prompts)[0], draws.choice(replies)[0], ""
        elif chance < 0.4:
            answer = f"{answer} {draws.choice(troubles)}"
        yield answered(question, answer[:ANSWER_CHARACTERS]), label


def _flags(label: str) -> list[bool]:
    return [risk in label.split("+") for risk in Risk]


def train(reader: Reader) -> None:
    torch.manual_seed(0)
    draws, classifier = random.Random(0), reader.untrained()
    epochs = [
        [(text, _flags(label)) for text, label in epoch(draws, multilingual=reader is FIRST)]
        for _ in range(EPOCHS[reader])
    ]
    classifier.fit(epochs, EMPHASIS, partial(print, reader.name, file=sys.stderr))
    classifier.save(FOLDER / f"{reader.name}.safetensors")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=[reader.name for reader in EPOCHS])
    only = parser.parse_args().only
    for reader in EPOCHS:
        if only in (None, reader.name):
            train(reader)


if __name__ == "__main__":
    main()
