"""Plans the counselor's reply as moves, and has the model write a checked sentence for each."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

from counseling.engine.checks import Fault, does_move, find_fault, tidy
from counseling.engine.dialogue import Dialogue, Speaker
from counseling.engine.intentions import Intention, load_intentions
from counseling.engine.prompts import load_prompts, prompt_for, recalled, transcript
from counseling.engine.protocol import Move
from counseling.engine.sentences import stream_sentences
from counseling.language.chat import ChatModel, Request
from counseling.language.hub import ModelError

TRIES = 6  # for one sentence
REPEATS = 2  # after which the sentence may start in any way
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

    While a stage has exchanges to spare, every other reply may stay with the intention instead,
    and often asks nothing.
    """
    if dialogue.is_closing:
        return list(dialogue.protocol.closing)
    stage = dialogue.stage
    response = []
    if intention:
        uses = sum(utterance.intention == intention.name for utterance in dialogue.utterances)
        response = [intention.responses[uses % len(intention.responses)]]
    *earlier, stays = _staying(dialogue, intention)
    if not earlier:
        return [*response, *stage.opening]
    if stays and intention and intention.then:
        return [*response, intention.then]
    turn = earlier.count(False) - 1
    return [*response, *stage.follow_ups[turn % len(stage.follow_ups)]]


def _staying(dialogue: Dialogue, intention: Intention | None) -> list[bool]:
    """Whether each reply of this stage, the next included, stays with its intention.

    An intention is stayed with once a session, or a policy that favours it would ask the same
    thing again and again.
    """
    replies = [(u.stage, u.intention) for u in dialogue.said(Speaker.COUNSELOR)]
    replies.append((dialogue.stage.number, intention.name if intention else ""))
    unused = {each.name for each in load_intentions() if each.then}
    found: list[bool] = []
    for stage in dialogue.protocol.stages[: dialogue.stage.number]:
        found = []
        for place, name in enumerate(name for number, name in replies if number == stage.number):
            found.append(name in unused and place % 2 == 1 and stage.cap - place > SPARE_EXCHANGES)
            if found[-1]:
                unused.remove(name)
    return found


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
            asked = move.freely if faults.count(Fault.REPEAT) >= REPEATS else move
            request = Request(
                system=load_prompts().system,
                prompt=prompt_for(dialogue, written, asked, faults[-1] if faults else None),
                max_tokens=MAX_TOKENS,
                temperature=RETRY_TEMPERATURE if faults or variation else TEMPERATURE,
                seed=seeds.getrandbits(31),
                stale=" ".join([*(u.text for u in dialogue.utterances[-STALE:]), *written]),
                sentence_tokens=move.length,
                conversation=_conversation(dialogue),
                opening=asked.opening if faults else "",  # a small model may never find it alone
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
