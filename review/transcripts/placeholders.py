"""Proposes a placeholder for each identifier, and puts the confirmed ones in its place."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from types import MappingProxyType
from typing import Literal, get_args

from counseling.engine.dialogue import Dialogue
from counseling.engine.utterances import Fields, FieldValue, Note, Utterance
from review.transcripts.edits import Edit, Edits
from review.transcripts.fields import rewrite_fields
from review.transcripts.identifiers import Kind, Mention, find
from review.transcripts.identifiers.identities import bare_name, number_identities
from review.transcripts.identifiers.mentions import PLACEHOLDER
from review.transcripts.identifiers.phrases import Phrases, fold
from review.transcripts.identifiers.senses import has_other_senses, reads_as_a_name
from review.transcripts.speakers import is_personal

Uses = Literal["all", "name", "word"]

_EXAMPLE_CHARACTERS = 40


@dataclass(frozen=True, slots=True)
class Proposal:
    """One spelling of an identifier, with the words around its first use.

    A spelling that is also an ordinary word, as `Will` is, has one proposal for its `uses` as a
    name and one for the rest. `named_at` are the uses that only the search could tell for names.
    """

    text: str
    placeholder: str
    count: int
    before: str
    after: str
    accepted: bool = True
    uses: Uses = "all"
    named_at: frozenset[str] = frozenset()

    @property
    def key(self) -> str:
        """What tells it from the other proposals, even after another search."""
        return f"{self.text} (word)" if self.uses == "word" else self.text

    def chosen_as(self, earlier: "Proposal") -> "Proposal":
        """This proposal, with what a reader chose for it after an earlier search."""
        return replace(self, accepted=earlier.accepted, placeholder=earlier.placeholder)

    def covers(self, text: str, begin: int, stop: int) -> bool:
        """Whether it is about this use of its spelling."""
        if self.uses == "all":
            return True
        is_name = reads_as_a_name(text, begin, stop) or _place(text, begin) in self.named_at
        return is_name == (self.uses == "name")


def texts(transcripts: Iterable[Dialogue]) -> Iterator[str]:
    """Every piece of free text to search, fields' names too. `Replacer` changes these."""
    for transcript in transcripts:
        for utterance in transcript.turns:
            yield from (utterance.text, utterance.label, *_texts_in(utterance.fields))
            for note in utterance.annotations:
                yield from (note.text, note.code, *(reply.text for reply in note.replies))
        yield from (transcript.title, transcript.case_label, transcript.context)
        yield from (transcript.client, transcript.experiment, *_texts_in(transcript.fields))


def _texts_in(fields: Fields) -> Iterator[str]:
    yield from fields
    yield from (str(value) for value in fields.values() if _could_identify(value))


def _could_identify(value: FieldValue) -> bool:
    """True of a text, or a whole number as long as a record's or a telephone's, even with `.0`."""
    return isinstance(value, str) or (abs(value) >= 10**5 and value % 1 == 0)


def speaker_names(transcripts: Iterable[Dialogue]) -> dict[str, Kind]:
    labels = dict.fromkeys(u.label for transcript in transcripts for u in transcript.turns)
    return {name: "Person" for label in labels if is_personal(name := bare_name(label))}


def propose(
    known: Mapping[str, Kind],
    corpus: Sequence[str],
    found: Mapping[str, Sequence[Mention]] = MappingProxyType({}),
    added: Mapping[str, Kind] = MappingProxyType({}),
) -> list[Proposal]:
    """Each spelling of each identifier. `Ana`, `ANA` and `Ruiz, Ana` share a placeholder.

    They are numbered in this order: those `known` beforehand, such as speakers' names; what
    `identifiers.find` has `found` in each text; and what a reader then `added`.
    """
    kinds = dict(known)
    for text, mentions in found.items():
        for begin, stop, kind in mentions:
            kinds.setdefault(text[begin:stop], kind)
    kinds |= added
    placeholders = number_identities(kinds, taken=_highest_numbers(corpus))
    # Whoever types a name in lower case means that spelling.
    typed = {words for words in (*known, *added) if not words[:1].isupper()}

    uses: dict[tuple[str, Uses], list[tuple[str, int]]] = defaultdict(list)
    named_at: dict[str, set[str]] = defaultdict(set)
    phrases = Phrases(placeholders)
    for text in corpus:
        marked = {mention[:2] for mention in found.get(text, ())}
        for begin, stop in _apart(_spans(phrases, text)):
            spelling = text[begin:stop]
            sense: Uses = "name"
            if spelling in typed or not has_other_senses(spelling):
                sense = "all"
            elif not reads_as_a_name(text, begin, stop):
                if any(first <= begin < last for first, last in marked):
                    named_at[spelling].add(_place(text, begin))
                else:
                    sense = "word"
            uses[spelling, sense].append((text, begin))

    # A reader who adds `Biscuit` means `biscuit`, if there is no other.
    meant = set(map(fold, added)) - {fold(spelling) for spelling, sense in uses if sense != "word"}
    proposals = [
        Proposal(
            spelling,
            placeholders[fold(spelling)],
            count=1 + len(others),
            before=text[max(0, begin - _EXAMPLE_CHARACTERS) : begin],
            after=text[begin + len(spelling) :][:_EXAMPLE_CHARACTERS],
            accepted=sense != "word" or fold(spelling) in meant,
            uses=sense,
            named_at=frozenset(named_at[spelling]),
        )
        for (spelling, sense), ((text, begin), *others) in uses.items()
    ]
    return sorted(proposals, key=_order)


def _spans(phrases: Phrases, text: str) -> list[tuple[int, int]]:
    """Where the phrases are, other than inside a placeholder that is already there."""
    return phrases.spans(PLACEHOLDER.sub(lambda match: "\0" * len(match[0]), text))


def _apart(spans: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    reach = 0
    for begin, stop in spans:
        if begin >= reach:
            yield begin, stop
            reach = stop


def _place(text: str, offset: int) -> str:
    return f"{_digest(text)}:{offset}"


@lru_cache(maxsize=1)
def _digest(text: str) -> str:
    return hashlib.blake2s(text.encode(errors="replace"), digest_size=8).hexdigest()


def _highest_numbers(corpus: Iterable[str]) -> dict[str, int]:
    used = (match.groups() for text in corpus for match in PLACEHOLDER.finditer(text))
    return dict(sorted((kind, int(number)) for kind, number in used))


def _order(proposal: Proposal) -> tuple[int, int, bool]:
    kind, _, number = proposal.placeholder.strip("[]").partition(" ")
    return get_args(Kind).index(kind), int(number), proposal.uses == "word"


class Replacer:
    """Puts the accepted placeholders into transcripts, keeping annotations and times in place."""

    def __init__(self, proposals: Iterable[Proposal]) -> None:
        self._proposals: dict[str, list[Proposal]] = defaultdict(list)
        for proposal in proposals:
            if proposal.accepted:
                self._proposals[proposal.text].append(proposal)
        self._phrases = Phrases(self._proposals)

    def __call__(self, transcript: Dialogue) -> Dialogue:
        return replace(
            transcript,
            turns=tuple(map(self._utterance, transcript.turns)),
            title=self.text(transcript.title),
            case_label=self.text(transcript.case_label),
            context=self.text(transcript.context),
            client=self.text(transcript.client),
            experiment=self.text(transcript.experiment),
            fields=rewrite_fields(transcript.fields, self.text, only=_could_identify),
        )

    def edits(self, text: str) -> Edits:
        placeholders = {
            (begin, stop): proposal.placeholder
            for begin, stop in _spans(self._phrases, text)
            for proposal in self._proposals.get(text[begin:stop], ())
            if proposal.covers(text, begin, stop)
        }
        return Edits(Edit(*span, placeholders[span]) for span in _apart(placeholders))

    def text(self, text: str) -> str:
        return self.edits(text).apply(text)

    def _utterance(self, utterance: Utterance) -> Utterance:
        edits = self.edits(utterance.text)
        return replace(
            utterance,
            text=edits.apply(utterance.text),
            label=self.text(utterance.label),
            annotations=tuple(self._note(note, edits) for note in utterance.annotations),
            words=edits.words(utterance.words),
            fields=rewrite_fields(utterance.fields, self.text, only=_could_identify),
        )

    def _note(self, note: Note, edits: Edits) -> Note:
        return replace(
            note,
            text=self.text(note.text),
            code=self.text(note.code),
            span=edits.span(*note.span) if note.span else None,
            replies=tuple(self._note(reply, edits) for reply in note.replies),
        )


def redact(corpus: Sequence[str]) -> list[str]:
    """The texts with every identifier replaced, as if nobody changed a proposal."""
    distinct = list(dict.fromkeys(corpus))
    found = dict(zip(distinct, find(distinct), strict=True))
    return list(map(Replacer(propose({}, distinct, found)).text, corpus))
