"""JSON that holds a list of turns under a key of its own choosing, as a Label Studio task does."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from pydantic import AliasChoices, AliasPath, Field

from counseling.engine.dialogue import Dialogue
from counseling.engine.utterances import Note, Utterance
from review.transcripts import limits
from review.transcripts.columns import guess
from review.transcripts.fields import others_in
from review.transcripts.records import Shape, check
from review.transcripts.tables import Table, tabulate
from review.transcripts.times import seconds

_Records = Sequence[dict[str, Any]]


class _Region(Shape):
    """What a coder marked, from one paragraph to another."""

    start: int | str | float | None = None
    end: int | str | float | None = None
    text: object = None
    paragraphlabels: list[str] = []


class _Result(Shape):
    from_name: str = ""
    value: _Region = _Region()


class _Annotation(Shape):
    coder: str | None = Field(
        None, validation_alias=AliasChoices(AliasPath("completed_by", "email"), "completed_by")
    )
    result: list[_Result] = []
    was_cancelled: bool = False


class _Task(Shape):
    annotations: list[_Annotation] = []


def dialogue_in(record: dict[str, Any]) -> _Records:
    """The longest list of turns in the record or in one of its objects; empty if there is none."""
    inner = (value.values() for value in record.values() if isinstance(value, dict))
    lists = [value for value in chain(record.values(), *inner) if _is_a_dialogue(value)]
    return max(lists, key=len, default=[])


def _is_a_dialogue(value: object) -> bool:
    if not (isinstance(value, list) and value and all(isinstance(v, dict) for v in value)):
        return False
    columns = guess(_keys(value[:20]))
    return bool(columns.speaker) and any(isinstance(turn.get(columns.text), str) for turn in value)


def read(record: Any) -> Dialogue:
    turns = dialogue_in(record)
    columns = guess(_keys(turns))
    notes = defaultdict(list)
    for place, note in _codes(record, [_cell(turn.get(columns.text)) for turn in turns]):
        notes[place].append(note)
    return Dialogue(
        turns=tuple(
            Utterance(
                None,
                _cell(turn.get(columns.text)),
                label=_cell(turn.get(columns.speaker)).rstrip(":"),
                start=seconds(_cell(turn.get(columns.start))),
                end=seconds(_cell(turn.get(columns.end))),
                annotations=tuple(notes[place]),
                fields=others_in(turn, (columns.text, columns.speaker, columns.start, columns.end)),
            )
            for place, turn in enumerate(turns)
        ),
        fields=others_in(record["data"] if isinstance(record.get("data"), dict) else record),
    )


def _codes(record: dict[str, Any], texts: list[str]) -> Iterator[tuple[int, Note]]:
    """Label Studio's paragraph labels, each on its words if they are in the turn just once."""
    for annotation in check(_Task, record).annotations if "data" in record else []:
        for result in () if annotation.was_cancelled else annotation.result:
            region = result.value
            if not (str(region.start).isdecimal() and str(region.end).isdecimal()):
                continue
            for place in range(int(region.start or 0), min(int(region.end or 0) + 1, len(texts))):
                text, marked = texts[place], _cell(region.text)
                is_a_part = marked and marked != text and text.count(marked) == 1
                span = (text.find(marked), text.find(marked) + len(marked)) if is_a_part else None
                coder, code_set = annotation.coder or "", result.from_name
                for code in region.paragraphlabels:
                    yield place, Note("code", coder, code_set, code, span=span)


def table(rows: _Records) -> Table:
    """Flat records as a table. They stand in for lines, and the header is line 0."""
    header = _keys(rows)[: limits.COLUMNS + 1]
    cells = ([_cell(row.get(key)) for key in header] for row in rows)
    return tabulate(enumerate(chain([header], cells)), header_first=True)


def _keys(records: _Records) -> list[str]:
    return list(dict.fromkeys(chain(*records)))


def _cell(value: object) -> str:
    """A value as a cell. Of a list or an object, such as a segment's `words`, only the words."""
    if isinstance(value, list | dict):
        inner = value.values() if isinstance(value, dict) else value
        return " ".join(_cell(part) for part in inner if isinstance(part, str | list | dict))
    return "" if value is None else str(value)
