"""A transcript's corrections, as its history page shows them."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from counseling.models import Session
from review.correcting.following import Since
from review.models.corrections import Correction, Voice
from review.transcripts.edits import Edits

AROUND = 70  # characters shown on each side of a change

Kind = Correction.Kind


@dataclass(frozen=True)
class Entry:
    correction: Correction
    what: str  # the turns, by the numbers that they had
    position: int | None  # of the first of them today
    lines: list[SafeString]
    undone_by: Correction | None

    @property
    def can_be_put_back(self) -> bool:
        return not self.undone_by and self.correction.kind != Kind.REDACTION


def corrections_of(session: Session, turn_id: int | None) -> list[Correction]:
    """The history, newest first. A turn's takes in those that it was split from or joined with."""
    corrections = list(session.corrections.select_related("author__user"))
    if turn_id is None:
        return corrections
    kin = Since.revision(session, 0).kin(turn_id)
    return [correction for correction in corrections if correction.turn_ids & kin]


def entries(session: Session, corrections: list[Correction]) -> list[Entry]:
    positions = dict(session.turns.values_list("pk", "position"))
    undoing = session.corrections.filter(undoes__in=corrections).select_related("author__user")
    undone = {each.undoes_id: each for each in undoing}
    return [
        Entry(
            correction,
            _what(correction),
            next((positions[t["id"]] for t in correction.after if t["id"] in positions), None),
            list(_lines(correction)),
            undone.get(correction.pk),
        )
        for correction in corrections
    ]


def _what(correction: Correction) -> str:
    turns = [_removed(correction)] if correction.kind == Kind.REMOVAL else correction.before
    match [turn["position"] for turn in turns]:
        case []:
            return "the session"
        case [only]:
            return f"turn {only}"
        case [first, second]:
            return f"turns {first} and {second}"
        case _:
            return f"{len(turns):,} turns"


def _lines(correction: Correction) -> Iterator[SafeString]:
    before, after = correction.before, correction.after
    match correction.kind:
        case Kind.WORDS:
            yield _marked(before[0]["text"], after[0]["text"])
        case Kind.SPEAKER | Kind.VOICES:
            changes = zip(map(_voice, before), map(_voice, after), strict=True)
            for old, new in dict.fromkeys(changes):
                yield format_html("<del>{}</del> <ins>{}</ins>", old, new)
        case Kind.SPLIT | Kind.JOIN:
            first, second = before if correction.kind == Kind.JOIN else after
            yield format_html("<b>{}:</b> {}", _voice(first), _ending(first["text"]))
            yield format_html("<b>{}:</b> {}", _voice(second), _opening(second["text"]))
        case Kind.REMOVAL:
            turn = _removed(correction)
            yield format_html("<b>{}:</b> <del>{}</del>", _voice(turn), turn["text"])
        case Kind.REDACTION:
            yield format_html("It now reads <ins>{}</ins>.", correction.placeholder)


def _marked(before: str, after: str) -> SafeString:
    """The words that went and came, with a few of those around them."""
    pieces: list[str] = []
    kept_from = 0
    for edit in Edits.between(before, after):
        same = before[kept_from : edit.begin]
        if not pieces:
            same = _ending(same)
        elif len(same) > 2 * AROUND:
            same = _opening(same) + same[-AROUND:]
        gone, come = escape(before[edit.begin : edit.stop]), escape(edit.text)
        pieces += [escape(same), gone and f"<del>{gone}</del>", come and f"<ins>{come}</ins>"]
        kept_from = edit.stop
    return mark_safe("".join([*pieces, escape(_opening(before[kept_from:]))]))


def _opening(text: str) -> str:
    return text if len(text) <= AROUND else f"{text[:AROUND]}…"


def _ending(text: str) -> str:
    return text if len(text) <= AROUND else f"…{text[-AROUND:]}"


def _voice(turn: dict[str, str]) -> str:
    return str(Voice(turn["role"], turn["speaker"]))


def _removed(correction: Correction) -> dict[str, str]:
    [turn] = (turn for turn in correction.before if turn["id"] != correction.after[0]["id"])
    return dict(turn)
