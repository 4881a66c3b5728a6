"""How an app declares a kind of notification, in its `notices` module."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from sage_web.accounts.models import Membership

Waiting = Callable[[Membership], QuerySet[Any]]


@dataclass(frozen=True)
class Kind:
    """One section of the inbox.

    `waiting` gives the subjects that a member may read and that still concern them, in the order
    in which they are shown. It is asked at every showing, so a notification never outlives the
    right to read its subject. News is shown while its notification is unread. A duty is shown for
    as long as `waiting` gives it.
    """

    name: str
    heading: str  # also in the digest, so it names nobody
    row: str  # the template of one list item, given `subject`, and `notification` if it has one
    rank: int  # lower comes first
    waiting: Waiting
    is_duty: bool


KINDS: dict[str, Kind] = {}


def news(name: str, heading: str, *, row: str, rank: int) -> Callable[[Waiting], Kind]:
    """Declares something to read. The page that shows it calls `mark_read`."""
    return lambda waiting: _register(Kind(name, heading, row, rank, waiting, is_duty=False))


def duty(name: str, heading: str, *, row: str, rank: int) -> Callable[[Waiting], Kind]:
    """Declares something to do, which stays until it is done."""
    return lambda waiting: _register(Kind(name, heading, row, rank, waiting, is_duty=True))


def _register(kind: Kind) -> Kind:
    KINDS[kind.name] = kind
    return kind
