"""People's corrections of counselor replies, as the JSON lines that TRL's trainers read."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet

from counseling.models import Override, Session, Turn
from review.models.annotations import Annotation
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission

# A counselor often speaks first, but TRL and many chat templates need a user's message before it.
OPENING = "(The session begins.)"

Messages = list[dict[str, str]]


@dataclass(frozen=True)
class Correction:
    source: str
    turn: Turn
    turns: Sequence[Turn]  # all of its session's
    chosen: str
    rejected: str | None = None

    def ending_with(self, reply: str) -> Messages:
        """The conversation in strictly alternating roles, with this reply at its end."""
        earlier = (t for t in self.turns if t.position < self.turn.position and not t.replaced)
        said = [*map(_said, earlier), ("assistant", reply)]
        if said[0][0] == "assistant":
            said.insert(0, ("user", OPENING))
        return [
            {"role": role, "content": "\n\n".join(text for _, text in run)}
            for role, run in groupby(said, key=lambda each: each[0])
        ]


def _said(turn: Turn) -> tuple[str, str]:
    if turn.role in (Turn.Role.OTHER, Turn.Role.UNKNOWN):
        return "user", f"{turn.speaker or 'Someone else'}: {turn.text}"
    return "assistant" if turn.role == Turn.Role.COUNSELOR else "user", turn.text


def _chat(correction: Correction) -> dict[str, Messages]:
    return {"messages": correction.ending_with(correction.chosen)}


def _preference(correction: Correction) -> dict[str, Messages]:
    if correction.rejected is None:
        return {}
    *prompt, chosen = correction.ending_with(correction.chosen)
    rejected = correction.ending_with(correction.rejected)[-1]
    return {"prompt": prompt, "chosen": [chosen], "rejected": [rejected]}


FORMATS: dict[str, Callable[[Correction], dict[str, Messages]]] = {
    "chat": _chat,
    "preference": _preference,
}


def export_corrections(*, actor: Membership, sessions: QuerySet[Session], format: str) -> str:
    actor.require(Permission.EXPORT)
    lines, exported = [], set()
    written = set()  # a reply that was kept after several others is one example of good chat
    readable = Session.objects.visible_to(actor).filter(pk__in=sessions)
    for correction in _corrections(actor, readable):
        turn = correction.turn
        if (example := FORMATS[format](correction)) and (key := json.dumps(example)) not in written:
            written.add(key)
            exported.add(turn.session)
            origin = {"session": str(turn.session_id), "turn": turn.position}
            line = example | origin | {"source": correction.source}
            lines.append(json.dumps(line, ensure_ascii=False) + "\n")
    if not lines:
        raise ValidationError(
            "There is nothing to export: in these sessions nobody has suggested a better reply, "
            "or asked a chat for another."
        )
    with transaction.atomic():
        audit.record_each(actor, "session.export", exported, format=format)
    return "".join(lines)


def _corrections(viewer: Membership, sessions: QuerySet[Session]) -> Iterator[Correction]:
    suggested = Annotation.objects.visible_to(viewer).filter(
        kind=Annotation.Kind.REWORDING,
        parent=None,
        turn__role=Turn.Role.COUNSELOR,
        turn__session__in=sessions,
    )
    steered = Override.objects.filter(turn__session__in=sessions)
    rewordings = defaultdict(list)
    for note in suggested.order_by("created_at"):
        rewordings[note.turn_id].append(note)
    intentions = dict(steered.filter(kind=Override.Kind.INTENTION).values_list("turn", "intention"))
    corrected = Q(pk__in=suggested.values("turn__session"))
    for session in sessions.filter(corrected | Q(pk__in=steered.values("turn__session"))):
        turns = list(session.turns.all())
        yield from _reworded(turns, rewordings)
        yield from _steered(turns, intentions)


def _reworded(turns: list[Turn], notes: dict[int, list[Annotation]]) -> Iterator[Correction]:
    for turn in turns:
        for note in notes.get(turn.pk, []):
            start, end = note.span or (0, len(turn.text))
            better = turn.text[:start] + note.text + turn.text[end:]
            if better != turn.text:
                yield Correction("rewording", turn, turns, better, turn.text)


def _steered(turns: list[Turn], intentions: dict[int, str]) -> Iterator[Correction]:
    """The replies that a chat's owner kept, after asking for another or choosing its intention."""
    refused: list[Turn] = []
    asked = ""
    for turn in turns:
        if turn.replaced:
            refused.append(turn)
        else:
            if turn.author == Turn.Author.MODEL and not turn.aside:
                for other in refused:
                    if other.text != turn.text:
                        yield Correction("another", turn, turns, turn.text, other.text)
                if asked and turn.intention == asked:
                    yield Correction("intention", turn, turns, turn.text)
            refused = []
        # The chat, too, forgets the choice once a reply that is kept has used it.
        asked = intentions.get(turn.pk, "" if turn.intention and not turn.replaced else asked)
