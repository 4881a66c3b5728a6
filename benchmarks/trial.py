"""How busy Sage keeps a bot's server: `python -m benchmarks.trial`.

`sage simulate --bot` plays against one stand-in, and another speaks for the clients. The risk
screen and the distress scorer are the real ones. The baseline is one request at a time.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2
import numpy as np

from benchmarks import standin
from counseling.language.providers import EndpointOptions

LATENCY = 0.5
STEP = 0.005  # seconds between two looks at the server


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=300)
    parser.add_argument("--exchanges", type=int, default=8)
    options = parser.parse_args()
    with (
        TemporaryDirectory() as home,
        standin.running(LATENCY, Path(home)) as (bot, _),
        standin.running(LATENCY, Path(home)) as (clients, _),
    ):
        told = {"SAGE_HOME": home, "SAGE_ENDPOINT_URL": clients, "SAGE_CHAT_MODEL": "stand-in"}
        command = [sys.executable, "-m", "sage_web", "simulate", "--bot", bot, "--bot-model", "bot"]
        command += [f"--{name}={value}" for name, value in vars(options).items()]
        subprocess.run(command, env=os.environ | told, stdout=subprocess.DEVNULL, check=True)
        arrivals = np.array(httpx2.get(bot).json())
    looks = np.arange(arrivals[0], arrivals[-1], STEP)
    in_flight = arrivals.searchsorted(looks, "right") - arrivals.searchsorted(looks - LATENCY)
    allowed = EndpointOptions().in_flight
    report = {
        "requests": len(arrivals),
        "allowed": allowed,
        "time_with_all_in_flight": round(float(np.mean(in_flight >= allowed)), 3),
        "share_of_places_in_use": round(float(in_flight.mean()) / allowed, 3),
        "speedup": round(float(in_flight.mean()), 2),
    }
    print(json.dumps(vars(options) | report))


if __name__ == "__main__":
    main()
