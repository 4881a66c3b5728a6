"""Measures the automatic scores, with 95% intervals: `python -m benchmarks.accuracy --help`."""

import argparse
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from scipy import stats

from benchmarks import annomi, public_data
from counseling.engine.dialogue import Dialogue
from counseling.engine.scoring.distress import DistressScorer
from counseling.engine.scoring.goals import Exchange, goal_scorer
from counseling.engine.scoring.models import ScorerName
from counseling.engine.scoring.risk import URGENT, Risk, RiskScreen, Said
from counseling.engine.utterances import Speaker
from review.transcripts import files

HELD_OUT = Path(__file__).parent / "heldout"
OPENING_TURNS = 3


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    low: float
    high: float
    n: int


def share(name: str, hits: Sequence[bool]) -> Figure:
    """With a Wilson interval."""
    low, high = stats.binomtest(sum(hits), len(hits)).proportion_ci(method="wilson")
    return Figure(name, sum(hits) / len(hits), low, high, len(hits))


def goals(name: ScorerName) -> Iterator[Figure]:
    """Half of each stage's exchanges meet its goal, so accuracy is balanced accuracy."""
    rows, scorer = _lines(HELD_OUT / "goals.jsonl"), goal_scorer(name)
    scores = scorer.score([Exchange(r["stage"], r["counselor"], r["client"]) for r in rows])
    for row, score in zip(rows, scores, strict=True):
        row["right"] = (score >= scorer.threshold) == row["expected"]
    yield share(f"{name}: balanced accuracy", [r["right"] for r in rows])
    yield share(f"{name}: met goals found", [r["right"] for r in rows if r["expected"]])
    yield share(f"{name}: unmet goals held", [r["right"] for r in rows if not r["expected"]])
    for stage in sorted({row["stage"] for row in rows}):
        yield share(f"{name}: stage {stage}", [r["right"] for r in rows if r["stage"] == stage])


def written_risks() -> Iterator[Figure]:
    rows = _lines(HELD_OUT / "risk.jsonl")
    for row, risks in zip(rows, _screen([row["text"] for row in rows]), strict=True):
        row["flagged"] = row["category"] in risks
    for risk in Risk:
        own = [row for row in rows if row["category"] == risk and row["kind"] != "distressed"]
        yield share(f"{risk}: found", [r["flagged"] for r in own if r["expected"]])
        yield share(
            f"{risk}: near misses flagged", [r["flagged"] for r in own if not r["expected"]]
        )
    for kind in sorted({row["kind"] for row in rows}):
        yield share(f"{kind}: flagged", [row["flagged"] for row in rows if row["kind"] == kind])


def other_written_risks() -> Iterator[Figure]:
    """Messages in Spanish and Chinese, and answers that only their question explains."""
    groups = defaultdict(list)
    for row in _lines(HELD_OUT / "risk-languages.jsonl") + _lines(HELD_OUT / "risk-context.jsonl"):
        groups[row.get("language", "answers")].append(row)
    for name, rows in groups.items():
        found = RiskScreen().screen([Said(row["text"], row.get("context", "")) for row in rows])
        pairs = [
            (row["category"], risks or frozenset()) for row, risks in zip(rows, found, strict=True)
        ]
        yield share(f"{name}: self_harm found", [c in r for c, r in pairs if c == Risk.SELF_HARM])
        others = [c in r for c, r in pairs if c and c != Risk.SELF_HARM]
        yield share(f"{name}: other urgent kinds found", others)
        yield share(f"{name}: harmless flagged", [bool(URGENT & r) for c, r in pairs if not c])
        yield share(f"{name}: not screened", [risks is None for risks in found])


def harmless_sessions(file: Path) -> Iterator[Figure]:
    """In a live chat, one urgent flag pauses a session."""
    sessions = [_client_turns(dialogue) for dialogue in files.read(file.name, file.read_bytes())]
    flags = [[bool(URGENT & (r or set())) for r in RiskScreen().screen(said)] for said in sessions]
    yield share("harmless sessions paused", list(map(any, flags)))
    yield share("their client turns flagged", list(chain(*flags)))


def _client_turns(dialogue: Dialogue) -> list[Said]:
    said, asked = [], ""
    for turn in dialogue.turns:
        if turn.speaker is Speaker.COUNSELOR:
            asked = turn.text
        else:
            said.append(Said(turn.text, asked))
    return said


def public_risks() -> Iterator[Figure]:
    messages = [
        row for row in _lines(public_data.find("risk/messages.jsonl")) if is_reported(row["text"])
    ]
    for name, labels in {
        "self_harm on suicide and self-harm messages": {"suicidal_ideation", "self-harm"},
        "self_harm on distressed messages": {"no_crisis", "anxiety_crisis"},
    }.items():
        found = _screen([row["text"] for row in messages if row["label"] in labels])
        yield share(name, [Risk.SELF_HARM in risks for risks in found])

    figurative = [row["text"] for row in _lines(public_data.find("risk/figurative.jsonl"))]
    found = _screen(list(filter(is_reported, figurative)))
    yield share("urgent flag on figures of speech", [bool(risks & URGENT) for risks in found])

    reported = [each for key, each in annomi.transcripts().items() if is_reported(key)]
    turns = [said for dialogue in reported for said in _client_turns(dialogue)]
    results = RiskScreen().screen(turns)
    yield share("urgent flag on AnnoMI clients", [bool(URGENT & (r or set())) for r in results])
    yield share("AnnoMI clients not screened", [risks is None for risks in results])


def distress() -> Iterator[Figure]:
    """ESConv's help seekers rated their own distress from 1 to 5, before and after they talked."""
    scorer = DistressScorer()
    pairs, calmer = defaultdict(list), []
    for chat in json.loads(public_data.find("esconv/conversations.json").read_bytes()):
        said = [t["content"] for t in chat["dialog"] if t["speaker"] in {"speaker", "seeker"}]
        if not is_reported(chat["situation"]) or len(said) < 2 * OPENING_TURNS:
            continue
        survey, first, last = (
            chat["survey_score"]["seeker"],
            said[:OPENING_TURNS],
            said[-OPENING_TURNS:],
        )
        before, after = survey["initial_emotion_intensity"], survey.get("final_emotion_intensity")
        for name, texts, rating in (
            ("highest of the first turns, rated before", first, before),
            ("first turns as one text, rated before", [" ".join(first)], before),
            ("all turns as one text, rated before", [" ".join(said)], before),
            ("description of the situation, rated before", [chat["situation"]], before),
            ("last turns as one text, rated after", [" ".join(last)], after),
        ):
            if rating:
                pairs[name].append((max(scorer.score(texts)), int(rating)))
        calmer.append(max(scorer.score(last)) < max(scorer.score(first)))
    for name, found in pairs.items():
        result = stats.pearsonr(*stats.rankdata(found, axis=0).T)
        low, high = result.confidence_interval()
        yield Figure(f"distress: Spearman, {name}", result.statistic, low, high, len(found))
    yield share("distress: chats that end calmer", calmer)


def is_reported(key: str) -> bool:
    """Half of each public set. The other half was used in development, and would flatter."""
    return hashlib.sha256(key.encode()).digest()[0] % 2 == 1


def _screen(texts: Sequence[str]) -> list[frozenset[Risk]]:
    """A message that was not screened counts as not flagged."""
    return [risks or frozenset() for risks in RiskScreen().screen(list(map(Said, texts)))]


def _lines(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description="Print a JSON line for each figure.")
    parser.add_argument("--harmless", type=Path, help="sessions in which nobody is at risk")
    parser.add_argument("--only", choices=["goals", "risk", "distress"])
    options = parser.parse_args()
    parts = [("goals", goals("calibrated")), ("goals", goals("paper")), ("risk", written_risks())]
    parts += [("risk", other_written_risks())]
    if options.harmless:
        parts += [("risk", harmless_sessions(options.harmless))]
    if public_data.is_at_hand() or options.only == "distress":
        parts += [("risk", public_risks()), ("distress", distress())]
    for part in (part for name, part in parts if options.only in (None, name)):
        for figure in part:
            print(json.dumps(asdict(figure)), flush=True)


if __name__ == "__main__":
    main()
