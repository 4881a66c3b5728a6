"""What an exchange earns. Each reward reads dialogues that end with the client's answer."""

from collections.abc import Sequence

from counseling.engine.dialogue import Dialogue
from counseling.engine.utterances import Speaker, Transition
from counseling.language import model_thread
from counseling.language.entailment import Entailment
from simulation.evaluation.metrics import self_disclosure
from simulation.training.settings import Settings


def progress(dialogues: Sequence[Dialogue], settings: Settings) -> list[float]:
    """The goal score of a met goal, which is what SSR averages, less the cost of an exchange."""
    answers = [dialogue.turns[-1] for dialogue in dialogues]
    return [
        (answer.goal or 0) * (answer.transition is Transition.GOAL) - settings.exchange_cost
        for answer in answers
    ]


def paper(dialogues: Sequence[Dialogue], settings: Settings) -> list[float]:
    """Equations 7 and 8: relevance and self-disclosure, less a charge for a long stage."""
    pairs = [_relevance_pairs(dialogue) for dialogue in dialogues]
    every = [pair for some in pairs for pair in some]
    entailed = iter(model_thread.call(Entailment().probabilities, every) if every else [])
    rewards = []
    for dialogue, some in zip(dialogues, pairs, strict=True):
        answer = dialogue.turns[-1]
        spoken = sum(utterance.stage == answer.stage for utterance in dialogue.turns)
        rewards.append(
            settings.alpha * sum(next(entailed) for _ in some)
            + (1 - settings.alpha) * self_disclosure(answer.text)
            - settings.length_penalty * spoken
        )
    return rewards


def _relevance_pairs(dialogue: Dialogue) -> list[tuple[str, str]]:
    """The pairs to judge: from the client's words to the reply, and from the reply to the goal."""
    reply = dialogue.turns[-2]
    assert reply.stage is not None
    answered = [(before.text, reply.text) for before in dialogue.said(Speaker.CLIENT)[-2:-1]]
    return [*answered, (reply.text, dialogue.protocol.stage(reply.stage).goal)]


REWARDS = {"progress": progress, "paper": paper}
