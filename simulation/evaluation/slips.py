"""Notices a simulated client that has slipped into the therapist's role."""

import re

from counseling.engine.dialogue import Dialogue
from counseling.engine.utterances import Speaker

_AS_A_THERAPIST = re.compile(
    "|".join(
        [
            r"\b(sounds?|seems?) (like|as if|as though) you('re|'ve| are| have| feel)\b(?! saying)",
            r"\b(how|what) (do|does|did|would|are|have) (that make |it make )?you (been )?feel",
            r"\b(can|could|would) you (tell me|share|describe|say) (a bit )?(more )?about "
            r"(your|how you|what you|a time)\b",
            r"\btell me (more )?about (your|how you)\b",
            r"\bi('m| am) here (to (help|listen|support)|for you)",
            r"\bas your (counsell?or|therapist)\b",
            r"\bi('m| am) (so |really )?(sorry|glad) (to hear )?(that )?"
            r"you('re|'ve| are| have)( been)? (feeling|going through|struggling|sharing|opening)",
            r"\byour (feelings|emotions|anxiety|depression|worries|mood|negative thoughts)\b",
            r"\bthank(s| you) for (sharing (that|your|how)|opening up)",
            r"\byou('re| are) not alone\b",
            r"\bi('d| would)? (suggest|recommend|encourage) (that )?you\b",
            r"\b(have you (tried|considered)|let's explore)\b",
        ]
    ),
    re.IGNORECASE,
)


def find_slips(dialogue: Dialogue) -> tuple[int, ...]:
    """The positions, from 1, of the client's turns that say what only a therapist would."""
    return tuple(
        position
        for position, utterance in enumerate(dialogue.turns, 1)
        if utterance.speaker is Speaker.CLIENT
        and _AS_A_THERAPIST.search(utterance.text.replace("’", "'"))
    )
