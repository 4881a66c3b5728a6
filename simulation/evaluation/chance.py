"""Whether a policy beat random intentions: by a higher SSR, in fewer exchanges."""

from dataclasses import dataclass
from statistics import fmean

from counseling.engine.schemes import RANDOM
from simulation.evaluation.results import MEASURES, Results
from simulation.evaluation.significance import ALPHA, Interval, compare, mean_interval

BETTER = {"ssr": 1, "exchanges": -1}  # the sign of a difference that favours the policy
_VERDICTS = {
    "ssr": {1: "met more of its goals", -1: "met fewer of its goals"},
    "exchanges": {1: "finished sooner", -1: "took longer"},
}


@dataclass(frozen=True)
class Contest:
    """One measure, over the matched sessions of every kind of client."""

    measure: str
    pairs: int
    policy: float
    chance: float
    interval: Interval | None  # of the mean difference, at 95%
    p: float

    @property
    def name(self) -> str:
        return MEASURES[self.measure]

    @property
    def difference(self) -> float:
        return self.policy - self.chance

    @property
    def lead(self) -> int:
        """1 where the policy was significantly better, -1 where it was worse, and otherwise 0."""
        return (self.p < ALPHA) * (1 if self.difference * BETTER[self.measure] > 0 else -1)


def against_chance(results: Results) -> list[Contest]:
    """Compares the first arm with `random`. A measure with no pair of sessions is left out."""
    arms, contests = results.design.arms, []
    chance = next(arm for arm in arms if arm.scheme == RANDOM)
    for measure in BETTER:
        if pairs := results.pairs(arms[0], chance, measure):
            gaps = [ours - theirs for ours, theirs in pairs]
            policy, random = map(fmean, zip(*pairs, strict=True))
            interval, p = mean_interval(gaps), compare(gaps).p
            contests.append(Contest(measure, len(pairs), policy, random, interval, p))
    return contests


def verdict(contests: list[Contest]) -> str:
    """The result in a sentence, for a page that names the policy."""
    start = f"In {contests[0].pairs} matched pairs of simulated sessions it"
    if found := [_VERDICTS[each.measure][each.lead] for each in contests if each.lead]:
        return f"{start} {' and '.join(found)}, compared with random intentions."
    return f"{start} did not clearly differ from random intentions."
