"""The steps that write a client: the two profiles, and then the paper's four phases."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from random import Random
from typing import Any

from simulation.clients.generation import context
from simulation.clients.generation.plan import LifePlan
from simulation.clients.generation.prompts import Slot, load_prompts
from simulation.clients.parts import (
    Acquaintance,
    Belief,
    Chapter,
    CoreBelief,
    Event,
    Habits,
    Memory,
    Part,
    Reaction,
    Summary,
    Traits,
    memory_key,
    reaction_key,
)
from simulation.clients.person import Person
from simulation.clients.stages import LifeStage

INITIALS = "ABCDEGHJKLMNPRST"
NAMINGS = {"He|She": "name", "She": "her_name", "He": "his_name"}  # the slot for each pronoun
RECENT = LifeStage.RECENT


@dataclass(frozen=True)
class Step:
    key: str
    task: str  # its name in generation.toml
    background: str
    build: Callable[[dict[str, Any]], Part]
    blanks: dict[str, object] = field(default_factory=dict)  # in the task's words
    without: tuple[str, ...] = ()  # slots that this step does not need
    leads: dict[str, str] = field(default_factory=dict)  # in place of the slots' own

    @property
    def prompt(self) -> str:
        return f"{self.background}\n\n{load_prompts().tasks[self.task].do.format(**self.blanks)}"

    def slots(self, draws: Random) -> dict[str, Slot]:
        """The answer's keys. A name gets a drawn initial, or every mother would be a Sarah."""
        slots = {}
        for key, slot in load_prompts().tasks[self.task].slots.items():
            if key not in self.without:
                lead = draws.choice(INITIALS) if slot.form == "name" else self.leads.get(key)
                slots[key] = slot.model_copy(update={"lead": lead or slot.lead})
        return slots


def ready_steps(person: Person, plan: LifePlan) -> list[Step]:
    """The steps whose part is missing and whose inputs are there. None depends on another."""
    phases = (_profile, _ties, _beliefs, _events, _memories, _reactions)
    steps = (step for phase in phases for step in phase(person, plan))
    return [step for step in steps if step.key not in person.parts]


def _builder(kind: Callable[..., Part], **known: object) -> Callable[[dict[str, Any]], Part]:
    """Makes a part of this kind from what is known already and the model's answer."""
    return lambda answer: kind(**known | answer)


def _ages(stage: LifeStage, ages: range) -> str:
    if stage is RECENT:
        return "in the last year"
    return f"in my {stage.label.lower()}, from age {ages[0]} to {ages[-1]}"


def _traits(answer: dict[str, Any]) -> Part:
    character = tuple(answer.pop(name) for name in ("temperament", "weakness", "strength"))
    return Traits(character=character, appearance=(answer.pop("appearance"),), **answer)


def _profile(person: Person, plan: LifePlan) -> Iterator[Step]:
    intake = person.intake
    origin = context.lines(Person=intake.identity, Background=intake.background)
    yield Step("traits", "traits", origin, _traits)
    if "traits" not in person.parts:
        return
    for stage, ages in plan.stages.items():
        known = context.life(person, stage, with_chapter=False)
        if stage is RECENT:
            known = f"{known}\n{context.consultation(intake)}".strip()

        def build(answer: dict[str, Any], stage: LifeStage = stage) -> Part:
            return Chapter(stage=stage, experience=" ".join(answer.values()))

        yield Step(f"chapter-{stage}", "chapter", known, build, {"when": _ages(stage, ages)})
    if f"chapter-{RECENT}" in person.parts:
        yield Step("habits", "habits", context.life(person, RECENT), _builder(Habits))
        if plan.ties.keys() <= person.parts.keys() | person.making.failed.keys():
            people = {
                stage.label: " ".join(
                    d for t in person.each(Acquaintance, stage).values() for d in t.description
                )
                for stage in (LifeStage.CHILDHOOD, RECENT)
            }
            known = f"{context.life(person, RECENT)}\n\nPeople:\n{context.lines(**people)}"
            yield Step("summary", "summary", known, _builder(Summary))


def _ties(person: Person, plan: LifePlan) -> Iterator[Step]:
    for key, (stage, role) in plan.ties.items():
        if f"chapter-{stage}" not in person.parts:
            continue
        same = [k for k, (_, other) in plan.ties.items() if other == role and role.lifelong]
        name = next((tie.name for k in same if (tie := person.find(Acquaintance, k))), "")
        if same and not name and key != same[0]:
            continue  # the first stage that has this person names them
        known = {"stage": stage, "relationship": role.relationship, "name": name}

        def build(answer: dict[str, Any], known: dict[str, Any] = known) -> Part:
            lists = {name: [answer[name]] for name in ("familiarity", "description")}
            given = "".join(answer.pop(slot, "") for slot in NAMINGS.values())
            return Acquaintance(**known | answer | lists | {"name": given or known["name"]})

        blanks: dict[str, object] = {
            "who": f"my {role.relationship} {name}".strip(),
            "when": _ages(stage, plan.stages[stage]),
        }
        asked = "" if name else NAMINGS.get(role.pronoun, "count")
        without = tuple(slot for slot in (*NAMINGS.values(), "count") if slot != asked)
        lead = f"({role.pronoun}) {load_prompts().tasks['tie'].slots['description'].lead}"
        life = context.life(person, stage)
        yield Step(key, "tie", life, build, blanks, without, {"description": lead})


def _beliefs(person: Person, plan: LifePlan) -> Iterator[Step]:
    """Phase 1: the core beliefs of today, traced back through the past."""
    if f"chapter-{RECENT}" not in person.parts:
        return
    for key, theme in plan.core_beliefs.items():
        yield Step(
            key, "core", context.life(person, RECENT), _builder(CoreBelief), {"theme": theme}
        )
    for key, planned in plan.beliefs.items():
        core, stage = person.find(CoreBelief, planned.core), planned.stage
        if core and f"chapter-{stage}" in person.parts:
            when = _ages(stage, plan.stages[stage])
            blanks: dict[str, object] = {"core": core.belief, "area": planned.area, "when": when}
            build = _builder(Belief, stage=stage, core=planned.core)
            yield Step(key, "belief", context.life(person, stage), build, blanks)


def _events(person: Person, plan: LifePlan) -> Iterator[Step]:
    """Phase 2: the events of each stage."""
    for key, planned in plan.events.items():
        belief, tie = person.find(Belief, planned.belief), person.find(Acquaintance, planned.tie)
        if not belief or (planned.tie and not tie):
            continue
        known = {"stage": planned.stage, "age": planned.age, "belief": planned.belief}
        known["who"] = tie.who if tie else ""

        def build(answer: dict[str, Any], known: dict[str, Any] = known) -> Part:
            chain = [answer.get(name) for name in ("cause", "event", "result")]
            told = {name: answer[name] for name in ("event", "when", "where", "impact")}
            return Event(**known | told, descriptions=tuple(filter(None, chain)))

        blanks: dict[str, object] = {
            "when": _at(planned.stage, planned.age),
            "theme": planned.theme.about,
            "company": f" It involved {tie.who}." if tie else "",
            "belief": belief.about_self,
        }
        without = ("cause", "result")[: 3 - planned.descriptions]
        life = context.life(person, planned.stage)
        yield Step(key, "event", life, build, blanks, without, {"event": planned.theme.lead})


def _at(stage: LifeStage, age: int | None) -> str:
    if stage is RECENT:
        return "in the last few months"
    return f"when I was {age}" if age else f"in my {stage.label.lower()}"


def _memories(person: Person, plan: LifePlan) -> Iterator[Step]:
    """Phase 3: a factual memory of each event."""
    for event_key, event in person.each(Event).items():
        keys = [memory_key(event_key, n + 1) for n in range(len(event.descriptions))]
        for key, cause, description in zip(keys, ["", *keys], event.descriptions, strict=False):
            blanks: dict[str, object] = {
                "when": _at(event.stage, event.age),
                "setting": f"{event.when} {event.where}",
                "event": " ".join(event.descriptions),
                "moment": description,
            }
            shared = event.model_dump(include={"stage", "who", "when", "where"})
            build = _builder(Memory, event=event_key, cause=cause, what=description, **shared)
            without = tuple(name for name in ("who", "where") if shared[name])
            yield Step(key, "memory", context.life(person, event.stage), build, blanks, without)


def _reactions(person: Person, plan: LifePlan) -> Iterator[Step]:
    """Phase 4: the thought and the feeling that go with each memory."""
    for key, memory in person.each(Memory).items():
        event = person.find(Event, memory.event)
        belief = person.find(Belief, event.belief) if event else None
        if not (event and belief and (core := person.find(CoreBelief, belief.core))):
            continue
        blanks: dict[str, object] = {
            "story": memory.story,
            "beliefs": f"{core.belief} {belief.negative_assumption}",
        }
        known = {"stage": memory.stage, "memory": key, "core": belief.core, "belief": event.belief}
        yield Step(
            reaction_key(key),
            "reaction",
            context.life(person, memory.stage),
            _builder(Reaction, **known),
            blanks,
        )
