"""What a generated part must pass, beyond having the right shape."""

import re
from enum import StrEnum, auto

from simulation.clients.generation.prompts import LONGEST
from simulation.clients.parts import (
    Acquaintance,
    Belief,
    CoreBelief,
    Event,
    Memory,
    Part,
    Traits,
    texts,
)
from simulation.clients.person import Person
from simulation.clients.stages import AGES, LifeStage
from simulation.clients.vectors import Vectors

ALIKE = 0.9  # the cosine from which two parts count as the same


class Fault(StrEnum):
    UNREADABLE = auto()
    CUT_OFF = auto()
    AGE = auto()
    NAME = auto()
    DUPLICATE = auto()


_NUMBERS = """five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen""".split()
_OWN_AGE = re.compile(
    rf"\b(?:I was|I turned|at age|at the age of) (\d\d?|{'|'.join(_NUMBERS)})\b"
    r"(?! (?:minute|hour|day|week|month|mile)s?\b)",
    re.IGNORECASE,
)
_GROWN_UP = re.compile(
    r"\b(my (boss|colleagues?|coworkers?|husband|wife|son|daughter|kids)|(my|time) job)\b", re.I
)
_TITLES = (" Dr.", " Mr.", " Mrs.", " Ms.", " Prof.")
_NOT_NAMES = set("Aunt Cousin Dad Daddy Mom Mother Mrs Mum Partner Teacher".split())
_ALSO_CALLED = {
    "mother": "mother|mum|mom",
    "father": "father|dad",
    "partner": "partner|wife|husband",
}


def find_fault(part: Part, person: Person, vectors: Vectors) -> Fault | None:
    if any(len(sentence) > LONGEST for text in texts(part) for sentence in re.split("[.。]", text)):
        return Fault.CUT_OFF
    if any(text.endswith(_TITLES) for text in texts(part)):
        return Fault.CUT_OFF  # the grammar took its dot for a full stop
    told = " ".join(texts(part))
    if not _fits_the_age(part, told):
        return Fault.AGE
    if not _names_agree(part, told, person):
        return Fault.NAME
    return Fault.DUPLICATE if is_duplicate(part, person, vectors) else None


def _fits_the_age(part: Part, told: str) -> bool:
    """Whether a part's ages fit its stage. The recent stage may look back on any age."""
    stage = getattr(part, "stage", LifeStage.RECENT)
    if stage is LifeStage.RECENT:
        return True
    stated = [age.lower() for age in _OWN_AGE.findall(told)]
    ages = [int(age) if age.isdigit() else _NUMBERS.index(age) + 5 for age in stated]
    too_young = stage is LifeStage.CHILDHOOD and _GROWN_UP.search(told)
    return all(age in AGES[stage] for age in ages) and not too_young


def _names_agree(part: Part, told: str, person: Person) -> bool:
    """Whether the names hold: the client is "I", nobody shares a name, and a mother keeps hers."""
    if isinstance(part, Traits):
        return True
    if (own := person.traits.name) and re.search(rf"\b{re.escape(own)}\b", told):
        return False
    named = [tie for tie in person.each(Acquaintance).values() if tie.name]
    if isinstance(part, Acquaintance) and part.name:
        taken = {tie.name for tie in named if tie.relationship != part.relationship}
        if part.name in taken | _NOT_NAMES:
            return False
        named.append(part)
    for relationship in {tie.relationship for tie in named}:
        names = {tie.name for tie in named if tie.relationship == relationship}
        called = _ALSO_CALLED.get(relationship, re.escape(relationship))
        if not set(re.findall(rf"\b[Mm]y (?:{called}),? ([A-Z][a-z]{{2,}})\b", told)) <= names:
            return False
    return True


def is_duplicate(part: Part, person: Person, vectors: Vectors) -> bool:
    """Whether a part repeats another of its kind. A belief may last into the next stage."""
    stage = part.stage if isinstance(part, Belief) else None
    others = [_gist(o) for o in person.each(type(part), stage).values() if o is not part]
    if not (gist := _gist(part)) or not others:
        return False
    return bool((vectors.of(others) @ vectors.of([gist])[0]).max() >= ALIKE)


def _gist(part: Part) -> str:
    match part:
        case CoreBelief():
            return part.belief
        case Belief():
            return f"{part.rule} {part.negative_assumption}"
        case Event():
            return part.event
        case Memory():
            return part.story
    return ""
