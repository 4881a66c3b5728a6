"""The codes that blinded raters put on turns and spans, and the items that they flag.

A code is stored as six numbers, which static/review/pointing.js writes: the passage and the turn as
the rater saw them, from 1; the span and the length of the turn's shown text, all 0 for a whole
turn; and the code's place in the instrument, from 0.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from counseling.models import Session
from review.models.studies import Assignment, Item, Part, Rater, Study
from review.studies.blinding import passages
from sage_web.accounts.models import Membership

MAX_CODES = 500  # on one item
_NUMBERS = re.compile(r"(?:[0-9]{1,6}:){5}[0-9]{1,3}")


@dataclass(frozen=True)
class Pointer:
    item: Item
    rater: Rater
    session: Session
    turn: int  # from 1 in the session, without replaced replies
    code: str
    quote: str  # empty for a whole turn
    place: str  # the passage and turn, as the lead's page of the item numbers them


def check_codes(assignment: Assignment, codes: Sequence[str]) -> None:
    item = assignment.item
    lengths = [item.stop - item.start, item.second_stop - item.second_start]
    lengths = lengths[::-1] if assignment.swapped else lengths
    offered = len(item.part.instrument.definition.codes)

    def fits(stored: str) -> bool:
        passage, turn, start, end, length, code = _numbers(stored)
        is_shown = passage in (1, 2) and 0 < turn <= lengths[passage - 1]
        return is_shown and start <= end <= length and code < offered

    if len(codes) > MAX_CODES:
        raise ValidationError(f"An item can hold {MAX_CODES} codes.")
    if not all(_NUMBERS.fullmatch(stored) and fits(stored) for stored in codes):
        raise ValidationError("A code lies outside this item. Reload the page.")


def pointers(part: Part, **item_filters: object) -> Iterator[Pointer]:
    """The codes on turns, of the ratings that count. A redacted turn's span is the whole turn."""
    items = part.items.filter(is_practice=False, **item_filters)
    duties = Assignment.objects.counted().filter(item__in=items, submissions__gt=0)
    related = duties.exclude(codes=[]).select_related(
        "rater", "item__session", "item__second_session"
    )
    for duty in related.order_by("item__number", "rater__number"):
        duty.item.part = part
        shown = passages(duty.item, swapped=duty.swapped)
        excerpts = duty.item.excerpts[:: -1 if duty.swapped else 1]
        for passage, turn, start, end, length, code in sorted(map(_numbers, duty.codes)):
            text, excerpt = shown[passage - 1].texts[turn - 1], excerpts[passage - 1]
            label = part.instrument.definition.codes[code].label
            quote = text[start:end] if len(text) == length else ""
            place = f"{shown[2 - passage if duty.swapped else passage - 1].heading}, turn {turn}"
            yield Pointer(
                duty.item, duty.rater, excerpt.session, excerpt.start + turn, label, quote, place
            )


def _numbers(stored: str) -> list[int]:
    return list(map(int, stored.split(":")))


def flagged(viewer: Membership, study: Study) -> QuerySet[Assignment]:
    """The flagged items. A lead who still rates sees only their own, as a flag is an opinion."""
    duties = Assignment.objects.filter(rater__study=study).exclude(flag="")
    if study.raters.blind().filter(member=viewer).exists():
        duties = duties.filter(rater__member=viewer)
    return duties.select_related("rater", "item__part").order_by("item")
