"""Measures de-identification: `python -m benchmarks.deidentification --help`."""

import argparse
import csv
import json
import random
import re
import string
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from benchmarks import public_data
from benchmarks.accuracy import HELD_OUT, Figure, share
from review.transcripts.identifiers import Kind
from review.transcripts.identifiers.mentions import PLACEHOLDER
from review.transcripts.placeholders import Replacer, propose, redact

SIZES = [(30, 300), (300, 3_000), (3_000, 30_000)]  # names, turns
REPEATS = 3


def sentences(file: Path, *, show: bool) -> Iterator[Figure]:
    """Each sentence is read alone. An identifier is found only if no word of it is left."""
    found, touched = [], []
    for row in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
        text, identifiers = row["text"], row["identifiers"]
        [redacted] = redact([text])
        left = _words(PLACEHOLDER.sub(" ", redacted))
        left -= _words(text) - _words(" ".join(identifiers))
        hits = [not (left & _words(identifier)) for identifier in identifiers]
        found += hits
        if not identifiers:
            touched.append(redacted != text)
        if show and not (all(hits) if identifiers else redacted == text):
            print(f"  {text}\n  {redacted}\n")
    yield share("identifiers found", found)
    yield share("clean sentences touched", touched)


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W\d_]+|\d+", text.lower()))


def real_turns(count: int, *, tuning: bool, show: bool) -> Iterator[Figure]:
    """Nobody labelled these, so a turn that is touched may hold a true identifier.

    Rules are tuned on the first half of each set, and measured on the second.
    """
    with public_data.find("annomi/transcripts.csv").open(encoding="utf-8", newline="") as file:
        annomi = [row["utterance_text"] for row in csv.DictReader(file)]
    chats = json.loads(public_data.find("esconv/conversations.json").read_bytes())
    esconv = [turn["content"] for chat in chats for turn in chat["dialog"]]
    for name, turns in [("AnnoMI", annomi), ("ESConv", esconv)]:
        half = turns[: len(turns) // 2] if tuning else turns[len(turns) // 2 :]
        sample = random.Random(0).sample(half, count)
        pairs = [(text, *redact([text])) for text in sample]
        for text, redacted in pairs:
            if show and text != redacted:
                print(f"  {text}\n  {redacted}\n")
        yield share(f"{name} turns touched", [text != redacted for text, redacted in pairs])


def replacing_seconds(names: int, turns: int) -> float:
    """The least CPU time to propose and replace. The search does not depend on the names."""
    generator = random.Random(0)

    def name() -> str:
        return "".join(generator.choices(string.ascii_lowercase, k=7)).title()

    people: dict[str, Kind] = {f"{name()} {name()}": "Person" for _ in range(names)}
    corpus = [
        f"I told {person} about the week that I had, and it felt like nobody was listening to me."
        for person in generator.choices(list(people), k=turns)
    ]
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        list(map(Replacer(propose(people, corpus)).text, corpus))
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["sentences", "turns", "growth"])
    parser.add_argument(
        "--file", type=Path, help="other sentences, as lines of text and identifiers"
    )
    parser.add_argument("--turns", type=int, default=250, help="from each data set")
    parser.add_argument("--tuning", action="store_true", help="use the halves that may be tuned on")
    parser.add_argument(
        "--show", action="store_true", help="print the errors, or the touched turns"
    )
    options = parser.parse_args()
    if options.measure == "growth":
        seconds = [replacing_seconds(*size) for size in SIZES]
        print(json.dumps({"sizes": SIZES, "seconds": seconds, "growth": seconds[-1] / seconds[-2]}))
        return
    if options.measure == "sentences":
        folder = HELD_OUT.parent if options.tuning else HELD_OUT
        figures = sentences(options.file or folder / "identifiers.jsonl", show=options.show)
    else:
        figures = real_turns(options.turns, tuning=options.tuning, show=options.show)
    for figure in figures:
        print(json.dumps(asdict(figure)))


if __name__ == "__main__":
    main()
