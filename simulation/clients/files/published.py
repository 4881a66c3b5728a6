"""Reads the published ECAs data set (AIR-DISCOVER/ECAs-Dataset), as its folders are.

A client is `profiles/ID/full_portrait.json` and, for some, `embodied_memory/ori_data/ID/NAME/`.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, Generic, TypeVar

from pydantic import AliasPath, BaseModel, BeforeValidator, Field, FiniteFloat

from simulation.clients import parts
from simulation.clients.files import unused
from simulation.clients.files.documents import parse, shaped
from simulation.clients.intake import Intake
from simulation.clients.person import Making, Person, Recipe
from simulation.clients.stages import LifeStage

T = TypeVar("T")
PORTRAIT = "full_portrait.json"


def _joined(value: Any) -> Any:
    """A value as text. A model wrote the set, so a list or a number can stand in a text's place."""
    items = value if isinstance(value, list) else [value]
    return "，".join(str(item) for item in items if item is not None)


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _stage(key: str) -> LifeStage:
    """The life stage of a key. Any name for the years after youth is Sage's last past stage."""
    named = (stage for stage in LifeStage if str(key).lower().startswith(stage))
    return next(named, LifeStage.MIDDLE_AGE)


def _era(key: object) -> str:
    """One spelling for a stage of the set, which may have several for Sage's last past stage."""
    stage, name = _stage(str(key)), str(key).lower()
    return stage if name.startswith(stage) else name


def _records(value: Any) -> Any:
    """The records in a list, less the bare words that some hold, such as the names of fields."""
    return [entry for entry in _listed(value) if isinstance(entry, dict)]


Text = Annotated[str, BeforeValidator(_joined)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_listed)]
Era = Annotated[str, BeforeValidator(_era)]
Records = Annotated[list[T], BeforeValidator(_records)]


def _at(*path: str, default: object = "") -> Any:
    return Field(default, validation_alias=AliasPath(*path))


class _Self(BaseModel):
    basic_information: dict[str, Text] = {}
    diagnosis: dict[str, Text] = {}
    character: Texts = ()
    appearance: Texts = ()
    hobbies: Texts = _at("interests_and_hobbies", "hobbies", default=())
    activities: Texts = _at("interests_and_hobbies", "activity", default=())
    growth_environment: Text = _at("environment")
    routine: Text = _at("daily_life", "routine")
    weekends: Text = _at("daily_life", "weekends")
    short_term_goals: Text = _at("dreams_and_aspirations", "short_term_goals")
    long_term_goals: Text = _at("dreams_and_aspirations", "long_term_goals")
    past_experiences: dict[str, Text] = {}
    persona_summary: Text = ""
    social_summary: Text = ""


class _Tie(BaseModel):
    relationship: Text
    count: int = Field(1, ge=0)
    familiarity: Annotated[tuple[FiniteFloat, ...], BeforeValidator(_listed)] = ()
    description: Texts = ()


class _Portrait(BaseModel):
    own: _Self = Field(alias="self-portrait")
    ties: dict[str, Records[_Tie]] = _at(
        "social-portrait", "social_connections_closeness", default={}
    )
    social_change: Text = _at("social-portrait", "social_connections_change")


class _Metadata(BaseModel):
    era: Era = Field(alias="stage_key")
    belief_id: Text = ""
    core_belief_id: Text = ""
    intermediate_belief_id: Text = ""
    event_id: Text = ""
    created_at: Text = ""
    thought: Text = _at("auto_thought")
    emotion: Text = ""
    behaviour: Text = _at("behavior")
    body: Text = _at("physiological_response")


class _Node(BaseModel, Generic[T]):
    page_content: T
    metadata: _Metadata


class _Belief(BaseModel):
    about_self: Text = _at("attitude", "self")
    about_others: Text = _at("attitude", "others")
    about_the_world: Text = _at("attitude", "world")
    rule: Text = _at("rules")
    positive_assumption: Text = ""
    negative_assumption: Text = ""


class _Event(BaseModel):
    event_id: Text = ""
    event: Text = ""
    when: Text = _at("happen_time")
    where: Text = _at("location")
    who: Text = _at("participants")
    impact: Text = ""


class _Description(BaseModel):
    who: Text = ""
    when: Text = ""
    where: Text = ""
    what: Text = ""
    how: Text = ""  # in a few
    description: Text = ""


class _Story(BaseModel):
    name: Text = ""
    key_events: Records[_Event] = []
    event_description: Records[_Description] = []


def read_published(portrait_file: Path, report: Callable[[str], object]) -> Person:
    """Reads a published client. `report` is told of whatever its files hold that it does not."""
    label = portrait_file.parent.name
    portrait = _load(_Portrait, portrait_file)
    memories = portrait_file.parents[2] / "embodied_memory" / "ori_data" / label
    space = _Space(next(iter(sorted(p for p in memories.glob("*") if p.is_dir())), None))
    own, known = portrait.own, portrait.own.basic_information
    fields = own.model_dump() | {
        "name": known.get("name") or next((s.name for s in space.events.values()), ""),
        "latin_name": known.get("en_name") or (space.folder.name if space.folder else ""),
        "social_change": portrait.social_change,
    }
    found: dict[str, parts.Part] = {
        kind.__name__.lower(): kind(**{n: fields[n] for n in kind.model_fields if n in fields})
        for kind in (parts.Traits, parts.Habits, parts.Summary)
    }
    for stage in LifeStage:
        told = (text for key, text in own.past_experiences.items() if _stage(key) is stage)
        if experience := " ".join(told).strip():
            found[f"chapter-{stage}"] = parts.Chapter(stage=stage, experience=experience)
        ties = (tie for key, some in portrait.ties.items() if _stage(key) is stage for tie in some)
        for number, tie in enumerate(ties, 1):
            found[f"tie-{stage}-{number}"] = parts.Acquaintance(stage=stage, **tie.model_dump())
    person = Person(
        intake=shaped(Intake, _intake(label, known | own.diagnosis), str(portrait_file)),
        recipe=Recipe(size="paper", language="Chinese"),
        making=Making(source="published"),
        parts=found | dict(space.read()),
    )
    files = [portrait_file, *sorted(memories.rglob("*.json"))]
    if left_out := unused.find({path: _document(path) for path in files}, person):
        report(f"{label}: left out: {left_out}.")
    return person


def _intake(label: str, known: dict[str, str]) -> dict[str, object]:
    """The intake's fields, which are empty as published and filled in by those who hold D4."""
    ours = {"martial_status": "marital_status", "drisk": "depression_risk", "srisk": "suicide_risk"}
    given = {ours.get(name, name): value for name, value in known.items() if value}
    filled = {name: given[name] for name in given.keys() & Intake.model_fields}
    return filled | {"id": label, "confidential": bool(filled)}


def _load(shape: type[T], path: Path) -> T:
    return shaped(shape, _document(path), str(path))


def _document(path: Path) -> object:
    return parse(path.read_bytes(), str(path))


class _Space:
    """A client's beliefs, events and memories. The set's ids hold within one stage only."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.events = self._file(dict[Era, _Story], "past_experiences")
        self._keys: dict[tuple[str, str, str], str] = {}
        self._counts: Counter[str] = Counter()

    def read(self) -> Iterator[tuple[str, parts.Part]]:
        yield from self._beliefs()
        details = {
            (era, one.description): one
            for era, story in self._file(dict[Era, _Story], "event_description").items()
            for one in story.event_description
        }
        by_event: dict[tuple[str, str], list[tuple[_Metadata, _Description]]] = {}
        for node in self._in_order(self._file(dict[str, _Node[Text]], "memory")):
            about, text = node.metadata, node.page_content
            bare = _Description(description=text, when=about.created_at)
            told = details.get((about.era, text), bare)
            by_event.setdefault((about.era, about.event_id), []).append((about, told))
        for era, story in self.events.items():
            for event in story.key_events:
                nodes = by_event.pop((era, event.event_id), [])
                key = self._new_key("event", era, event.event_id)
                belief = nodes[0][0].intermediate_belief_id if nodes else ""
                yield (
                    key,
                    parts.Event(
                        stage=_stage(era),
                        belief=self._keys.get(("belief", era, belief), ""),
                        descriptions=tuple(told.what or told.description for _, told in nodes),
                        **event.model_dump(exclude={"event_id"}),
                    ),
                )
                yield from self._nodes(key, nodes)
        for (era, missing), nodes in by_event.items():
            yield from self._nodes(self._new_key("event", era, missing), nodes)

    def _beliefs(self) -> Iterator[tuple[str, parts.Part]]:
        by_text: dict[str, str] = {}  # each stage repeats the core beliefs
        for core in self._in_order(self._file(dict[str, _Node[Text]], "core_belief")):
            key = by_text.setdefault(core.page_content, f"core-{len(by_text) + 1}")
            self._keys["core", core.metadata.era, core.metadata.belief_id] = key
            yield key, parts.CoreBelief(belief=core.page_content)
        for node in self._in_order(self._file(dict[str, _Node[_Belief]], "intermediate_belief")):
            era, about = node.metadata.era, node.metadata
            link = self._link("core", era, about.core_belief_id)
            belief = parts.Belief(stage=_stage(era), core=link, **node.page_content.model_dump())
            yield self._new_key("belief", era, about.belief_id), belief

    def _nodes(
        self, event: str, nodes: list[tuple[_Metadata, _Description]]
    ) -> Iterator[tuple[str, parts.Part]]:
        for number, (about, told) in enumerate(nodes, 1):
            era, key = about.era, parts.memory_key(event, number)
            known = told.model_dump(include={"who", "when", "where"})
            known["what"] = f"{told.what} {told.how}".strip()
            yield key, parts.Memory(stage=_stage(era), event=event, how=told.description, **known)
            yield (
                parts.reaction_key(key),
                parts.Reaction(
                    stage=_stage(era),
                    memory=key,
                    core=self._link("core", era, about.core_belief_id),
                    belief=self._link("belief", era, about.intermediate_belief_id),
                    **about.model_dump(include={"thought", "emotion", "behaviour", "body"}),
                ),
            )

    def _file(self, shape: type[dict[Any, T]], name: str) -> dict[Any, T]:
        path = self.folder / f"{name}.json" if self.folder else None
        return _load(shape, path) if path and path.exists() else {}

    def _in_order(self, nodes: dict[str, T]) -> list[T]:
        return [nodes[key] for key in sorted(nodes, key=lambda key: (len(key), key))]

    def _new_key(self, kind: str, era: str, theirs: str) -> str:
        stem = f"{kind}-{_stage(era)}"
        self._counts[stem] += 1
        key = f"{stem}-{self._counts[stem]:03}"
        self._keys.setdefault((kind, era, theirs), key)
        return key

    def _link(self, kind: str, era: str, theirs: str) -> str:
        """Resolves a link to Sage's key. One that does not resolve keeps the set's own id."""
        return self._keys.get((kind, era, theirs), theirs)
