"""Gathers what the editor and the page of speakers show."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils.safestring import SafeString

from counseling.models import Session, Turn
from review.annotating.highlights import highlight
from review.correcting import rules
from review.correcting.editor import voice_of
from review.models.corrections import Voice
from sage_web.accounts.models import Membership

_OFFERED = (Turn.Role.COUNSELOR, Turn.Role.CLIENT, Turn.Role.OTHER)


@dataclass(frozen=True)
class EditableTurn:
    turn: Turn
    settled: str  # why the viewer cannot change it, if they cannot

    @property
    def voice(self) -> Voice:
        return voice_of(self.turn)

    @property
    def html(self) -> SafeString:
        doubtful = [(begin, stop) for begin, stop, _, _, unsure in self.turn.words if unsure]
        return highlight(self.turn.text, (), doubtful)


def rows(viewer: Membership, session: Session, turns: QuerySet[Turn]) -> list[EditableTurn]:
    settled = rules.settled_turns(viewer, session)
    return [EditableTurn(turn, settled.get(turn.pk, "")) for turn in turns]


def turns_by_voice(turns: Iterable[Turn]) -> dict[Voice, list[Turn]]:
    found = defaultdict(list)
    for turn in turns:
        found[voice_of(turn)].append(turn)
    return dict(sorted(found.items(), key=lambda each: _order(each[0])))


def voices_to_offer(turns: Iterable[Turn]) -> list[Voice]:
    """The session's own voices, and one for any role that none of them has."""
    heard = list(turns_by_voice(turns))
    missing = [Voice(role.value) for role in _OFFERED if role not in {v.role for v in heard}]
    return sorted([*heard, *missing], key=_order)


def _order(voice: Voice) -> tuple[int, str]:
    return Turn.Role.values.index(voice.role), voice.speaker
