"""Sums up an experiment's sessions, and compares its arms."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from statistics import fmean, stdev
from typing import Self

from counseling.engine.dialogue import Dialogue
from counseling.engine.intentions import load_intentions
from counseling.engine.schemes import takes_a_policy
from simulation.clients.at_risk import people_at_risk
from simulation.clients.profiles import load_cast
from simulation.evaluation.design import Arm, Design
from simulation.evaluation.significance import (
    ALPHA,
    Difference,
    Interval,
    compare,
    holm,
    mean_interval,
)

MEASURES = {
    "ssr": "SSR",
    "exchanges": "Exchanges",
    "forced_rate": "Forced",
    "ul": "UL",
    "sdc": "SDC",
    "eid": "EID",
    "eid_end": "Start − end",
}
GENERATED, AT_RISK = "generated clients", "people at risk"
UNLIKE_LENGTHS = 1.25  # the ratio of mean lengths from which EID is not fairly compared

Place = tuple[str, int]  # a client and a seed


@dataclass(frozen=True)
class Outcome:
    """What the results need of a session. One that failed or is unfinished has no metrics."""

    arm: str
    client: str
    seed: int
    metrics: Mapping[str, float | None]
    error: str = ""
    slips: int = 0
    intentions: tuple[tuple[int, str], ...] = ()  # each reply's, with its stage

    @classmethod
    def of(cls, record: Dialogue) -> Self:
        return cls(
            record.arm,
            record.client_key,
            record.seed or 0,
            record.metrics or {},
            record.error,
            len(record.slips),
            tuple((turn.stage or 0, turn.intention) for turn in record.turns if turn.intention),
        )

    @property
    def state(self) -> str:
        return "finished" if self.metrics else "failed" if self.error else "unfinished"

    @property
    def values(self) -> list[float | None]:
        return [self.metrics.get(measure) for measure in MEASURES]

    @property
    def group(self) -> str:
        """Its condition: one of the paper's profiles, the people at risk, or the other clients."""
        if self.client in people_at_risk():
            return AT_RISK
        return self.client if self.client in load_cast().profiles else GENERATED


@dataclass(frozen=True)
class Mean:
    value: float
    sd: float | None
    interval: Interval | None
    units: int


@dataclass(frozen=True)
class Summary:
    group: str
    arm: Arm
    finished: int
    failed: int
    unfinished: int
    slipped: int  # sessions in which the client spoke as a therapist
    means: dict[str, Mean | None]  # by measure


@dataclass(frozen=True)
class Comparison:
    """The first arm less the second."""

    group: str
    measure: str
    first: Arm
    second: Arm
    difference: Difference
    adjusted_p: float

    @property
    def arms(self) -> list[str]:
        return [self.first.label, self.second.label]

    @property
    def is_significant(self) -> bool:
        return self.adjusted_p < ALPHA


class Results:
    def __init__(self, design: Design, outcomes: Iterable[Outcome]) -> None:
        self.design, self.outcomes = design, list(outcomes)
        self.groups = list(dict.fromkeys(outcome.group for outcome in self.outcomes))
        self._cells: defaultdict[tuple[str, str], list[Outcome]] = defaultdict(list)
        for outcome in self.outcomes:
            self._cells[outcome.group, outcome.arm].append(outcome)

    @cached_property
    def summaries(self) -> list[Summary]:
        return [self._summary(*cell) for cell in product(self.groups, self.design.arms)]

    def _summary(self, group: str, arm: Arm) -> Summary:
        outcomes = self._cells[group, arm.label]
        states = [outcome.state for outcome in outcomes]
        return Summary(
            group,
            arm,
            finished=states.count("finished"),
            failed=states.count("failed"),
            unfinished=states.count("unfinished"),
            slipped=sum(outcome.slips > 0 for outcome in outcomes),
            means={m: _mean(_by_unit(group, self._values(group, arm, m))) for m in MEASURES},
        )

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """Tests each contrast, with Holm's correction within each group and measure."""
        found, contrasts = [], self.design.contrasts
        for group, measure in product(self.groups, MEASURES):
            family = {}
            for first, second in contrasts:
                if pairs := self._pairs_in(group, first, second, measure):
                    family[first, second] = compare([ours - theirs for ours, theirs in pairs])
            adjusted = holm([difference.p for difference in family.values()])
            found += [
                Comparison(group, measure, *arms, difference, p)
                for (arms, difference), p in zip(family.items(), adjusted, strict=True)
            ]
        return found

    def pairs(self, first: Arm, second: Arm, measure: str) -> list[tuple[float, float]]:
        """The two arms' values in each matched pair of sessions, over all groups."""
        return [p for group in self.groups for p in self._pairs_in(group, first, second, measure)]

    def _pairs_in(
        self, group: str, first: Arm, second: Arm, measure: str
    ) -> list[tuple[float, float]]:
        ours, theirs = (self._values(group, arm, measure) for arm in (first, second))
        both = [{at: arm[at] for at in ours if at in theirs} for arm in (ours, theirs)]
        return list(zip(*(_by_unit(group, values) for values in both), strict=True))

    @cached_property
    def intentions(self) -> dict[tuple[str, str], dict[int, dict[str, int]]]:
        """How often each intention was chosen, by group and arm, then stage, then its name."""
        names = [intention.name for intention in load_intentions()]
        found = {}
        for cell in product(self.groups, [arm.label for arm in self.design.arms]):
            if chosen := Counter(pair for o in self._cells[cell] for pair in o.intentions):
                stages = sorted({stage for stage, _ in chosen})
                found[cell] = {stage: {n: chosen[stage, n] for n in names} for stage in stages}
        return found

    def _values(self, group: str, arm: Arm, measure: str) -> dict[Place, float]:
        return {
            (outcome.client, outcome.seed): value
            for outcome in self._cells[group, arm.label]
            if (value := outcome.metrics.get(measure)) is not None
        }

    @property
    def warnings(self) -> list[str]:
        """What a reader must know before trusting the figures."""
        summaries, total = self.summaries, len(self.outcomes)
        failed, unfinished, slipped = (
            sum(getattr(summary, name) for summary in summaries)
            for name in ("failed", "unfinished", "slipped")
        )
        lengths = [mean.value for s in summaries if (mean := s.means["exchanges"])]
        untrained = takes_a_policy(arm.scheme for arm in self.design.arms if not arm.policy)
        raised = {
            "No trained policy was used, so deepsage drew its intentions at random.": untrained,
            f"{failed} of {total} sessions failed. They are in no mean and no pair, which flatters "
            "a scheme that fails when a session goes badly.": failed,
            f"{unfinished} of {total} sessions are not finished. Short sessions finish first, so "
            "these figures will change.": unfinished and lengths,
            f"In {slipped} of {total} sessions the client seems to speak as a therapist.": slipped,
            "Sessions differ in length, and EID is larger in longer ones. Read “Start − end” "
            "beside it.": lengths and max(lengths) > UNLIKE_LENGTHS * min(lengths),
        }
        return [warning for warning, applies in raised.items() if applies]


def _by_unit(group: str, values: Mapping[Place, float]) -> list[float]:
    """The values to test. One person's sessions are alike, so they count once, as their mean."""
    if group not in (GENERATED, AT_RISK):
        return list(values.values())
    by_client = defaultdict(list)
    for (client, _), value in values.items():
        by_client[client].append(value)
    return [fmean(own) for own in by_client.values()]


def _mean(values: Sequence[float]) -> Mean | None:
    if not values:
        return None
    sd = stdev(values) if len(values) > 1 else None
    return Mean(fmean(values), sd, mean_interval(values), len(values))
