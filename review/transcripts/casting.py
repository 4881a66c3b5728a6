"""Gives each turn a role, from what the user says of the speakers."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import permutations
from typing import Literal

from counseling.engine.dialogue import Dialogue
from counseling.engine.utterances import Speaker, Utterance
from review.transcripts.joining import join
from review.transcripts.speakers import is_unnamed

# "words" says that a label is no speaker, but the start of a line in the turn above.
Part = Speaker | Literal["words"]
_PARTNER: dict[Speaker | None, Speaker] = {
    Speaker.COUNSELOR: Speaker.CLIENT,
    Speaker.CLIENT: Speaker.COUNSELOR,
}


def cast(
    transcript: Dialogue, by_label: Mapping[str, Part], by_turn: Mapping[int, Speaker] | None = None
) -> Dialogue:
    """Gives each turn its role. Of two speakers one is enough, and unnamed turns follow on.

    An unnamed turn that nobody has assigned is `unknown`. A name without a role stays without.
    """
    given: dict[str, Speaker] = {
        label: Speaker(part) for label, part in by_label.items() if part != "words"
    }
    roles = {u.label: given.get(u.label, u.speaker) for u in transcript.turns}
    named = {label for label in roles if not is_unnamed(label) and by_label.get(label) != "words"}
    partners = {}
    if len(named) == 2:
        partners = {one: _PARTNER.get(roles[two]) for one, two in permutations(named)}
    utterances: list[Utterance] = []
    above = None
    for index, utterance in enumerate(transcript.turns):
        label, chosen = utterance.label, (by_turn or {}).get(index)
        if label in named:
            role = chosen or given.get(label) or utterance.speaker or partners.get(label)
            above = None
        elif is_unnamed(label):
            role = above = (
                chosen or utterance.speaker or above or given.get(label) or Speaker.UNKNOWN
            )
        else:
            role = chosen or (utterances[-1].speaker if utterances else Speaker.UNKNOWN)
        utterances.append(
            utterance if role == utterance.speaker else replace(utterance, speaker=role)
        )
    return replace(transcript, turns=tuple(utterances))


def gather(transcript: Dialogue, by_label: Mapping[str, Part]) -> Dialogue:
    """Joins what casting has shown to be one turn: unnamed captions, and a label that is words."""
    runs: list[list[Utterance]] = []
    for turn in transcript.turns:
        above = runs[-1][-1] if runs else None
        if is_words := by_label.get(turn.label) == "words":
            words = tuple(word.after(len(turn.label) + 2) for word in turn.words)
            turn = replace(turn, label="", text=f"{turn.label}: {turn.text}", words=words)
        continues = above and (is_words or (_is_piece(above) and _is_piece(turn)))
        if continues and above and above.speaker == turn.speaker and not turn.annotations:
            runs[-1].append(turn)
        else:
            runs.append([turn])
    return replace(transcript, turns=tuple(map(join, runs)))


def _is_piece(turn: Utterance) -> bool:
    is_assigned = turn.speaker not in {None, "unknown"}
    return is_assigned and is_unnamed(turn.label) and not turn.annotations and turn.end is not None
