"""Many chats at once against the stand-in endpoint: `python -m benchmarks.server.crowd`.

It reports what a person waits for, and how much of that is Sage's: the wait, less the endpoint's
latency. It needs PostgreSQL and Redis installed.
"""

import argparse
import json
import time
from collections.abc import Sequence

import numpy as np

from benchmarks.processes import eventually
from benchmarks.server.deployment import deployed
from benchmarks.server.people import Chatter, Discloser, at_work

DISCLOSERS = 4  # of the chats


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chats", type=int, default=50)
    parser.add_argument("--webs", type=int, default=2, help="web processes")
    parser.add_argument("--latency", type=float, default=0.5, help="the endpoint's, in seconds")
    parser.add_argument("--pause", type=float, default=30, help="mean seconds to read and type")
    parser.add_argument("--seconds", type=float, default=120, help="how long to measure")
    options = parser.parse_args()
    with deployed(webs=options.webs, queues=["long"], latency=options.latency) as server:
        from benchmarks.server import clinic  # needs Django

        webs, lead = list(server.webs), clinic.found_team()
        eventually(lambda: set(clinic.job_states().values()) <= {"done"}, 3600)  # any download
        logins = list(map(clinic.login, clinic.add_members(lead, "counselor", options.chats)))
        loaders = [Chatter(webs, logins[0], number, pause=0) for number in range(len(webs))]
        with at_work(loaders):
            eventually(lambda: all(len(loader.waits) > 1 for loader in loaders))
        chatters = [Chatter(webs, login, n, options.pause) for n, login in enumerate(logins)]
        at_risk = [Discloser(webs, logins[n], n, options.pause / 3) for n in range(DISCLOSERS)]
        chatters = chatters[DISCLOSERS:]
        with at_work([*chatters, *at_risk]):
            time.sleep(options.seconds)
        problems = list(clinic.problems([], chatters, 0))
        alerts = clinic.alert_delays()
    waits, latency = [wait for chatter in chatters for wait in chatter.waits], options.latency
    report = {
        **vars(options),
        "messages": len(waits),
        "saved": _spread([wait.saved for wait in waits]),
        "first_words": _spread([wait.first_words for wait in waits]),
        "whole_reply": _spread([wait.whole_reply for wait in waits]),
        "added_to_first_words": _spread([wait.first_words - latency for wait in waits]),
        "added_to_whole_reply": _spread([wait.whole_reply - latency for wait in waits]),
        "alerts": len(alerts),
        "message_to_alert": _spread(alerts),
        "sending_to_pause": _spread([wait.whole_reply for each in at_risk for wait in each.waits]),
        "failed_replies": sum(chatter.retries for chatter in chatters),
        "broken_connections": sum(chatter.broken_connections for chatter in chatters),
        "problems": problems,
    }
    print(json.dumps(report))


def _spread(seconds: Sequence[float]) -> dict[str, float]:
    return {f"p{p}": round(float(np.percentile(seconds, p)), 2) for p in (50, 95)}


if __name__ == "__main__":
    main()
