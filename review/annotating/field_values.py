"""The values of an imported file's own fields, for menus, filters and conditions."""

import json
from collections import defaultdict
from contextlib import suppress

from django.db.models import Q, QuerySet
from django.db.models.fields.json import KeyTransform

from counseling.models import Session

SAMPLE = 1000  # the newest sessions with fields, from which a menu is drawn
MOST_VALUES = 30  # a field with more is an id or a score, and no group


def as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def groupings(sessions: QuerySet[Session]) -> dict[str, list[str]]:
    """The fields that sort sessions into a few groups, each with its values."""
    found = defaultdict(list)
    for fields in sessions.exclude(fields={}).values_list("fields", flat=True)[:SAMPLE]:
        for name, value in fields.items():
            found[name].append(as_text(value))
    distinct = {name: sorted(set(values)) for name, values in sorted(found.items())}
    return {
        name: values
        for name, values in distinct.items()
        if len(values) <= MOST_VALUES and max(map(len, values)) <= 100
    }


def with_value(sessions: QuerySet[Session], name: str, text: str) -> QuerySet[Session]:
    """Whether the file gave the value as text or as a number."""
    matches = Q(field_value=text)
    with suppress(ValueError, RecursionError):
        if isinstance(number := json.loads(text), int | float) and abs(number) < 1e15:
            matches |= Q(field_value=number)
    return sessions.alias(field_value=KeyTransform(name, "fields")).filter(matches)
