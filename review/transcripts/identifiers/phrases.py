"""Finds any of many phrases as whole words, in a time that does not grow with their number."""

import re
import unicodedata
from collections.abc import Iterable

import ahocorasick

# Letters of the scripts that put spaces between words. A Chinese name has no boundary to find.
_INSIDE_A_WORD = re.compile("[A-Za-zÀ-ÖØ-öø-ɏͰ-ӿḀ-ỿ]{2}|[0-9]{2}")
_CONTRACTION = re.compile(r"['’]t\b", re.IGNORECASE)
_ACCENTED = [*range(0xC0, 0x250), *range(0x1E00, 0x1F00)]
_PLAIN = {code: ord(unicodedata.normalize("NFD", chr(code))[0]) for code in _ACCENTED}
_PLAIN |= str.maketrans("’‘–‑\n\t\xa0øØłŁđĐıßæÆðþÞ", "''--   oOlLdDisaAdtT")


def simplify(text: str) -> str:
    """The text without accents, curly apostrophes or line breaks. Every offset stays the same."""
    return text.translate(_PLAIN)


def fold(text: str) -> str:
    """The text simplified and in lower case. Every offset stays the same."""
    return simplify(text).lower().replace("ς", "σ")


class Phrases:
    """Matches whatever the case and accents. `Don` is in `Don's`, but not in `don't`."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._automaton = ahocorasick.Automaton()
        for phrase in filter(None, phrases):
            self._automaton.add_word(fold(phrase), len(phrase))
        self._automaton.make_automaton()

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Every match, overlapping or not, from the left and the longest first."""
        found = []
        for last, length in self._automaton.iter(fold(text)) if len(self._automaton) else ():
            begin, stop = last + 1 - length, last + 1
            starts_inside = begin and _INSIDE_A_WORD.match(text, begin - 1)
            ends_inside = _INSIDE_A_WORD.match(text, last) or _CONTRACTION.match(text, stop)
            if not (starts_inside or ends_inside):
                found.append((begin, stop))
        return sorted(found, key=lambda span: (span[0], -span[1]))
