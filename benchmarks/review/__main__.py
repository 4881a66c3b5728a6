"""Runs Sage, Potato and Label Studio in turn on the same transcripts, and compares them.

Each is measured twice, on a new install: under raters who never pause, and showing one long
transcript. "speedup" is Sage's cycles a second over the faster peer's.
"""

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from benchmarks.review.corpus import add_table_argument, cut_up
from benchmarks.review.homes import scratch_folder
from benchmarks.review.label_studio import LABEL_STUDIO
from benchmarks.review.load import run_load
from benchmarks.review.potato import POTATO
from benchmarks.review.reading import time_reading
from benchmarks.review.tools import Tool

PEERS = [POTATO, LABEL_STUDIO]


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.review", description=__doc__)
    add_table_argument(parser)
    parser.add_argument("--raters", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=20, help="of rating, at most")
    parser.add_argument("--turns", type=int, default=600, help="of the long transcript")
    parser.add_argument("--loads", type=int, default=5, help="of the long transcript")
    options = parser.parse_args()
    with scratch_folder() as scratch:
        from benchmarks.review.sage import SAGE

        found = {tool.name: measure(tool, scratch, options) for tool in [SAGE, *PEERS]}
    sage, *peers = found.values()
    print(json.dumps(found | compare(sage, peers)))
    if sage["errors"] or sage["lost"]:
        sys.exit("Sage failed a request or lost a rating.")


def measure(tool: Tool, scratch: Path, options: Namespace) -> dict[str, Any]:
    names = [f"rater{number}" for number in range(options.raters)]
    folder = Path(mkdtemp(dir=scratch))
    with tool.serve(folder, options.transcripts, names) as site:
        load = run_load(site.raters, options.seconds)
    figures: dict[str, Any] = load.figures(tool.stored(folder))
    long = next(cut_up(options.transcripts, options.turns))
    with tool.serve(Path(mkdtemp(dir=scratch)), [long], names[:1]) as site:
        figures["pages"] = {
            name: time_reading(
                site.raters[0], path, tool.turn_selector, options.turns, options.loads
            )
            for name, path in site.pages.items()
        }
    print(tool.name, figures, *sorted(set(load.errors))[:3], file=sys.stderr)
    return figures


def compare(sage: dict[str, Any], peers: list[dict[str, Any]]) -> dict[str, float]:
    """Each of Sage's figures over the best that either peer reached; of its pages, the worse."""

    def page_ratio(figure: str) -> float:
        ours = max(page[figure] for page in sage["pages"].values())
        return float(ours / min(peer["pages"]["rating"][figure] for peer in peers))

    ratios = {
        "reading_time_ratio": page_ratio("ms"),
        "reading_bytes_ratio": page_ratio("bytes"),
        "p95_ratio": sage["p95_ms"] / min(peer["p95_ms"] for peer in peers),
        "speedup": sage["cycles_a_second"] / max(peer["cycles_a_second"] for peer in peers),
    }
    return {name: round(ratio, 3) for name, ratio in ratios.items()}


if __name__ == "__main__":
    main()
