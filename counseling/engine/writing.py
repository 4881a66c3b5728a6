"""Plans the counselor's reply as moves, and has the model write a checked sentence for each."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

from counseling.engine.checks import Fault, does_move, find_fault, tidy
from counseling.engine.dialogue import Dialogue, Speaker
from counseling.engine.intentions import Intention
from counseling.engine.prompts import load_prompts, prompt_for, recalled, transcript
from counseling.engine.protocol import Move
from counseling.engine.sentences import stream_sentences
from counseling.language.chat import ChatModel, Request
from counseling.language.hub import ModelError

TRIES = 6  # for one sentence
MAX_TOKENS = 80
SPARE_EXCHANGES = 2
STALE = 6  # utterances whose phrases the model is steered away from
TEMPERATURE, RETRY_TEMPERATURE = 0.5, 1.0


@dataclass(frozen=True)
class Sentence:
    text: str
    faults: tuple[Fault, ...]  # of the tries that were thrown away before it


def plan(dialogue: Dialogue, intention: Intention | None) -> list[Move]:
    """A response in the spirit of the intention, and then the stage's work.

    While a stage has exchanges to spare, every other reply stays with the intention instead, and
    often asks nothing.
    """
    if dialogue.is_closing:
        return list(dialogue.protocol.closing)
    stage = dialogue.stage
    response = []
    if intention:
        uses = sum(utterance.intention == intention.name for utterance in dialogue.utterances)
        response = [intention.responses[uses % len(intention.responses)]]
    replies = len(dialogue.said(Speaker.COUNSELOR, stage.number))
    if not replies:
        return [*response, *stage.opening]
    explores = stage.cap - dialogue.exchanges > SPARE_EXCHANGES
    if intention and intention.then and explores and replies % 2:
        return [*response, intention.then]
    turn = (replies - 1) // 2 if explores else replies - 1
    return [*response, *stage.follow_ups[turn % len(stage.follow_ups)]]


def write(
    model: ChatModel,
    dialogue: Dialogue,
    moves: Sequence[Move],
    begun: Sequence[str] = (),
    variation: int = 0,
    checked: bool = True,
) -> Iterator[Sentence]:
    """The sentences that follow `begun`. Another `variation` gives other words."""
    written = list(begun)
    for move in moves[len(begun) :]:
        seeds = dialogue.generator(f"sentence {len(written)}, variation {variation}")
        faults: list[Fault] = []
        while len(faults) < TRIES:
            request = Request(
                system=load_prompts().system,
                prompt=prompt_for(dialogue, written, move, faults[-1] if faults else None),
                max_tokens=MAX_TOKENS,
                temperature=RETRY_TEMPERATURE if faults or variation else TEMPERATURE,
                seed=seeds.getrandbits(31),
                stale=" ".join([*(u.text for u in dialogue.utterances[-STALE:]), *written]),
                sentence_tokens=move.length,
                conversation=_conversation(dialogue),
                opening=move.opening if faults else "",  # a small model may never find it alone
            )
            text = _first_fitting(model, request, move if checked else None)
            fault = find_fault(text, dialogue, written, recalled(dialogue, move))
            if fault is None or (text and not checked):
                break
            faults.append(fault)
        else:
            raise ModelError(f"The model wrote nothing fit to show in {TRIES} tries.")
        written.append(text)
        yield Sentence(text, tuple(faults))


def read_ahead(model: ChatModel, dialogue: Dialogue) -> None:
    """Lets the model read the transcript while the client is still typing."""
    model.read_ahead(
        Request(load_prompts().system, transcript(dialogue), conversation=_conversation(dialogue))
    )


def _conversation(dialogue: Dialogue) -> str:
    return f"counselor {dialogue.name}"


def _first_fitting(model: ChatModel, request: Request, move: Move | None) -> str:
    """Passes over a preamble, and stops the model as soon as it has made the move."""
    with closing(model.stream(request)) as pieces:
        spoken = map(tidy, stream_sentences(pieces))
        return next((s for s in spoken if move is None or does_move(s, move)), "")
