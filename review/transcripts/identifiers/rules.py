"""Finds identifiers by their shape and the words around them, with the patterns in `rules.toml`."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from string import Template, ascii_lowercase
from typing import Literal, Self

from pydantic import Field, PrivateAttr, model_validator

from counseling.engine.datafiles import Record, load
from review.transcripts.identifiers.mentions import Kind
from review.transcripts.identifiers.vocabulary import (
    generic_words,
    harmless_phrases,
    is_ordinary,
    vocabulary,
)

Check = Literal["code", "sequence", "spelling", "coined", "distinctive"]

_DIGITS = "zero one two three four five six seven eight nine ten".split()
_TOKEN = re.compile(r"[a-z]+|\d+")
_SPOKEN = re.compile(rf"{'|'.join(_DIGITS)}|oh|nought")
_SPOKEN_PAIR = re.compile(r"eleven|twelve|\w+(?:teen|ty)|double|triple")
_ROUND = re.compile(r"[1-9]\d{0,2}[05]?00|.*\b(?:hundred|thousand)")


def _is_code(text: str) -> bool:
    """Whether it has three digits, written or spoken, or two and letters, and is not round."""
    tokens = _TOKEN.findall(text)
    spoken = sum(bool(_SPOKEN.fullmatch(t)) + 2 * bool(_SPOKEN_PAIR.fullmatch(t)) for t in tokens)
    is_one_number = bool(re.fullmatch(r"\w+ty[ -]\w+", text) or _ROUND.fullmatch(text))
    digits = spoken + sum(map(str.isdigit, text))
    return (digits >= 3 or (digits == 2 and len(tokens) >= 3)) and not is_one_number


def _is_sequence(text: str) -> bool:
    """Digits that are neither a round amount nor someone counting, as in a breathing exercise."""
    tokens = [str(_DIGITS.index(t)) if t in _DIGITS else t for t in _TOKEN.findall(text)]
    if len(tokens) < 3 or not all(map(str.isdigit, tokens)):
        return not _ROUND.fullmatch(text)
    steps = {int(after) - int(before) for before, after in pairwise(tokens) if after != tokens[0]}
    return steps not in ({1}, {-1})


def _is_spelling(text: str) -> bool:
    """Letters that are no stammer, no part of the alphabet and no abbreviation such as ADHD."""
    word = "".join(_TOKEN.findall(text))
    return len(set(word)) > 2 and word not in ascii_lowercase and not harmless_phrases().spans(word)


def _is_coined(text: str) -> bool:
    """Whether a name is made up, as `mossygirl` is, and `session_12` is not."""
    return not is_ordinary(text.rstrip("0123456789_"))


def _is_distinctive(text: str) -> bool:
    """Has a word that could name something: `oakwood school`, but not `summer school`."""
    return not generic_words().issuperset(text.split())


_CHECKS: dict[Check, Callable[[str], bool]] = {
    "code": _is_code,
    "sequence": _is_sequence,
    "spelling": _is_spelling,
    "coined": _is_coined,
    "distinctive": _is_distinctive,
}


class Pattern(Record):
    """A kind of identifier and how to find it. `rules.toml` explains the fields."""

    pattern: str
    check: Check | None = None
    examples: tuple[str, ...] = Field(min_length=1)
    _compiled: re.Pattern[str] = PrivateAttr()

    def compile(self, parts: dict[str, str]) -> None:
        try:
            source = Template(self.pattern).substitute(parts)
            self._compiled = re.compile(source, re.VERBOSE | re.IGNORECASE | re.ASCII)
        except (KeyError, re.error) as error:
            raise ValueError(f"the pattern for “{self.examples[0]}”: {error!r}") from error

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Where it matches in a text that has been through `simplify`."""
        group = "it" if "it" in self._compiled.groupindex else 0
        offset = 0
        while match := self._compiled.search(text, offset):
            offset = match.end()
            if not self.check or _CHECKS[self.check](match[group].lower()):
                yield match.span(group)
            elif match.start(group) > match.start():
                offset = match.start(group)  # It may be the next cue, as in `policy ID`.


class Rule(Pattern):
    kind: Kind
    needs_a_name: bool = False
    overrules: tuple[str, ...] = ()


class Exemption(Pattern):
    of_people: bool = True


class Rules(Record):
    parts: dict[str, str]
    rules: tuple[Rule, ...]
    exemptions: tuple[Exemption, ...]
    name_ending: Pattern

    @property
    def patterns(self) -> tuple[Pattern, ...]:
        return (*self.rules, *self.exemptions, self.name_ending)

    @model_validator(mode="after")
    def _compile(self) -> Self:
        lists = dict(vocabulary().classes) | vocabulary().harmless
        parts = {name: _any_word(words) for name, words in lists.items()}
        for name, source in self.parts.items():
            try:
                parts[name] = f"(?:{Template(source).substitute(parts)})"
            except KeyError as error:
                raise ValueError(f"the part “{name}” uses {error} before it is defined") from error
        for pattern in self.patterns:
            pattern.compile(parts)
        overruled = {name for rule in self.rules for name in rule.overrules}
        if unknown := overruled - vocabulary().harmless.keys():
            raise ValueError(f"words.toml has no harmless list named {sorted(unknown)}")
        return self


def _any_word(words: frozenset[str]) -> str:
    """A pattern for any of the words, grouped by first letter to spare the matcher most of them."""
    endings: dict[str, list[str]] = {}
    for word in sorted(words, key=lambda word: (-len(word), word)):
        endings.setdefault(word[0], []).append(re.escape(word[1:]))
    choices = "|".join(f"{first}(?:{'|'.join(rest)})" for first, rest in endings.items())
    return rf"(?:(?:{choices})\b)"


@cache
def rules() -> Rules:
    return load(Rules, Path(__file__).with_name("rules.toml"))
