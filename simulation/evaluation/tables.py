"""An experiment's results as tables, in CSV and LaTeX."""

import re
from collections.abc import Callable

from counseling.textfiles import csv_text
from simulation.evaluation.results import MEASURES, Comparison, Mean, Results

ResultRow = dict[str, str | float | None]

_LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*"},  # after a line break they would be its options
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "τ": r"$\tau$",
    "α": r"$\alpha$",
    "−": "$-$",
}


def summary_rows(results: Results) -> list[ResultRow]:
    return [
        {
            "group": summary.group,
            "arm": summary.arm.label,
            "measure": measure,
            "mean": mean.value if mean else None,
            "sd": mean.sd if mean else None,
            **_bounds(mean.interval if mean else None),
            "n": mean.units if mean else 0,
            "finished": summary.finished,
            "failed": summary.failed,
            "unfinished": summary.unfinished,
            "slipped": summary.slipped,
        }
        for summary in results.summaries
        for measure, mean in summary.means.items()
    ]


def comparison_rows(results: Results) -> list[ResultRow]:
    return [
        {
            "group": comparison.group,
            "measure": comparison.measure,
            "first": comparison.first.label,
            "second": comparison.second.label,
            "pairs": comparison.difference.pairs,
            "median_difference": comparison.difference.median,
            **_bounds(comparison.difference.interval),
            "rank_biserial": comparison.difference.effect,
            "p": comparison.difference.p,
            "p_holm": comparison.adjusted_p,
        }
        for comparison in results.comparisons
    ]


def session_rows(results: Results) -> list[ResultRow]:
    return [
        {
            "arm": outcome.arm,
            "client": outcome.client,
            "seed": outcome.seed,
            **dict(zip(MEASURES, outcome.values, strict=True)),
            "slips": outcome.slips,
            "error": outcome.error,
        }
        for outcome in results.outcomes
    ]


def intention_rows(results: Results) -> list[ResultRow]:
    return [
        {"group": group, "arm": arm, "stage": stage, **counts}
        for (group, arm), by_stage in results.intentions.items()
        for stage, counts in by_stage.items()
    ]


def _bounds(interval: tuple[float, float] | None) -> ResultRow:
    return dict(zip(["low", "high"], interval or (None, None), strict=True))


def _csv(rows: Callable[[Results], list[ResultRow]]) -> Callable[[Results], str]:
    def write(results: Results) -> str:
        found = rows(results)
        return csv_text(list(found[0]) if found else [], (list(row.values()) for row in found))

    return write


def summary_latex(results: Results) -> str:
    rows = [
        [
            _text(summary.group),
            _text(summary.arm.label),
            str(summary.finished),
            str(summary.failed),
            *map(_mean, summary.means.values()),
        ]
        for summary in results.summaries
    ]
    return _tabular(["Clients", "Scheme", "Finished", "Failed", *MEASURES.values()], 2, rows)


def comparisons_latex(results: Results) -> str:
    header = ["Clients", "Measure", "Comparison", "Pairs", "Median", "95% CI", "r", "p", "Holm p"]
    return _tabular(header, 3, list(map(_comparison, results.comparisons)))


def _comparison(comparison: Comparison) -> list[str]:
    difference, adjusted = comparison.difference, p_value(comparison.adjusted_p)
    return [
        _text(comparison.group),
        _text(MEASURES[comparison.measure]),
        _text(f"{comparison.first.label} − {comparison.second.label}"),
        str(difference.pairs),
        f"${difference.median:+.3f}$",
        "$[{:.3f}, {:.3f}]$".format(*difference.interval) if difference.interval else "--",
        f"${difference.effect:+.2f}$",
        f"${p_value(difference.p)}$",
        rf"$\mathbf{{{adjusted}}}$" if comparison.is_significant else f"${adjusted}$",
    ]


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def _mean(mean: Mean | None) -> str:
    if mean is None:
        return "--"
    return f"${mean.value:.3f}$" if mean.sd is None else rf"${mean.value:.3f} \pm {mean.sd:.3f}$"


def _text(text: str) -> str:
    return "".join(_LATEX.get(mark, mark) for mark in re.sub(r"\s+", " ", text))


def _tabular(header: list[str], labels: int, rows: list[list[str]]) -> str:
    """Writes a LaTeX table, which needs the booktabs package."""
    head, *body = (" & ".join(row) + r" \\" for row in [list(map(_text, header)), *rows])
    begin = rf"\begin{{tabular}}{{{'l' * labels}{'r' * (len(header) - labels)}}}"
    return "\n".join(
        [begin, r"\toprule", head, r"\midrule", *body, "\\bottomrule\n\\end{tabular}\n"]
    )


FILES: dict[str, Callable[[Results], str]] = {
    "summary.csv": _csv(summary_rows),
    "summary.tex": summary_latex,
    "comparisons.csv": _csv(comparison_rows),
    "comparisons.tex": comparisons_latex,
    "intentions.csv": _csv(intention_rows),
    "sessions.csv": _csv(session_rows),
}
