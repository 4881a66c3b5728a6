"""Drafts a session note from the session's own words, so that it states nothing unsaid."""

import re
from collections.abc import Mapping, Sequence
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


def draft_lines(spoken: Spoken, protocol: Protocol) -> list[Line]:
    """A line for each of the protocol's note sections."""
    return [_section(section, protocol, spoken) for section in protocol.notes]


def _section(section: NoteSection, protocol: Protocol, spoken: Spoken) -> Line:
    stages = [protocol.named(name).number for name in section.stages]
    if section.take == "proposal":
        return _labelled(section.heading, _proposal(spoken, stages, section.cue))
    said = _quotes(spoken, Speaker.CLIENT, stages, section.cue)
    quotes = _fullest(said, section.count) if section.take == "fullest" else said[: section.count]
    text = "\n".join(f"“{quote.text}”" for quote in quotes)
    return Line(section.heading, text, tuple(dict.fromkeys(quote.position for quote in quotes)))


def _proposal(spoken: Spoken, stages: Sequence[int], cue: re.Pattern[str]) -> dict[str, Quote]:
    """The last proposal that the client agreed to, or else the last that they answered.

    Where the answer was to a later question, or was not their last word, that is quoted too.
    """
    proposed = _quotes(spoken, Speaker.COUNSELOR, stages, cue)
    in_stage = {position: said for position, said in spoken.items() if said.stage in stages}
    prompts = [position for position, said in in_stage.items() if said.speaker is Speaker.COUNSELOR]
    answers = [p for p in in_stage if prompts and p > prompts[0] and p not in prompts]
    if not answers:
        return {"Proposed, and not answered": proposed[-1]} if proposed else {}

    def whole(position: int) -> Quote:
        return Quote(position, _short(spoken[position].text))

    # How the stage ended does not tell: a held one goes on after its goal is met.
    answer = max((p for p in answers if spoken[p].goal_met), default=answers[-1])
    asked = max(position for position in prompts if position < answer)
    earlier = [quote for quote in proposed if quote.position < answer]
    quotes = {"Proposed": earlier[-1]} if earlier else {}
    if not earlier or earlier[-1].position != asked:
        quotes["Asked"] = Quote(asked, _short(sentences(spoken[asked].text)[-1]))
    quotes["Answer" if spoken[answer].goal_met else "No clear agreement"] = whole(answer)
    if answer != answers[-1]:
        quotes["Said later"] = whole(answers[-1])
    return quotes


def _labelled(heading: str, quotes: Mapping[str, Quote]) -> Line:
    text = "\n".join(f"{label}: “{quote.text}”" for label, quote in quotes.items())
    return Line(heading, text, tuple(quote.position for quote in quotes.values()))


def _quotes(
    spoken: Spoken, speaker: Speaker, stages: Sequence[int], cue: re.Pattern[str]
) -> list[Quote]:
    """One side's sentences that hold the cue, stage by stage, less the counselor's questions."""
    quotes = [
        Quote(position, _short(sentence))
        for stage in stages
        for position, utterance in spoken.items()
        if (utterance.speaker, utterance.stage) == (speaker, stage)
        for sentence in sentences(utterance.text)
        if speaker is Speaker.CLIENT or not sentence.endswith("?")
    ]
    return [quote for quote in quotes if cue.search(quote.text)]


def _fullest(quotes: list[Quote], count: int) -> list[Quote]:
    longest = sorted(quotes, key=lambda quote: len(quote.text), reverse=True)[:count]
    return [quote for quote in quotes if quote in longest]


def _short(text: str) -> str:
    return text if len(text) <= QUOTE_CHARACTERS else f"{text[:QUOTE_CHARACTERS]}…"
