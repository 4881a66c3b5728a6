"""Arranges a client's parts the ways that their pages show them."""

from dataclasses import dataclass

from simulation.clients.parts import (
    Acquaintance,
    Belief,
    Chapter,
    CoreBelief,
    Event,
    Habits,
    Summary,
)
from simulation.clients.person import Network, Node, Person
from simulation.clients.stages import LifeStage, life_stages


@dataclass(frozen=True)
class Episode:
    key: str
    event: Event | None  # an imported memory's can be missing
    nodes: list[Node]


@dataclass(frozen=True)
class Period:
    stage: LifeStage
    ages: range | None
    chapter: Chapter | None
    episodes: list[Episode]
    network: Network


@dataclass(frozen=True)
class Branch:
    key: str
    belief: Belief
    episodes: list[Episode]


@dataclass(frozen=True)
class Root:
    key: str
    core: CoreBelief
    branches: list[Branch]


def profile(person: Person) -> dict[str, dict[str, object]]:
    """The attributes with their labels, under the key of the part that holds them."""
    found = {
        "traits": person.traits,
        "habits": person.find(Habits, "habits"),
        "summary": person.find(Summary, "summary"),
    }
    return {
        key: {
            name.replace("_", " ").capitalize(): ", ".join(v) if isinstance(v, tuple) else v
            for name, v in part
            if v and name != "kind"
        }
        for key, part in found.items()
        if part and key in person.parts
    }


def periods(person: Person) -> list[Period]:
    ages = life_stages(person.intake.age) if person.intake.age else {}
    every = [
        Period(
            stage,
            ages.get(stage),
            person.find(Chapter, f"chapter-{stage}"),
            _episodes(person, [n for n in person.nodes.values() if n.memory.stage is stage]),
            person.network(stage),
        )
        for stage in LifeStage
    ]
    return [period for period in every if period.chapter or period.episodes or period.network.ties]


def tie_grid(shown: list[Period]) -> dict[str, list[list[Acquaintance]]]:
    """For each relationship, its ties in each period."""
    ties = [list(period.network.ties.values()) for period in shown]
    return {
        relationship: [[tie for tie in some if tie.relationship == relationship] for some in ties]
        for relationship in dict.fromkeys(tie.relationship for some in ties for tie in some)
    }


def belief_tree(person: Person) -> list[Root]:
    def branch(key: str, belief: Belief) -> Branch:
        nodes = [n for n in person.nodes.values() if n.reaction and n.reaction.belief == key]
        return Branch(key, belief, _episodes(person, nodes))

    beliefs = person.each(Belief)
    return [
        Root(key, core, [branch(k, belief) for k, belief in beliefs.items() if belief.core == key])
        for key, core in person.each(CoreBelief).items()
    ]


def _episodes(person: Person, nodes: list[Node]) -> list[Episode]:
    return [
        Episode(key, person.find(Event, key), [node for node in nodes if node.memory.event == key])
        for key in dict.fromkeys(node.memory.event for node in nodes)
    ]
