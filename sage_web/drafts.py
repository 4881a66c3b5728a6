"""Merges the fields that a page has changed into those that are stored.

static/sage/drafts.js sends each changed field with the value that it had when the page last saw it.
An action reads the stored fields in its transaction, and stores `merge(stored, changes).fields`:

    >>> merge({"a": "4", "b": "Warm."}, {"b": Change(kind="text", was="", value="Slow.")}).fields
    {'a': '4', 'b': 'Warm.\\n\\nSlow.'}

Merging the same changes twice gives the same fields as once, so a page can always send again.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Self

from django.utils.datastructures import MultiValueDict
from pydantic import BaseModel, ConfigDict, model_validator

Value = str | list[str]
JOINERS = {"text": "\n\n", "line": " / "}  # between two texts that clash


class Change(BaseModel):
    """A text area, a single line, one choice, or a set such as ticked boxes."""

    model_config = ConfigDict(frozen=True)

    kind: Literal["text", "line", "choice", "set"]
    was: Value
    value: Value

    @model_validator(mode="after")
    def _only_a_set_is_a_list(self) -> Self:
        if any(isinstance(each, list) != (self.kind == "set") for each in (self.was, self.value)):
            raise ValueError("a set is a list, and any other field is a string")
        return self


Changes = Mapping[str, Change]


@dataclass(frozen=True)
class Merged:
    fields: dict[str, Value]  # all of them, changed or not
    clashes: dict[str, str]  # what someone else had put in a field meanwhile

    @property
    def data(self) -> MultiValueDict[str, str]:
        """The fields as a browser would post them, to bind a Django form."""
        lists = {name: [v] if isinstance(v, str) else v for name, v in self.fields.items()}
        return MultiValueDict({name: values for name, values in lists.items() if any(values)})


def merge(stored: Mapping[str, Value], changes: Changes) -> Merged:
    """Merges changes into stored fields. In a clash texts are joined, sets combine, a choice wins.

    `stored` is keyed by the controls' names, and may leave out the empty ones.
    """
    fields, clashes = dict(stored), {}
    for name, change in changes.items():
        theirs = stored.get(name, "")
        if change.kind == "set":
            fields[name] = _merge_sets(_members(theirs), _members(change.was), change.value)
            continue
        theirs, was, mine = _plain(theirs), _plain(change.was), _plain(change.value)
        fields[name] = mine
        if theirs not in (was, mine, ""):
            clashes[name] = theirs
            if change.kind in JOINERS:
                fields[name] = _merge_texts(theirs, was, mine, JOINERS[change.kind])
    return Merged(fields, clashes)


def _merge_sets(theirs: list[str], was: list[str], mine: Value) -> list[str]:
    added = [member for member in _members(mine) if member not in was]
    kept = [member for member in theirs if member in mine or member not in was]
    return list(dict.fromkeys([*kept, *added]))


def _merge_texts(theirs: str, was: str, mine: str, joiner: str) -> str:
    """Adds mine after theirs. Where an earlier clash has put mine there, it is updated in place."""
    padded = f"{joiner}{theirs}{joiner}"
    # The longer first, as the shorter may be one of its paragraphs.
    for earlier in sorted(filter(None, (was, mine)), key=len, reverse=True):
        before, found, after = padded.partition(f"{joiner}{earlier}{joiner}")
        if found:
            parts = before.removeprefix(joiner), mine, after.removesuffix(joiner)
            return joiner.join(filter(None, parts))
    return joiner.join(filter(None, (theirs, mine)))


def _members(value: Value) -> list[str]:
    return value if isinstance(value, list) else [value] if value else []


def _plain(value: Value) -> str:
    """A value without the differences that a browser or a form field makes by itself."""
    return "".join(value).replace("\r\n", "\n").strip()
