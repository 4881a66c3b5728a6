"""Decides, from the seed alone, which parts a client has and what each is to be about.

A small model that is asked for fifty events writes one event fifty times. So each is given its own
theme, age, company and belief, and the model writes what happened.
"""

from dataclasses import dataclass
from itertools import cycle
from random import Random
from typing import Literal

from simulation.clients.generation.prompts import Role, Theme, load_prompts
from simulation.clients.parts import Acquaintance, Belief, Chapter, CoreBelief, Event
from simulation.clients.person import Person, Size
from simulation.clients.stages import AGES, LifeStage, life_stages

ASSUMED_AGE = 45  # of a client whose record has none


@dataclass(frozen=True)
class Scale:
    core_beliefs: int
    beliefs: int  # for each core belief, in each stage
    ties: int  # in each stage, at most
    events: int
    descriptions: tuple[int, ...]  # of each event in turn


SCALES: dict[Size, Scale] = {
    "brief": Scale(core_beliefs=2, beliefs=1, ties=3, events=10, descriptions=(2, 1)),
    "paper": Scale(core_beliefs=3, beliefs=2, ties=5, events=54, descriptions=(3, 2)),
}


@dataclass(frozen=True)
class PlannedBelief:
    stage: LifeStage
    core: str
    area: str


@dataclass(frozen=True)
class PlannedEvent:
    stage: LifeStage
    age: int | None
    theme: Theme
    belief: str
    tie: str  # none for an event that the client may have been alone in
    descriptions: int


@dataclass(frozen=True)
class LifePlan:
    """What each part is to be about, by its key."""

    stages: dict[LifeStage, range]
    core_beliefs: dict[str, str]
    beliefs: dict[str, PlannedBelief]
    ties: dict[str, tuple[LifeStage, Role]]
    events: dict[str, PlannedEvent]

    @property
    def part_count(self) -> int:
        nodes = sum(event.descriptions for event in self.events.values())
        listed = [*self.stages, *self.core_beliefs, *self.beliefs, *self.ties, *self.events]
        return len(("traits", "habits", "summary")) + len(listed) + 2 * nodes


def make_plan(person: Person) -> LifePlan:
    if person.making.source == "published":
        return _plan_of(person.changed(parts=person.parts | person.making.replacing))
    prompts, scale = load_prompts(), SCALES[person.recipe.size]
    draws = Random(f"{person.recipe.seed} {person.intake.id}")
    stages = life_stages(person.intake.age or ASSUMED_AGE)
    themes = draws.sample(prompts.core_themes, scale.core_beliefs)
    cores = {f"core-{number}": theme for number, theme in enumerate(themes, 1)}
    plan = LifePlan(stages, cores, {}, {}, {})
    descriptions = cycle(scale.descriptions)
    for stage, count in share_out(scale.events, person, list(stages)).items():
        ages, areas = stages[stage], cycle(draws.sample(prompts.belief_areas, 4))
        beliefs = {
            f"belief-{stage}-{number}": PlannedBelief(stage, core, next(areas))
            for number, core in enumerate(list(cores) * scale.beliefs, 1)
        }
        roles = _roles(person, stage, ages)[: scale.ties]
        ties = {f"tie-{stage}-{number}": (stage, role) for number, role in enumerate(roles, 1)}
        assessed = _assessed(person) if stage is LifeStage.RECENT else []
        others = [Theme(about=about) for about in prompts.themes[stage]]
        draws.shuffle(others)
        subjects, held, company = cycle(assessed + others), cycle(beliefs), cycle(ties)
        for index in range(count):
            theme = next(subjects)
            plan.events[f"event-{stage}-{index + 1:02}"] = PlannedEvent(
                stage,
                ages[(2 * index + 1) * len(ages) // (2 * count)],
                theme,
                next(held),
                "" if theme in assessed else next(company),
                next(descriptions),
            )
        plan.beliefs.update(beliefs)
        plan.ties.update(ties)
    return plan


def _plan_of(person: Person) -> LifePlan:
    """A plan for a client that Sage did not plan: each part is to be about what it is about now."""
    stages = AGES | {LifeStage.RECENT: range(0)}
    return LifePlan(
        {chapter.stage: stages[chapter.stage] for chapter in person.each(Chapter).values()},
        {key: core.belief for key, core in person.each(CoreBelief).items()},
        {key: PlannedBelief(b.stage, b.core, b.rule) for key, b in person.each(Belief).items()},
        {
            key: (t.stage, Role(relationship=t.relationship, stages=(), pronoun=_pronoun(t)))
            for key, t in person.each(Acquaintance).items()
        },
        {
            key: PlannedEvent(
                e.stage, None, Theme(about=e.event), e.belief, "", min(len(e.descriptions), 3) or 1
            )
            for key, e in person.each(Event).items()
        },
    )


def _pronoun(tie: Acquaintance) -> Literal["They", "He|She"]:
    return "They" if tie.count > 1 else "He|She"


def share_out(events: int, person: Person, stages: list[LifeStage]) -> dict[LifeStage, int]:
    """Shares events among the stages in proportion to their weights, by Sainte-Laguë's method."""
    counts = dict.fromkeys(stages, 0)
    for _ in range(events):
        due = max(stages, key=lambda s: person.recipe.weights.get(s, 0) / (2 * counts[s] + 1))
        counts[due] += 1
    return counts


def _roles(person: Person, stage: LifeStage, ages: range) -> list[Role]:
    status = person.intake.marital_status.lower()
    has_partner = status in ("married", "已婚") or "partner" in status
    return [
        _with_a_pronoun(role, person)
        for role in load_prompts().roles
        if stage in role.stages
        and ages.start <= role.oldest
        and (has_partner or role.relationship != "partner")
    ]


def _with_a_pronoun(role: Role, person: Person) -> Role:
    """Gives a role the pronoun that fits its name. A partner's is left to the model."""
    if role.pronoun != "He|She" or role.relationship == "partner":
        return role
    draws = Random(f"{person.recipe.seed} {person.intake.id} {role.relationship}")
    return role.model_copy(update={"pronoun": draws.choice(["He", "She"])})


def _assessed(person: Person) -> list[Theme]:
    prompts = load_prompts()
    first, *rest = prompts.assessed
    risk = [prompts.suicide_theme] if person.intake.suicide_risk else []
    return [first, *risk, *rest]
