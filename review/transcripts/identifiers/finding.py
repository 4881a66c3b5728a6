"""Weighs the model's tags and the rules' matches against what is known to identify nobody."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from string import ascii_lowercase

from review.transcripts.identifiers.mentions import PLACEHOLDER, Kind, Mention
from review.transcripts.identifiers.phrases import fold, simplify
from review.transcripts.identifiers.rules import Rule, rules
from review.transcripts.identifiers.senses import stands_out
from review.transcripts.identifiers.tagging import Tag, tag
from review.transcripts.identifiers.vocabulary import (
    generic_words,
    harmless_phrases,
    is_ordinary,
    vocabulary,
)

# The chance that the model must give a word of being a name.
HINTED = 0.02  # where a rule expects one
LIKELY = 0.5
SURE = 0.9  # of an English word that has no capital to mark it

_LATIN = re.compile("[a-z]")  # The model cannot read other scripts.


def find(texts: Sequence[str]) -> list[list[Mention]]:
    """The identifiers in each text, in order and apart. Raises ModelError.

    >>> find(["my sister priyanka is on Zoloft"])
    [[Mention(begin=10, stop=18, kind='Person')]]
    """
    return [_Reading(text, tags).mentions() for text, tags in zip(texts, tag(texts), strict=True)]


@dataclass
class _Reading:
    text: str
    tags: Sequence[Tag]

    def mentions(self) -> list[Mention]:
        return _merged([*self._by_rules(), *self._by_model()])

    def _by_rules(self) -> Iterator[Mention]:
        for rule in rules().rules:
            for begin, stop in rule.spans(self._simple):
                mention = Mention(begin, stop, rule.kind)
                if rule.needs_a_name and not self._may_be_a_name(begin, stop):
                    continue
                if self._overrules(rule, mention) or not self._is_harmless(mention):
                    yield mention

    def _by_model(self) -> Iterator[Mention]:
        for run in self._runs():
            chances = {kind: sum(t.chances[kind] for t in run) for kind in run[0].chances}
            kind = max(chances, key=lambda kind: chances[kind])
            if run := self._trimmed(run, kind):
                begin, stop = run[0].begin, run[-1].stop
                if kind != "Person":
                    stop = self._endings.get(stop, stop)
                initials = sum(map(self._is_initial, run))
                if initials > 1 or any(self._names(t, kind, len(run)) for t in run):
                    yield Mention(begin, stop, kind)

    @cached_property
    def _endings(self) -> dict[int, int]:
        return dict(rules().name_ending.spans(self._simple))

    def _is_initial(self, word: Tag) -> bool:
        is_alone = self._folded[word.begin - 1 : word.begin] != "'"
        is_letter = self._word(word) in set(ascii_lowercase) - {"a", "i", "u"}
        return is_letter and is_alone and word.chances["Person"] > LIKELY

    def _runs(self) -> list[list[Tag]]:
        """The tags of each name. A hyphen joins two, as in `Smith-Jones`; a comma parts them."""
        runs: list[list[Tag]] = []
        for word in self.tags:
            if word.chance < LIKELY or not self._word(word)[0].isalnum():
                continue
            gap = self._folded[runs[-1][-1].stop : word.begin] if runs else None
            if gap in ("-", "'") or (word.continues and gap in (" ", ". ", ".", " & ", "' ")):
                runs[-1].append(word)
            else:
                runs.append([word])
        return runs

    def _trimmed(self, run: list[Tag], kind: Kind) -> list[Tag]:
        """Reduces `my aunt Ana's` to `Ana`."""
        classes = vocabulary().classes
        before = classes.title | classes.relation if kind == "Person" else frozenset()

        def is_filler(word: Tag) -> bool:
            is_marked = stands_out(self.text, word.begin) or self._is_initial(word)
            return self._word(word) in classes.grammar and not is_marked

        kept = [n for n, t in enumerate(run) if not (is_filler(t) or self._word(t) in before)]
        return run[kept[0] : kept[-1] + 1] if kept else []

    def _names(self, word: Tag, kind: Kind, length: int) -> bool:
        """Whether this word makes a name of the run of `length` words that it is in."""
        spelling = self._word(word)
        if len(spelling) < 2 or not _LATIN.match(spelling):
            return False
        if self._is_harmless(Mention(word.begin, word.stop, kind)):
            return False
        if spelling in generic_words():
            # `Long Beach` and `Mr. Young`, but not `the ER` or `high school`.
            return stands_out(self.text, word.begin) and (length > 1 or kind == "Person")
        if length > 1 or stands_out(self.text, word.begin) or not is_ordinary(spelling):
            return True
        return word.chance >= (LIKELY if kind == "Person" else SURE)

    def _may_be_a_name(self, begin: int, stop: int) -> bool:
        first = self.tags[bisect_left(self.tags, begin + 1, key=lambda word: word.stop)]
        return first.chance >= HINTED or stands_out(self.text, begin)

    def _overrules(self, rule: Rule, mention: Mention) -> bool:
        """Whether the rule knows better than a list, as of `Amazon` in `I work at Amazon`."""
        words = self._folded[mention.begin : mention.stop]
        spellings = {words, words.removesuffix("s").removesuffix("'")}
        return any(spellings & vocabulary().harmless[name] for name in rule.overrules)

    def _is_harmless(self, mention: Mention) -> bool:
        harmless = self._harmless_people if mention.kind == "Person" else self._harmless_things
        return all(harmless[mention.begin : mention.stop])

    @cached_property
    def _harmless_people(self) -> bytearray:
        spans = [
            *harmless_phrases().spans(self.text),
            *(match.span() for match in PLACEHOLDER.finditer(self.text)),
            *(span for e in rules().exemptions if e.of_people for span in e.spans(self._simple)),
        ]
        return _marked(bytearray(len(self.text)), spans)

    @cached_property
    def _harmless_things(self) -> bytearray:
        spans = (
            span for e in rules().exemptions if not e.of_people for span in e.spans(self._simple)
        )
        return _marked(self._harmless_people.copy(), spans)

    def _word(self, word: Tag) -> str:
        return self._folded[word.begin : word.stop]

    @cached_property
    def _simple(self) -> str:
        return simplify(self.text)

    @cached_property
    def _folded(self) -> str:
        return fold(self.text)


def _marked(characters: bytearray, spans: Iterable[tuple[int, int]]) -> bytearray:
    for begin, stop in spans:
        characters[begin:stop] = b"\1" * (stop - begin)
    return characters


def _merged(mentions: Sequence[Mention]) -> list[Mention]:
    """Joins those that overlap. The longest gives the kind, or among equals the first."""
    groups: list[list[Mention]] = []
    reach = 0
    for mention in sorted(mentions, key=lambda mention: mention.begin):
        if mention.begin >= reach:
            groups.append([])
        groups[-1].append(mention)
        reach = max(reach, mention.stop)
    return [
        Mention(
            group[0].begin,
            max(mention.stop for mention in group),
            max(group, key=lambda mention: mention.stop - mention.begin).kind,
        )
        for group in groups
    ]
