"""Plotly figures of a part's results. None has a point for each rating, so they stay small."""

from collections import defaultdict
from dataclasses import dataclass
from html import escape, unescape
from itertools import cycle
from typing import Any

import numpy as np
from plotly.colors import qualitative, sample_colorscale

from review.models.studies import Part
from review.studies.ranking import Ranking
from review.studies.results import CommentCount, Finding, PartResults, Summary
from review.studies.validity import Cell, QuestionValidity

Trace = dict[str, Any]

# Brown to green, which colour-blind readers can tell apart. Red is kept for risk.
_RAMP = ["rgb(166,97,26)", "rgb(205,207,200)", "rgb(36,122,92)"]
_PERCENT = {"tickformat": ".0%", "range": [0, 1]}


@dataclass(frozen=True)
class Chart:
    title: str
    figure: dict[str, Any]

    @property
    def legend(self) -> list[tuple[str, str]]:
        return [(unescape(t["name"]), t["marker"]["color"]) for t in self.figure["data"]]


def charts(results: PartResults) -> list[Chart]:
    if results.part.unit == Part.Unit.BACKGROUND:
        return []
    found: list[Chart] = []
    scales = defaultdict(list)
    for finding in results.findings:
        if finding.is_preference:
            found += map(_preference, finding.conditions)
        else:
            scales[tuple(finding.variable.labels.items()) or finding.variable.key].append(finding)
    for findings in scales.values():
        if findings[0].variable.labels:
            found.append(_distribution(findings))
        if any(finding.overall.values for finding in findings):
            found.append(_boxes(findings))
    if results.comment_counts:
        found.append(_comments(results.comment_counts))
    return found


def _text(text: str) -> str:
    """Escapes a label, in which Plotly would read tags and links."""
    return escape(text, quote=False)


def _row(name: str, condition: str, *, alone: bool) -> str:
    return _text(name if alone else f"{name} · {condition}")


def _bars(title: str, rows: list[str], traces: list[Trace], **layout: Any) -> Chart:
    data = [{"type": "bar", "orientation": "h", "y": rows, **trace} for trace in traces]
    height = 50 + 26 * max(len(rows), 2)  # any lower, and the axis is cut off
    frame = {"height": height, "yaxis": {"type": "category", "autorange": "reversed"}}
    return Chart(title, {"data": data, "layout": frame | layout})


def _distribution(findings: list[Finding]) -> Chart:
    variable = findings[0].variable
    cells = [(finding, summary) for finding in findings for summary in finding.conditions]
    rows = [_row(f.variable.key, s.condition, alone=len(f.conditions) == 1) for f, s in cells]
    ordered = variable.kind == "likert"
    colours = sample_colorscale(_RAMP, len(variable.labels)) if ordered else qualitative.Safe
    traces = [
        {
            "name": _text(label),
            "x": [summary.counts[point] / (summary.valid or 1) for _, summary in cells],
            "customdata": [[summary.counts[point], summary.valid] for _, summary in cells],
            "hovertemplate": "%{y}: %{customdata[0]} of %{customdata[1]}",
            "marker": {"color": colours[point % len(colours)]},
        }
        for point, label in enumerate(variable.labels.values())
    ]
    return _bars("Share of valid answers", rows, traces, barmode="stack", xaxis=_PERCENT)


def _preference(summary: Summary) -> Chart:
    first, second, neither = summary.shares
    traces = [
        {
            "name": _text(share.label),
            "x": [share.estimate.value],
            "hovertemplate": f"{share.count} of {summary.valid}",
            "marker": {"color": colour},
        }
        for share, colour in zip((first, neither, second), reversed(_RAMP), strict=True)
    ]
    rows = [_text(summary.condition)]
    return _bars("Which session is better", rows, traces, barmode="stack", xaxis=_PERCENT)


def _boxes(findings: list[Finding]) -> Chart:
    boxes: defaultdict[str, defaultdict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for finding in findings:
        for summary in finding.conditions:
            if summary.values:
                quartiles = np.percentile(summary.values, [0, 25, 50, 75, 100]).tolist()
                figures = finding.variable.key, float(np.mean(summary.values)), *quartiles
                names = "x", "mean", "lowerfence", "q1", "median", "q3", "upperfence"
                for name, figure in zip(names, figures, strict=True):
                    boxes[summary.condition][name].append(figure)
    data = [
        {"type": "box", "name": _text(condition), "marker": {"color": colour}, **box}
        for (condition, box), colour in zip(sorted(boxes.items()), cycle(qualitative.Dark2))
    ]
    scale = list(map(int, findings[0].variable.labels))
    layout = {
        "height": 300,
        "boxmode": "group",
        "xaxis": {"type": "category"},
        "yaxis": {"tickvals": scale, "range": [scale[0] - 0.2, scale[-1] + 0.2]} if scale else {},
    }
    return Chart("Range, quartiles and mean (dashed)", {"data": data, "layout": layout})


def ranking_chart(ranking: Ranking) -> Chart:
    """Each condition's win rate or mean, with its interval."""
    assert ranking.by
    scores = {_text(place.condition): place.score for place in ranking.places if place.score}
    ends = [(score.value, *(score.interval or (score.value,) * 2)) for score in scores.values()]
    name = "Win rate" if ranking.by.is_preference else f"Mean {ranking.measure}"
    trace = {
        "type": "scatter",
        "mode": "markers",
        "name": _text(name),
        "y": list(scores),
        "x": [value for value, _, _ in ends],
        "error_x": {
            "array": [high - value for value, _, high in ends],
            "arrayminus": [value - low for value, low, _ in ends],
            "width": 0,
        },
        "hovertemplate": "%{y}: %{x:.2f}<extra></extra>",
        "marker": {"color": _RAMP[-1], "size": 11},
        "cliponaxis": False,
    }
    layout = {
        "height": 50 + 32 * len(scores),
        "xaxis": _PERCENT if ranking.by.is_preference else {},
        "yaxis": {"type": "category", "range": [len(scores) - 0.5, -0.5]},
    }
    return Chart(f"{name}, with its 95% interval", {"data": [trace], "layout": layout})


def scatter(row: QuestionValidity, cell: Cell) -> Chart:
    """Plots a point for each item."""
    trace = {
        "type": "scatter",
        "mode": "markers",
        "name": "Item",
        "x": [point.x for point in cell.points.values()],
        "y": [point.y for point in cell.points.values()],
        "text": list(cell.points),
        "hovertemplate": "%{text}: %{x:.2f}, experts %{y:.2f}<extra></extra>",
        "marker": {"color": qualitative.Dark2[0], "size": 8, "opacity": 0.7},
    }
    layout = {
        "height": 240,
        "xaxis": {"title": {"text": "The model’s answer" if cell.column.is_model else "Score"}},
        "yaxis": {"title": {"text": f"Experts’ mean, {_text(row.variable.key)}"}},
    }
    return Chart(cell.column.name, {"data": [trace], "layout": layout})


def _comments(counts: list[CommentCount]) -> Chart:
    alone = len({count.condition for count in counts}) == 1
    rows = [_row(count.about, count.condition, alone=alone) for count in counts]
    traces = [
        {"name": "Positive", "x": [c.positive for c in counts], "marker": {"color": _RAMP[-1]}},
        {"name": "Negative", "x": [c.negative for c in counts], "marker": {"color": _RAMP[0]}},
    ]
    return _bars("Number of comments", rows, traces, barmode="stack")
