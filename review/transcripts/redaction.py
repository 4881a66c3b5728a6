"""Lists each use of one name for a person to tick, and replaces those that they have ticked."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import NamedTuple

from review.transcripts.edits import TOKEN, Edit, Edits
from review.transcripts.identifiers.phrases import fold
from review.transcripts.identifiers.senses import has_other_senses
from review.transcripts.placeholders import Proposal, Replacer, propose

_NEIGHBOURS = 2  # words on each side, by which a use is known again in a copy of its text
_SHOWN = 50  # characters on each side
_ALIKE = 0.75


class Setting(NamedTuple):
    """A spelling, by its index, with the words around it."""

    spelling: int
    before: tuple[str, ...]
    after: tuple[str, ...]


@dataclass(frozen=True)
class Use:
    setting: Setting
    begin: int
    stop: int
    before: str
    after: str


class Redaction:
    """One name's `spellings`: its own, and then others that a machine may have made of it.

    A spelling is `accepted` unless it is one of the latter, or reads as an ordinary word.
    """

    def __init__(self, name: str, corpus: Sequence[str], placeholder: str = "") -> None:
        name = name[0].upper() + name[1:]  # so that "will" looks for Will
        own = propose({name: "Person"}, [*corpus, name])
        self.placeholder = placeholder or own[0].placeholder
        alike = propose(dict.fromkeys(_alike(name, corpus), "Person"), corpus)
        self.first_alike = len(own)
        self.spellings: list[Proposal] = [*own, *(replace(p, accepted=False) for p in alike)]
        self._finder = Replacer(
            replace(spelling, accepted=True, placeholder=str(index))
            for index, spelling in reversed(list(enumerate(self.spellings)))
        )

    def uses(self, text: str) -> Iterator[Use]:
        for begin, stop, index in self._finder.edits(text):
            before, after = text[max(begin - _SHOWN, 0) : begin], text[stop : stop + _SHOWN]
            around = TOKEN.findall(before)[-_NEIGHBOURS:], TOKEN.findall(after)[:_NEIGHBOURS]
            setting = Setting(int(index), tuple(around[0]), tuple(around[1]))
            yield Use(setting, begin, stop, before, after)

    def edits(self, text: str, ticked: Collection[Setting], spared: Collection[Setting]) -> Edits:
        """Replaces the ticked uses, and unshown ones of a spelling that is accepted or ticked."""
        chosen = {setting.spelling for setting in ticked}
        return Edits(
            Edit(use.begin, use.stop, self.placeholder)
            for use in self.uses(text)
            if use.setting not in spared
            and (use.setting.spelling in chosen or self.spellings[use.setting.spelling].accepted)
        )


def _alike(name: str, corpus: Sequence[str]) -> list[str]:
    """Words such as `Sara`, `Sarahs` and `sarah92`, for `Sarah`."""
    parts = re.findall(r"\w{3,}", fold(name))
    words = {word for text in corpus for word in re.findall(r"[^\W_]{3,}", fold(text))} - {*parts}
    close = {word for part in parts for word in get_close_matches(part, words, 20, _ALIKE)}
    close |= {word for word in words for part in parts if len(part) > 3 and part in word}
    plurals = {f"{part}s" for part in parts}
    return sorted(word.title() for word in close if word in plurals or not has_other_senses(word))
