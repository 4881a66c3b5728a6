"""The counselor, of any scheme. Live chat, simulation and evaluation all step this one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from counseling.engine.checks import Fault
from counseling.engine.control import EXCHANGES
from counseling.engine.dialogue import Dialogue
from counseling.engine.intentions import Intention
from counseling.engine.needs import Need, find_need
from counseling.engine.policies import Policy, RandomPolicy
from counseling.engine.prompts import Brief, load_prompts
from counseling.engine.protocol import Protocol, load_protocol
from counseling.engine.relaying import relay
from counseling.engine.retrieval import Passages
from counseling.engine.schemes import DEEPSAGE, BotScheme, Scheme, load_schemes
from counseling.engine.scoring.goals import Exchange, GoalScorer
from counseling.engine.scoring.thresholds import Thresholds
from counseling.engine.screening import Screening
from counseling.engine.utterances import Speaker, Transition, Utterance
from counseling.engine.writing import Writer, conversation
from counseling.language import model_thread
from counseling.language.chat import ChatModel, Request, at_once
from counseling.language.hub import ModelError


@dataclass(frozen=True)
class Message:
    """Something that a client has just said."""

    dialogue: Dialogue
    text: str
    screening: Screening | None = None
    hold: bool = False  # stay in the stage whatever the score


@dataclass(frozen=True)
class Cue:
    """A request for the counselor's next reply."""

    dialogue: Dialogue
    intention: Intention | None = None  # in place of the policy's choice
    begun: tuple[str, ...] = ()  # sentences that an interrupted reply had already shown
    variation: int = 0
    on_sentence: Callable[[str], None] | None = None  # called with each, once it has passed


@dataclass(frozen=True)
class Reply:
    utterance: Utterance
    faults: tuple[Fault, ...]  # one for each sentence that was left out


@dataclass(frozen=True)
class Counselor:
    model: ChatModel
    scorer: GoalScorer
    policy: Policy | None  # with none, a reply takes only the intention that its cue gives
    calibration: Thresholds = field(default_factory=Thresholds)
    checked: bool = True  # an experiment can leave out the reply checks
    scheme: Scheme = field(default_factory=lambda: load_schemes()[DEEPSAGE])
    protocol: Protocol = field(default_factory=load_protocol)  # of the sessions that it begins
    exchanges: int = EXCHANGES  # of a session, in a scheme with no stages
    passages: Passages = ()  # for a prompt that retrieves, in place of Sage's own

    def as_scheme(self, name: str, trained: Policy | None = None) -> Self:
        """The counselor of this scheme, with the same model, scorer and checks."""
        scheme = load_schemes()[name]
        policies = {"trained": trained or RandomPolicy(), "random": RandomPolicy(), "none": None}
        return replace(self, scheme=scheme, policy=policies[scheme.policy])

    def as_bot(self, model: ChatModel, system: str = "") -> Self:
        return replace(self, model=model, scheme=BotScheme(system=system), policy=None)

    def described(self, dialogue: Dialogue) -> Dialogue:
        """The record, saying how it was generated."""
        return replace(
            dialogue,
            model=self.model.name,
            goal_scorer=self.scorer.version,
            goal_threshold=self.scorer.threshold,
            calibration=self.calibration.version,
            stage_thresholds=dict(self.calibration.by_stage),
            policy=self.policy.name if self.policy else "",
        )

    def begin(self, seed: int, name: str = "") -> Dialogue:
        opening = Utterance(Speaker.CLIENT, self.scheme.opening, author="fixed")
        return Dialogue(
            seed,
            (opening,) if opening.text else (),
            name,
            self.protocol,
            self.scheme.control.limit(self.exchanges),
            client_opens=isinstance(self.scheme, BotScheme),
        )

    def threshold(self, stage: int | None) -> float:
        """The score at which this stage's goal is met."""
        return self.calibration.by_stage.get(stage or 0, self.scorer.threshold)

    def listen(self, messages: Sequence[Message]) -> list[Utterance]:
        """Scores each message against its stage's goal, and decides whether the stage ends."""
        if not self.scheme.has_stages:
            return [
                Utterance(Speaker.CLIENT, m.text, None, screening=m.screening) for m in messages
            ]
        exchanges = [_exchange(message) for message in messages]
        asked = [exchange for exchange in exchanges if exchange]
        scores = iter(model_thread.call_on_each(self.scorer.score, asked))
        return [
            self._hear(message, next(scores) if exchange else None)
            for message, exchange in zip(messages, exchanges, strict=True)
        ]

    def reply(self, cues: Sequence[Cue]) -> list[Reply | ModelError]:
        """Writes a reply for each cue. A failure takes its place, and stops no other."""
        return at_once(self._reply, cues)

    def read_ahead(self, dialogue: Dialogue) -> None:
        """Lets the model read the session so far while the client is still typing."""
        if isinstance(self.scheme, BotScheme):
            return
        brief = self._brief(dialogue.add(Utterance(Speaker.CLIENT, "", None)))
        self.model.read_ahead(Request(messages=brief.history(), conversation=conversation(brief)))

    def _hear(self, message: Message, score: float | None) -> Utterance:
        stage = message.dialogue.stage
        heard = Utterance(
            Speaker.CLIENT, message.text, stage.number, goal=score, screening=message.screening
        )
        if score is None:
            return heard
        heard = replace(heard, goal_met=score >= self.threshold(stage.number))
        if message.hold or not self.scheme.is_controlled:
            return heard
        if heard.goal_met:
            return replace(heard, transition=Transition.GOAL)
        if message.dialogue.add(heard).exchanges >= stage.cap:
            return replace(heard, transition=Transition.CAP)
        return heard

    def _reply(self, cue: Cue) -> Reply | ModelError:
        try:
            if isinstance(self.scheme, BotScheme):
                text = relay(self.model, self.scheme.system, cue.dialogue, cue.variation)
                return Reply(Utterance(Speaker.COUNSELOR, text), ())
            brief = self._plan(cue)
            writer = Writer(
                self.model, brief, self.scheme.control, self.checked, cue.on_sentence, [*cue.begun]
            )
            text = writer.write(cue.variation)
        except ModelError as error:
            return error
        name = brief.intention.name if brief.intention else ""
        return Reply(Utterance(Speaker.COUNSELOR, text, writer.stage, name), tuple(writer.faults))

    def _brief(self, dialogue: Dialogue) -> Brief:
        return Brief(load_prompts().prompts[self.scheme.prompt], dialogue, passages=self.passages)

    def _plan(self, cue: Cue) -> Brief:
        """Decides what the reply does: what the client's last words need, or else an intention."""
        dialogue, brief = cue.dialogue, self._brief(cue.dialogue)
        if not brief.prompt.listens or not dialogue.unanswered:
            return brief
        need = next(filter(None, map(find_need, reversed(dialogue.unanswered))), None)
        # Asked to support a request for medication, a model would grant it.
        if dialogue.is_closing or need is Need.BOUNDARY:
            return replace(brief, need=need)
        intention = cue.intention
        if self.policy and not intention and not need:
            intention = self.policy.choose(dialogue)
        return replace(brief, need=need, intention=intention)


def _exchange(message: Message) -> Exchange | None:
    """The exchange to score, or None where the counselor has not yet spoken in this stage."""
    dialogue = message.dialogue
    asked = dialogue.said(Speaker.COUNSELOR, dialogue.stage.number)
    if not asked or dialogue.is_closing:
        return None
    return Exchange(dialogue.stage.number, asked[-1].text, message.text)
