"""What waits in a member's inbox."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from django.db.models import Model, QuerySet

from sage_web.accounts.models import Membership
from sage_web.notifications.kinds import KINDS, Kind
from sage_web.notifications.models import Notification

SHOWN = 5  # items of each kind on the home page


@dataclass(frozen=True)
class Item:
    subject: Model
    notification: Notification | None


@dataclass(frozen=True)
class Section:
    kind: Kind
    items: list[Item]
    count: int


def subjects(member: Membership, kind: Kind) -> QuerySet[Any]:
    if kind.is_duty:
        return kind.waiting(member)
    unread = member.notifications.unread().filter(kind=kind.name)
    return kind.waiting(member).filter(pk__in=unread.values("subject"))


def items(member: Membership, kind: Kind, shown: Iterable[Model]) -> list[Item]:
    by_id = {subject.pk: subject for subject in shown}
    told = member.notifications.filter(kind=kind.name, subject__in=by_id)
    notifications = {each.subject: each for each in told.select_related("sender__user")}
    return [Item(subject, notifications.get(pk)) for pk, subject in by_id.items()]


def kinds_for(member: Membership) -> list[Kind]:
    """The inbox's sections in order, without the news of which the member has none."""
    unread = set(member.notifications.unread().values_list("kind", flat=True).distinct())
    kinds = (kind for kind in KINDS.values() if kind.is_duty or kind.name in unread)
    return sorted(kinds, key=attrgetter("rank"))


def sections(member: Membership, kinds: Iterable[Kind]) -> list[Section]:
    found = []
    for kind in kinds:
        waiting = subjects(member, kind)
        if first := list(waiting[:SHOWN]):
            count = waiting.count() if len(first) == SHOWN else len(first)
            found.append(Section(kind, items(member, kind, first), count))
    return found
