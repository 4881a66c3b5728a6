"""The table of how many sessions and raters a comparison of chatbots needs."""

from dataclasses import dataclass

from review.analysis.power import pairs_needed, sessions_needed
from review.studies.design import StudyPlan

RATERS = (1, 2, 3)  # of each item
EFFECTS = {
    "A large gap in means (0.8 SD)": 0.8,
    "A medium one (0.5 SD)": 0.5,
    "A small one (0.3 SD)": 0.3,
}
WIN_RATES = (0.8, 0.7, 0.6)


@dataclass(frozen=True)
class Sizing:
    sessions: int  # that the smallest condition has
    needs: dict[str, list[int]]  # sessions for each condition, by effect and then by `RATERS`
    raters: tuple[int, ...] = RATERS


def sizing(plan: StudyPlan) -> Sizing:
    sizes = [size for _, size in plan.conditions]
    count = max(len(sizes), 2)
    needs = {label: [sessions_needed(d, n, count) for n in RATERS] for label, d in EFFECTS.items()}
    for rate in WIN_RATES:
        needs[f"Preferred {rate:.0%} of the time"] = [pairs_needed(rate, n, count) for n in RATERS]
    return Sizing(min(sizes, default=0), needs)
