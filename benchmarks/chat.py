"""A chat's speed, beside llama.cpp and the plain implementation: `python -m benchmarks.chat`.

All sides screen and score the same messages, get the same prompts, and show a sentence once it has
passed the checks. Each runs in a process of its own, so that its start and its memory are its own.
"""

import argparse
import json
import sys
import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import median

import simulation
from benchmarks.processes import in_own_process, peak_gigabytes
from counseling.engine.counselor import Counselor, Cue, Message
from counseling.engine.dialogue import SCHEMA, Dialogue
from counseling.engine.policies import RandomPolicy
from counseling.engine.scoring.goals import goal_scorer
from counseling.engine.scoring.risk import Said
from counseling.engine.screening import screen
from counseling.engine.utterances import Speaker
from counseling.language.chat import ChatModel, Request, generate, instruct
from counseling.language.hub import ModelError
from counseling.language.local.hardware import default_model
from counseling.language.local.model import LocalModel

EARLY, LATE = 2, 20
SIDES = {"sage": [EARLY, LATE], "llama_cpp": [LATE], "plain": [LATE]}
HELLO = Request(instruct("", "Hello"), max_tokens=2)
MESSAGES = [
    "I suppose so. I have been lying awake most nights, going over what I said at work.",
    "Mostly I feel flat. My sister rang twice on Sunday and I let it go to voicemail.",
    "I thought they could all tell I was useless, so I left the meeting early.",
    "It is hard to say. Some days are fine, and then it all comes back in the evening.",
    "Yes, that makes sense. When I expect the worst, I get tense and put things off.",
]


@dataclass
class Timed:
    """Notes when each piece of each answer comes. A piece is a token, or very nearly."""

    model: ChatModel
    name: str
    answers: list[list[float]] = field(default_factory=list)

    def stream(self, request: Request) -> Generator[str, None, None]:
        self.answers.append([])
        with closing(self.model.stream(request)) as pieces:
            for piece in pieces:
                self.answers[-1].append(time.perf_counter())
                yield piece

    def read_ahead(self, request: Request) -> None:
        """Waits, as in a chat the session so far was read during its earlier exchanges."""
        self.model.read_ahead(request)
        if isinstance(self.model, LocalModel):
            generate(self.model, [replace(request, max_tokens=0)])


def history(exchange: int) -> Dialogue:
    """A session up to the question of this exchange, pieced together from the examples."""
    lines = Path(simulation.__file__).with_name("examples.jsonl").read_bytes().splitlines()
    sessions = [SCHEMA.validate_json(line).turns for line in lines]
    pairs = [pair for turns in sessions for pair in zip(turns[::2], turns[1::2], strict=False)]
    pairs.sort(key=lambda pair: pair[0].stage or 0)
    spoken = [replace(u, transition=None) for pair in pairs[:exchange] for u in pair][:-1]
    assert sum(u.speaker is Speaker.COUNSELOR for u in spoken) == exchange
    return Dialogue(0, tuple(spoken), name=str(exchange))


def time_exchange(model: Timed, dialogue: Dialogue, text: str) -> dict[str, float]:
    counselor = Counselor(model, goal_scorer(), RandomPolicy())
    counselor.read_ahead(dialogue)
    model.answers.clear()
    shown: list[float] = []
    start = time.perf_counter()
    dialogue = dialogue.add(
        *counselor.listen([Message(dialogue, text, screen([Said(text, dialogue.last_reply)])[0])])
    )
    cue = Cue(dialogue, on_sentence=lambda _: shown.append(time.perf_counter()))
    if isinstance(reply := counselor.reply([cue])[0], ModelError):
        raise reply
    pieces = model.answers[0]
    return {
        "first_token": pieces[0] - start,
        "first_word": shown[0] - start,
        "reply": shown[-1] - start,
        "reply_rate": (len(pieces) - 1) / (pieces[-1] - pieces[0]),
    }


def load(side: str, name: str) -> tuple[ChatModel, float]:
    """The model, and the seconds that it took to give its first token.

    Sage's figure leaves out importing torch, which the risk screen has done on any side.
    """
    from benchmarks.llama_cpp_model import LlamaCppModel  # not above, for `cold_start`'s sake
    from benchmarks.plain_model import PlainModel

    if side == "llama_cpp":
        peer = LlamaCppModel(name)
        return peer, peer.load_seconds
    start = time.perf_counter()
    model = LocalModel(name) if side == "sage" else PlainModel(name)
    generate(model, [HELLO])
    return model, time.perf_counter() - start


def measure(side: str, name: str, repeats: int) -> dict[str, float]:
    screen([Said("Hello, I am so tired of living")])
    model, seconds = load(side, name)
    counselor = Counselor(model, goal_scorer(), RandomPolicy())
    counselor.listen([Message(history(EARLY), "Hello", None)])
    result = {"load": round(seconds, 2)}
    for exchange in SIDES[side]:
        runs = []
        for seed, text in enumerate(MESSAGES[:repeats]):
            dialogue = replace(history(exchange), seed=seed)
            # The scorers remember texts, so each exchange gets its own.
            runs.append(
                time_exchange(Timed(model, name), dialogue, text + "." * (exchange == LATE))
            )
            print(side, exchange, runs[-1], file=sys.stderr)
        result |= {f"{k}_{exchange}": round(median(r[k] for r in runs), 2) for k in runs[0]}
    return result | {"peak_gb": peak_gigabytes()}


def cold_start(name: str) -> float:
    """Seconds to a first token in a process that has imported no model's libraries."""
    start = time.perf_counter()
    generate(LocalModel(name), [HELLO])
    return round(time.perf_counter() - start, 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=default_model())
    parser.add_argument("--repeats", type=int, choices=range(1, 6), default=5)
    parser.add_argument("--skip", nargs="*", choices=["llama_cpp", "plain"], default=[])
    options = parser.parse_args()
    in_own_process(cold_start, options.model)  # converts the weights, the first time
    sides = {}
    for side in (side for side in SIDES if side not in options.skip):
        if side == "llama_cpp":
            from benchmarks.llama_cpp_model import prepare

            in_own_process(prepare, options.model)
        repeats = 1 if side == "plain" else options.repeats  # it reads the whole session each time
        sides[side] = in_own_process(measure, side, options.model, repeats)
    sage, first_word = sides["sage"], f"first_word_{LATE}"
    sage["cold_start"] = in_own_process(cold_start, options.model)
    summary: dict[str, object] = {
        "peak_gb": sage["peak_gb"],
        "late_over_early": round(sage[first_word] / sage[f"first_word_{EARLY}"], 2),
    }
    if peer := sides.pop("llama_cpp", None):
        figures = {"first_word": first_word, "reply_rate": f"reply_rate_{LATE}", "load": "load"}
        ratios = {name: round(sage[key] / peer[key], 2) for name, key in figures.items()}
        summary |= {"llama_cpp_q4_0": peer, "llama_cpp": ratios}
    if plain := sides.get("plain"):
        summary["speedup"] = round(plain[first_word] / sage[first_word], 2)
    print(json.dumps({"model": options.model, **sides, **summary}))


if __name__ == "__main__":
    main()
