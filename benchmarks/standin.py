"""A stand-in for an OpenAI-compatible endpoint: `python -m benchmarks.standin --latency 0.5`.

It waits, then streams two sentences that are drawn from the request's seed and pass the reply
checks. The sentences mean nothing, so it measures Sage around a model and never a model.
"""

import argparse
import asyncio
import json
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

import uvicorn

from benchmarks.processes import HOST, Process, free_port, is_listening

SLOTS = [
    "a quiet walk|an early start|a shared meal|a long letter|a tidy desk|a short nap|an old song",
    "can ease|might brighten|often steadies|may soften|could open|sometimes lifts|tends to slow",
    "a crowded|a rainy|an ordinary|a restless|a hurried|a gloomy|a noisy|an uneven|a chilly",
    "morning|afternoon|evening|weekend|journey|meeting|season|holiday|shift|visit",
    "at home|near the river|in the garden|after supper|before sunrise|among friends|on the train",
]


def reply(prompt: str, seed: int) -> str:
    draws = Random(f"{seed} {prompt}")
    first, second = (" ".join(draws.choice(slot.split("|")) for slot in SLOTS) for _ in range(2))
    return f"{first.capitalize()}. Perhaps {second}?"


@dataclass(frozen=True)
class StandIn:
    """An ASGI application. A POST asks for a chat completion, and a GET for when they came."""

    latency: float
    arrivals: list[float] = field(default_factory=list)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if scope["method"] == "GET":
            await send({"type": "http.response.start", "status": 200})
            await send({"type": "http.response.body", "body": json.dumps(self.arrivals).encode()})
            return
        self.arrivals.append(time.monotonic())
        body, more = b"", True
        while more:
            part = await receive()
            body, more = body + part.get("body", b""), part.get("more_body", False)
        request = json.loads(body)
        text = reply(request["messages"][-1]["content"], request.get("seed", 0))
        await asyncio.sleep(self.latency)
        chunks = [
            json.dumps({"choices": [{"index": 0, "delta": {"content": word}}]})
            for word in re.findall(r"\s*\S+", text)
        ]
        events = "".join(f"data: {chunk}\n\n" for chunk in [*chunks, "[DONE]"])
        headers = [(b"content-type", b"text/event-stream")]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": events.encode()})


@contextmanager
def running(latency: float, logs: Path) -> Iterator[tuple[str, Process]]:
    """Its address and its process."""
    port = free_port()
    command = [sys.executable, "-m", __name__, f"--port={port}", f"--latency={latency}"]
    with Process(command, logs / "endpoint.log") as process:
        process.wait_until(lambda: is_listening(port))
        yield f"http://{HOST}:{port}/v1", process


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8100)
    parser.add_argument("--latency", type=float, default=0.5, help="seconds before each answer")
    options = parser.parse_args()
    print(f"SAGE_ENDPOINT_URL=http://{HOST}:{options.port}/v1 SAGE_CHAT_MODEL=stand-in", flush=True)
    app = StandIn(options.latency)
    uvicorn.run(app, host=HOST, port=options.port, lifespan="off", log_level="warning")


if __name__ == "__main__":
    main()
