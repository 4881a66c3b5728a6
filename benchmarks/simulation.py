"""Exchanges a minute, beside the paper's way: `python -m benchmarks.simulation [--endpoint]`.

Sage steps many sessions together. The baseline plays one session, one call at a time, and locally
with transformers' own `generate`. Both play the first exchanges of new sessions with the same
models, prompts and checks, each in a process of its own, so that its peak memory is its own.
"""

import argparse
import json
import sys
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import standin
from benchmarks.processes import in_own_process, peak_gigabytes
from counseling.engine.counselor import Counselor
from counseling.engine.policies import RandomPolicy
from counseling.engine.scoring.goals import goal_scorer
from counseling.language.chat import ChatModel
from counseling.language.endpoint import EndpointModel
from counseling.language.local.hardware import default_model
from counseling.language.local.model import LocalModel
from counseling.language.providers import EndpointOptions
from simulation.clients.agent import SimulatedClient
from simulation.evaluation.capacity import endpoint_capacity, local_capacity
from simulation.evaluation.rollout import Rollout, exchange, play

CLIENTS = ("anxiety", "depression")
LATENCY = 0.5  # of the stand-in, in seconds


@dataclass(frozen=True)
class _Short(Rollout):
    most: int = 0  # exchanges

    @property
    def has_ended(self) -> bool:
        return super().has_ended or len(self.dialogue.turns) >= 2 * self.most


def measure(side: str, name: str, url: str, exchanges: int) -> dict[str, float]:
    from benchmarks.plain_model import PlainModel

    model: ChatModel
    if url:
        model, together = EndpointModel(name, url), endpoint_capacity(EndpointOptions().in_flight)
    else:
        model, together = (LocalModel if side == "sage" else PlainModel)(name), local_capacity(name)
    together = together if side == "sage" else 1
    counselor = Counselor(model, goal_scorer(), RandomPolicy())

    def session(seed: int) -> Rollout:
        client = SimulatedClient(CLIENTS[seed % len(CLIENTS)], model)
        return Rollout(counselor, client, counselor.begin(seed, str(seed)))

    exchange([session(0)])  # loads the models
    sessions = [_Short(**vars(session(seed)), most=exchanges) for seed in range(1, together + 1)]
    start = time.perf_counter()
    stepped = [rollout for cohort in play(sessions, together) for rollout in cohort]
    seconds, failed = time.perf_counter() - start, sum(bool(r.error) for r in stepped)
    figures = {
        "sessions_at_once": together,
        "exchanges": len(stepped) - failed,
        "failed": failed,
        "exchanges_a_minute": round(60 * (len(stepped) - failed) / seconds, 2),
        "peak_gb": peak_gigabytes(),
    }
    print(side, figures, file=sys.stderr)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=default_model())
    parser.add_argument("--endpoint", action="store_true", help="a stand-in, for the local model")
    parser.add_argument("--exchanges", type=int, default=6, help="of each session")
    options = parser.parse_args()
    name, url = options.model, ""
    with ExitStack() as stack:
        if options.endpoint:
            logs = Path(stack.enter_context(TemporaryDirectory()))
            name, (url, _) = "stand-in", stack.enter_context(standin.running(LATENCY, logs))
        sides = {
            side: in_own_process(measure, side, name, url, options.exchanges)
            for side in ("sage", "plain")
        }
    sage, plain = (figures["exchanges_a_minute"] for figures in sides.values())
    print(json.dumps({"model": name, **sides, "speedup": round(sage / plain, 2)}))


if __name__ == "__main__":
    main()
