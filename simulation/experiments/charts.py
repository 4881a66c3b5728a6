"""An experiment's means with their intervals, and its heat maps of intentions."""

import textwrap
from dataclasses import dataclass

from counseling.engine.intentions import load_intentions
from simulation.charts import COLOURS, Chart, label
from simulation.evaluation.results import MEASURES, Results

LABEL_WIDTH = 26  # characters on a line


def mean_charts(results: Results) -> list[Chart]:
    """A chart for each measure. A sweep's values lie one below the other, in their order."""
    arms = [arm.label for arm in results.design.arms]
    legend = tuple(zip(results.groups, COLOURS, strict=False))
    lines = [list(map(label, textwrap.wrap(arm, LABEL_WIDTH))) for arm in arms]
    rows = {
        "tickvals": list(range(len(arms))),
        "ticktext": ["<br>".join(wrapped) for wrapped in lines],
        "range": [len(arms) - 0.5, -0.5],
    }
    layout = {"height": 40 + len(arms) * (18 + 14 * max(map(len, lines))), "yaxis": rows}
    charts = []
    for measure, title in MEASURES.items():
        data = []
        for place, (group, colour) in enumerate(legend):
            found = (s.means[measure] for s in results.summaries if s.group == group)
            means = {row: mean for row, mean in enumerate(found) if mean}
            margins = [m.interval and m.interval[1] - m.value for m in means.values()]
            data.append(
                {
                    "mode": "markers",
                    "name": group,
                    "x": [mean.value for mean in means.values()],
                    "y": [row + 0.22 * (place - (len(legend) - 1) / 2) for row in means],
                    "error_x": {"array": margins, "width": 0},
                    "marker": {"color": colour, "size": 9, "symbol": place},
                    "hovertemplate": "%{x:.3f}",
                }
            )
        if any(trace["x"] for trace in data):
            charts.append(Chart(title, data, layout, legend))
    return charts


@dataclass(frozen=True)
class HeatMap:
    group: str
    arm: str
    counts: dict[int, dict[str, int]]  # by stage and intention

    @property
    def chart(self) -> Chart:
        names = [intention.name for intention in load_intentions()]
        trace = {
            "type": "heatmap",
            "x": list(self.counts),
            "y": names,
            "z": [[row[n] / sum(row.values()) for row in self.counts.values()] for n in names],
            "customdata": [[row[name] for row in self.counts.values()] for name in names],
            "hovertemplate": "%{y} in stage %{x}: %{z:.0%} (%{customdata})<extra></extra>",
            "colorscale": [[0, "rgba(36,122,92,0.06)"], [1, "rgb(36,150,105)"]],
            "colorbar": {"thickness": 8, "tickformat": ".0%", "outlinewidth": 0},
            "zmin": 0,
            "zmax": 1,
            "xgap": 2,
            "ygap": 2,
        }
        layout = {
            "height": 250,
            "xaxis": {"type": "category", "title": {"text": "Stage"}, "showgrid": False},
            "yaxis": {"autorange": "reversed", "showgrid": False},
        }
        return Chart(f"{self.arm} · {self.group}", [trace], layout)


def heat_maps(results: Results) -> list[HeatMap]:
    return [HeatMap(group, arm, counts) for (group, arm), counts in results.intentions.items()]
