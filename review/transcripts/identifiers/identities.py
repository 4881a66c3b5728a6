"""Decides which spellings mean the same person or thing, and gives each of those a number."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from functools import cache

from review.transcripts.identifiers.mentions import Kind
from review.transcripts.identifiers.phrases import fold
from review.transcripts.identifiers.vocabulary import vocabulary

_Parts = frozenset[str]


def bare_name(label: str) -> str:
    """Reduces `Dr. Ana (she/her)`, `Ana's iPhone 12` and `iPad de Ana` to `Ana`."""
    return _around_a_name().sub("", re.split(r"[(（]", label)[0]).strip(" .,-'’\n")


@cache
def _around_a_name() -> re.Pattern[str]:
    classes = vocabulary().classes
    title, device = "|".join(sorted(classes.title)), "|".join(sorted(classes.device))
    return re.compile(
        rf"""^(?:{title})\b\.?\ * | ^(?:{device})\ (?:of|de|di|von|van)\ +
        | ['’]s?\ *$ | (?:['’]s?\ |\ |^)(?:samsung\ )?(?:{device})\b.*""",
        re.IGNORECASE | re.VERBOSE,
    )


def number_identities(kinds: Mapping[str, Kind], taken: Mapping[str, int]) -> dict[str, str]:
    """A placeholder for each folded spelling, and for each part of a person's name.

    A shorter name joins the one full name that contains it, and stands alone if several do.
    Each kind's numbers begin after the one that is `taken`.
    """
    spellings: dict[str, Kind] = {}
    for name, kind in kinds.items():
        spellings.setdefault(fold(name), kind)
    people = [_parts(name) for name, kind in spellings.items() if kind == "Person"]
    bearers: dict[str, set[_Parts]] = defaultdict(set)
    for parts in people:
        for part in sorted(parts):
            bearers[part].add(parts)
            spellings[part] = "Person"

    def containing(parts: _Parts) -> list[_Parts]:
        rarest = min((bearers[part] for part in parts), key=len)
        return [other for other in rarest if parts <= other]

    full_names = {parts for parts in people if parts and len(containing(parts)) == 1}

    def identity(name: str) -> Hashable:
        if spellings[name] != "Person" or not (parts := _parts(name)):
            return name
        owners = full_names.intersection(containing(parts))
        return owners.pop() if len(owners) == 1 else parts

    numbers, placeholders = Counter(taken), {}
    given: dict[Hashable, str] = {}
    for name, kind in spellings.items():
        if (who := identity(name)) not in given:
            numbers[kind] += 1
            given[who] = f"[{kind} {numbers[kind]}]"
        placeholders[name] = given[who]
    return placeholders


def _parts(name: str) -> _Parts:
    """The words of a folded name that could stand for it, which `van` and `J.` could not."""
    classes = vocabulary().classes
    words = {word for word in re.split(r"[\s,._-]+", name) if len(word) > 1 and not word.isdigit()}
    return frozenset(words - classes.particle - {"and", "the", "of"})
