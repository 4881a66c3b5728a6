"""Drafts a session note from the session's own words, so that it states nothing unsaid."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from counseling.engine.protocol import NoteSection, Protocol
from counseling.engine.sentences import sentences
from counseling.engine.utterances import Speaker, Utterance

QUOTE_CHARACTERS = 400

Spoken = Mapping[int, Utterance]  # by the position of the turn


@dataclass(frozen=True)
class Line:
    heading: str
    text: str = ""  # empty where the session did not cover it
    positions: tuple[int, ...] = ()


@dataclass(frozen=True)
class Quote:
    position: int
    text: str


def draft_lines(spoken: Spoken, met: Collection[int], protocol: Protocol) -> list[Line]:
    """A line for each of the protocol's note sections.

    `met` holds the positions of the answers that met their stage's goal. How a stage ended does not
    tell: a held one goes on after its goal is met.
    """
    return [_section(section, protocol, spoken, met) for section in protocol.notes]


def _section(
    section: NoteSection, protocol: Protocol, spoken: Spoken, met: Collection[int]
) -> Line:
    stages = [protocol.named(name).number for name in section.stages]
    if section.take == "proposal":
        return _proposal(section.heading, spoken, met, stages, section.cue)
    said = _matching(_quotes(spoken, Speaker.CLIENT, stages), section.cue)
    fullest = section.take == "fullest"
    return _line(
        section.heading, _fullest(said, section.count) if fullest else said[: section.count]
    )


def _proposal(
    heading: str, spoken: Spoken, met: Collection[int], stages: Sequence[int], cue: re.Pattern[str]
) -> Line:
    """The last proposal that the client agreed to, or else the last that they answered.

    Where the answer was to a later question, or was not their last word, that is quoted too.
    """
    proposed = _matching(_quotes(spoken, Speaker.COUNSELOR, stages), cue)
    in_stage = {position: said for position, said in spoken.items() if said.stage in stages}
    prompts = [position for position, said in in_stage.items() if said.speaker is Speaker.COUNSELOR]
    answers = [p for p in in_stage if prompts and p > prompts[0] and p not in prompts]
    if not answers:
        return _labelled(heading, {"Proposed, and not answered": proposed[-1]} if proposed else {})

    def whole(position: int) -> Quote:
        return Quote(position, _short(spoken[position].text))

    answer = max((position for position in answers if position in met), default=answers[-1])
    asked = max(position for position in prompts if position < answer)
    earlier = [quote for quote in proposed if quote.position < answer]
    quotes = {"Proposed": earlier[-1]} if earlier else {}
    if not earlier or earlier[-1].position != asked:
        quotes["Asked"] = Quote(asked, _short(sentences(spoken[asked].text)[-1]))
    quotes["Answer" if answer in met else "No clear agreement"] = whole(answer)
    if answer != answers[-1]:
        quotes["Said later"] = whole(answers[-1])
    return _labelled(heading, quotes)


def _labelled(heading: str, quotes: Mapping[str, Quote]) -> Line:
    text = "\n".join(f"{label}: “{quote.text}”" for label, quote in quotes.items())
    return Line(heading, text, tuple(quote.position for quote in quotes.values()))


def _quotes(spoken: Spoken, speaker: Speaker, stages: Sequence[int]) -> list[Quote]:
    """The sentences of one side, stage by stage, less the counselor's questions."""
    return [
        Quote(position, _short(sentence))
        for stage in stages
        for position, utterance in spoken.items()
        if (utterance.speaker, utterance.stage) == (speaker, stage)
        for sentence in sentences(utterance.text)
        if speaker is Speaker.CLIENT or not sentence.endswith("?")
    ]


def _matching(quotes: list[Quote], cue: re.Pattern[str]) -> list[Quote]:
    return [quote for quote in quotes if cue.search(quote.text)]


def _fullest(quotes: list[Quote], count: int) -> list[Quote]:
    longest = sorted(quotes, key=lambda quote: len(quote.text), reverse=True)[:count]
    return [quote for quote in quotes if quote in longest]


def _line(heading: str, quotes: list[Quote]) -> Line:
    text = "\n".join(f"“{quote.text}”" for quote in quotes)
    return Line(heading, text, tuple(dict.fromkeys(quote.position for quote in quotes)))


def _short(text: str) -> str:
    return text if len(text) <= QUOTE_CHARACTERS else f"{text[:QUOTE_CHARACTERS]}…"
