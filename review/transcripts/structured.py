"""Which program wrote a JSON file, judged from the keys of its records."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from counseling.engine.dialogue import Dialogue, Omission
from review.transcripts import (
    chatgpt,
    esconv,
    inspect_logs,
    leftovers,
    limits,
    lines,
    lists,
    messages,
    records,
    speech,
)
from review.transcripts.columns import guess
from review.transcripts.errors import TranscriptError, within
from review.transcripts.tables import Table

_READERS: dict[str, Callable[[object], Dialogue]] = {
    "turns": lines.read,
    "mapping": chatgpt.read,
    "messages": messages.read,
    "dialog": esconv.read,
    **speech.READERS,
}


def read(text: str) -> list[Dialogue] | Table:
    found = records.parse(text)
    if len(found) == 1 and inspect_logs.is_log(found[0][1]):
        return inspect_logs.read(found[0][1])
    if len(found) == 1 and isinstance(items := found[0][1], list):
        limits.check_turns(len(items))
        found = [(None, item) for item in items]
    studied = []
    if any(_type(record) == "study" for _, record in found):
        # A study's export has its sessions among records of other types.
        kinds = Counter(str(_type(record)) for _, record in found if _type(record) != "session")
        counts = ", ".join(f"{kind} ({count:,})" for kind, count in kinds.items())
        studied = [Omission("The study’s own records, which Studies imports", counts)]
        found = [(line, record) for line, record in found if _type(record) == "session"]
    values: list[Any] = [value for _, value in found]
    if values and all(isinstance(value, dict) and not _reader(value) for value in values):
        # The records are not sessions, but they may be the turns of one.
        columns = guess(list(values[0]))
        if "role" in values[0] and "content" in values[0] and not columns.session:
            return [_session(values)]
        if columns.text and (len(values) > 1 or columns.speaker):
            return lists.table(values)
    transcripts = []
    for number, (line, record) in enumerate(found, start=1):
        with within(f"record {number}" if not line and len(found) > 1 else "", line=line):
            transcripts.append(_session(record, line))
    return [first.noting(left_out=studied) for first in transcripts[:1]] + transcripts[1:]


def _type(record: object) -> object:
    return record.get("type", "session") if isinstance(record, dict) else "session"


def _reader(record: dict[str, object]) -> Callable[[object], Dialogue] | None:
    """Picks a record's reader. A recording's single segment has `words` too, but is a turn."""
    keys = {key for key, value in record.items() if isinstance(value, list | dict)}
    if "start" in record and keys == {"words"}:
        return None
    if "messages" in keys and (turns := lists.dialogue_in(record)) and "role" not in turns[0]:
        return lists.read
    if key := next((key for key in _READERS if key in keys), None):
        return _READERS[key]
    return lists.read if lists.dialogue_in(record) else None


def _session(record: object, line: int | None = None) -> Dialogue:
    if isinstance(record, list):
        record = {"messages": record}
    if isinstance(record, dict) and not _reader(record) and isinstance(record.get("text"), str):
        record = record | {"segments": [{"text": record["text"]}]}  # a recognizer's bare text
    if not (isinstance(record, dict) and (reader := _reader(record))):
        keys = ", ".join(f"“{key}”" for key in _READERS)
        raise TranscriptError(
            f"This is not a transcript: it has no list of turns, and none of the keys {keys}."
        )
    transcript = reader(record)
    has_copies = reader in speech.READERS.values()
    return transcript.noting(
        left_out=leftovers.find(record, transcript, line, has_copies=has_copies)
    )
