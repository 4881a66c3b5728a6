"""Plays counselors against simulated clients, many sessions at a time."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice
from math import ceil

from counseling.engine.counselor import Counselor, Cue, Message
from counseling.engine.dialogue import Dialogue
from counseling.engine.intentions import Intention
from counseling.engine.scoring.risk import Said
from counseling.engine.screening import screen
from counseling.engine.utterances import Speaker, Utterance
from counseling.language.chat import at_once
from counseling.language.hub import ModelError, Unreachable
from simulation.clients.playable import PlayableClient
from simulation.clients.profiles import load_cast

COHORTS = 4  # while one is being scored, the others keep the chat model busy
LARGEST_COHORT = 4  # a larger one is scored little faster, and leaves a bot idle while it gathers
OPENING_STAGE = "Update"  # whose hint has a client say what has been happening
PAUSED = "The risk screen paused it."


@dataclass(frozen=True)
class Rollout:
    counselor: Counselor
    client: PlayableClient
    dialogue: Dialogue
    faults: tuple[tuple[str, ...], ...] = ()  # for each reply, those of the sentences left out
    error: str = ""
    is_cut_off: bool = False  # its error is an outage, and no fault of this session
    variation: int = 0  # for the next turn, so that one which failed is not written the same again
    intention: Intention | None = None  # for the next reply, in place of the policy's choice
    pause_on_risk: bool = False  # otherwise a client's risk flags are only recorded

    @property
    def has_ended(self) -> bool:
        return bool(self.error) or self.dialogue.is_over

    @property
    def awaits_client(self) -> bool:
        spoken = self.dialogue.turns
        return spoken[-1].speaker is Speaker.COUNSELOR if spoken else self.dialogue.client_opens

    @property
    def has_just_heard(self) -> bool:
        return not (self.error or self.awaits_client)

    def add(self, utterance: Utterance) -> "Rollout":
        return replace(self, dialogue=self.dialogue.add(utterance), variation=0, intention=None)

    def fail(self, error: ModelError) -> "Rollout":
        return replace(self, error=str(error), is_cut_off=isinstance(error, Unreachable))


Spoken = tuple[Rollout, Utterance | None]  # the client's answer is yet to be scored


def exchange(rollouts: Sequence[Rollout]) -> list[Rollout]:
    """Plays one more exchange in each rollout."""
    return _hear(at_once(_speak, rollouts))


def play(
    rollouts: Iterable[Rollout], together: int, go_on: Callable[[], bool] = lambda: True
) -> Iterator[list[Rollout]]:
    """Plays each to its end, and yields those that have had another exchange.

    It takes a rollout only when there is room for it. Once `go_on` is false, the exchanges under
    way are finished and no other is begun. They are scored in the order in which they began, so
    the batches, and with them the last digits of a score, do not depend on timing.
    """
    waiting = iter(rollouts)
    with ThreadPoolExecutor(together) as pool:
        running = deque(pool.submit(_speak, rollout) for rollout in islice(waiting, together))
        while running:
            cohort = min(ceil(len(running) / COHORTS), LARGEST_COHORT)
            stepped = _hear([running.popleft().result() for _ in range(cohort)])
            yield stepped
            if go_on():
                due = [rollout for rollout in stepped if not rollout.has_ended]
                due += islice(waiting, together - len(running) - len(due))
                running.extend(pool.submit(_speak, rollout) for rollout in due)


def _speak(rollout: Rollout) -> Spoken:
    """Has the counselor reply and the client answer, without waiting for other sessions."""
    if not rollout.awaits_client:
        cue = Cue(rollout.dialogue, rollout.intention, variation=rollout.variation)
        [reply] = rollout.counselor.reply([cue])
        if isinstance(reply, ModelError):
            return rollout.fail(reply), None
        rollout = replace(rollout.add(reply.utterance), faults=(*rollout.faults, reply.faults))
    if rollout.has_ended:
        return rollout, None
    try:
        return rollout, rollout.client.answer(_with_a_topic(rollout.dialogue), rollout.variation)
    except ModelError as error:
        return rollout.fail(error), None


def _with_a_topic(dialogue: Dialogue) -> Dialogue:
    """Gives a session with no stages the open ones in turn, for its client to take a hint from."""
    if not dialogue.turns:  # the client opens, as if to a greeting that is no part of the session
        stage = dialogue.protocol.named(OPENING_STAGE).number
        return dialogue.add(Utterance(Speaker.COUNSELOR, load_cast().greeting, stage))
    *earlier, last = dialogue.turns
    if last.stage or not earlier:
        return dialogue
    names = dialogue.protocol.open_stages
    topic = dialogue.protocol.named(names[(len(earlier) - 1) // 2 % len(names)])
    return replace(dialogue, turns=(*earlier, replace(last, stage=topic.number)))


def _hear(spoken: Sequence[Spoken]) -> list[Rollout]:
    """Screens all the answers in one batch, and scores each counselor's in another."""
    rollouts = [rollout for rollout, _ in spoken]
    answers = {index: answer for index, (_, answer) in enumerate(spoken) if answer}
    screenings = screen([Said(a.text, rollouts[i].dialogue.last_reply) for i, a in answers.items()])
    messages: defaultdict[Counselor, dict[int, Message]] = defaultdict(dict)
    for (index, answer), found in zip(answers.items(), screenings, strict=True):
        rollout = rollouts[index]
        messages[rollout.counselor][index] = Message(rollout.dialogue, answer.text, found)
    for counselor, its_own in messages.items():
        for index, heard in zip(its_own, counselor.listen(list(its_own.values())), strict=True):
            said = answers[index]
            own = replace(heard, memories=said.memories, author=said.author, fields=said.fields)
            rollout = rollouts[index].add(own)
            paused = rollout.pause_on_risk and heard.screening and heard.screening.urgent
            rollouts[index] = replace(rollout, error=PAUSED) if paused else rollout
    return rollouts
